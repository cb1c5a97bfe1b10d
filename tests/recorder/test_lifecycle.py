"""Turning recording on and off, and what is on disk at each point."""

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.formats import side_file as annotations

from ..support.dumps import copy_of, diagnose, file_of, line_of, payloads, read, rewrite
from ..support.recorder import printed

PRELUDE = """
import os, sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg
w = tf.Variable([1.0, 2.0], name="weights")

@tf.function
def step(x):
    w.assign_sub(0.001 * tf.math.log(x * tf.abs(w)))  # origin
    return tf.reduce_sum(w)

def train(*inputs):
    for x in inputs:
        step(tf.constant(x))
"""
ORIGIN = line_of(PRELUDE, "# origin")


def origin_of(dump):
    finding = diagnose(dump).findings[0]
    return finding.op_type, finding.line, finding.step, finding.certain


def test_off_and_on_again_is_one_run(record):
    dump = record.program(
        PRELUDE
        + """
from tensorflow.python.eager import context
untouched = context.Context.call_function
train(1.0)  # Traced before recording.
with tfdbg.record(sys.argv[1]) as recording:
    train(1.0, 1.0)
assert context.Context.call_function is untouched and not context.context().op_callbacks
tf.math.log(0.0)
recording.start()
train(1.0)
recording.stop()
with tfdbg.record(sys.argv[1] + "/"):
    train(0.0)
""",
        None,
    )
    assert origin_of(dump) == ("Log", ORIGIN, 3, True)
    assert len(diagnose(dump).findings) == 1
    assert diagnose(dump).findings[0].variables == ("weights",)


def test_harm_done_while_off_is_not_pinned_on_an_op(record):
    source = "with tfdbg.record(sys.argv[1]):\n    train(1.0)\n"
    (finding,) = diagnose(record.program(PRELUDE + source + "train(0.0)\n" + source, None)).findings
    assert (finding.cause, finding.certain) == ("origin_not_recorded", False)


def test_recording_again_after_harm_is_a_new_run(record):
    source = """
for x in (0.0, 1.0):
    w.assign([1.0, 2.0])
    with tfdbg.record(sys.argv[1]):
        train(x)
"""
    runs = tfdbg.open_logdir(record.program(PRELUDE + source, None))
    assert [run.diagnose().verdict for run in runs.values()] == ["harmful", "clean"]


def test_a_notebook_cell_keeps_its_source(record):
    dump = record.program(
        """
        import sys
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance(ipython_dir=sys.argv[1] + "-ipython")
        for cell in (
            f"import tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg\\ntfdbg.record({sys.argv[1]!r})",
            "@tf.function\\ndef größe(x):\\n    return tf.sqrt(x - 2)",
            "größe(tf.constant(1.0))",
        ):
            shell.run_cell(cell).raise_error()
        """,
        None,
    )
    finding = diagnose(dump).findings[0]
    assert (finding.line, finding.code) == (3, "return tf.sqrt(x - 2)")


def test_harm_survives_sigkill(record):
    dump = record.own(PRELUDE + "train(*[1.0] * 300, 0.0)\nos.kill(os.getpid(), 9)", status=-9)
    assert origin_of(dump) == ("Log", ORIGIN, 300, True)
    assert diagnose(dump).notes == ("The recording has no clean end: the program is still running, or was killed.",)


def test_eager_harm_survives_sigkill(record):
    source = "tf.config.run_functions_eagerly(True)\ntrain(*[1.0] * 300, 0.0)\nos.kill(os.getpid(), 9)"
    assert origin_of(record.own(PRELUDE + source, status=-9)) == ("Log", ORIGIN, 300, True)


def test_processes_that_share_a_folder_keep_their_own_files(record):
    dump = record.program(
        """
        import os, sys, time, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

        time.time = lambda now=time.time, start=time.time(): 1_800_000_000 + (now() - start) / 100  # One second.
        tfdbg.record(sys.argv[1])
        for value in (0.0, 1.0):
            if os.fork() == 0:
                with tfdbg.record(sys.argv[1]):
                    tf.math.log(value)
                os._exit(0)
        os.wait(), os.wait()
        """,
        None,
    )
    assert sorted(run.diagnose().verdict for run in tfdbg.open_logdir(dump).values()) == ["clean", "harmful", "unknown"]


def test_eager_ops_of_later_threads_are_recorded(record):
    source = """
        import concurrent.futures, tensorflow as tf

        def work(x):
            return float(tf.math.rsqrt(tf.constant(x) - 3))  # origin

        list(concurrent.futures.ThreadPoolExecutor(4).map(work, [float(x) for x in range(3, 40)]))
        """
    (finding,) = diagnose(record.own(source)).findings
    assert (finding.op_type, finding.line) == ("Rsqrt", line_of(source, "# origin"))


@pytest.mark.parametrize("logdir", ["''", "None", "'s3://bucket/logs'"])
def test_a_folder_must_be_given_and_local(record, logdir):
    output = record.check(PRELUDE + f"tfdbg.record({logdir})", status=1)
    assert "ValueError: " in output
    assert "is a URL" in output or "give the folder" in output


LONG_RUN = PRELUDE + "train(*[1.0] * 1500, 0.0, *[1.0] * 1500)"


def test_only_the_first_step_the_fault_and_the_end_are_kept(record):
    dump = record.own(LONG_RUN)
    kept = set(read(dump).calls.step.tolist())
    assert {0, *range(1485, 1504), 3000} <= kept
    assert len(kept) < 250
    assert origin_of(dump) == ("Log", ORIGIN, 1500, True)
    assert len(diagnose(dump).findings) == 1
    assert printed(dump).count("tensorboard --logdir") == 1


def test_tensorflows_reader_opens_it(record):
    record.check(
        f"""
        from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader

        reader = debug_events_reader.DebugDataReader({str(record.own(LONG_RUN))!r})
        monitor = debug_events_monitors.InfNanMonitor(reader)
        reader.update()
        first = monitor.alerts()[0]
        assert (first.op_type, first.num_neg_inf) == ("Log", 2)
        trace = reader.graph_execution_traces()[first.graph_execution_trace_index]
        op = reader.graph_by_id(trace.graph_id).get_op_creation_digest(trace.op_name)
        path, line, _ = [frame for frame in reader.read_graph_op_creation_stack_trace(op)[1] if frame[2] == "step"][0]
        assert "# origin" in reader.source_lines(op.host_name, path)[line - 1]
        assert reader.executions()[-1].graph_id == trace.graph_id
        """
    )


@pytest.mark.parametrize("damage", ["missing", "newer"])
def test_without_its_side_file_a_run_is_read_with_doubt(record, tmp_path, damage):
    side_file = file_of(copy_of(record.own(LONG_RUN), tmp_path), "annotations")
    if damage == "missing":
        side_file.unlink()
    else:
        first, *others = payloads(side_file)
        header = annotations.Header(version=2, script=annotations.decode(first).script)
        rewrite(side_file, [annotations.encode(header), *others])
    assert origin_of(tmp_path) == ("Log", ORIGIN, None, False)
    assert ("is missing" if damage == "missing" else "has format version 2") in diagnose(tmp_path).notes[0]


def test_damage_to_the_side_file_is_noted(record, tmp_path):
    side_file = file_of(copy_of(record.own(LONG_RUN), tmp_path), "annotations")
    records = payloads(side_file)
    nonsense = annotations.EventDetails(b"123", b"", b"", [], [], [])
    rewrite(side_file, [*records[:3], b"\xc1", annotations.encode(nonsense), *records[3:]])
    assert origin_of(tmp_path) == ("Log", ORIGIN, 1500, False)
    assert "2 record(s) that are not annotations events" in diagnose(tmp_path).notes[0]


MANY_HARMLESS = """
import sys, tensorflow as tf
from tensorboard_plugin_tfdbg.recorder.record import _recorders
(retention,) = (one._retention for (_, framework), one in _recorders.items() if framework.module == "tensorflow")
retention._limits = retention._limits._replace(first_steps=600_000, harmless=600_000)
w = tf.Variable(1.0)

@tf.function
def step(number):
    for turn in range(12):  # Each of these is -Inf once, and discarded.
        w.assign_add(tf.maximum(tf.math.log(tf.abs(number - 40.0 * (turn + 1))), 0.0))
    w.assign_add(tf.sqrt(599.5 - number))  # origin

for number in range(601):
    step(tf.constant(float(number)))
"""


def test_harmless_values_do_not_use_up_the_window(record):
    dump = record.own(MANY_HARMLESS)
    assert origin_of(dump) == ("Sqrt", line_of(MANY_HARMLESS, "# origin"), 600, True)
    kept = set(read(dump).calls.step.tolist())
    assert {40, *range(585, 601)} <= kept
    assert not kept & {240, 480}
    assert diagnose(dump).notes == ()


@pytest.mark.thorough
def test_a_metric_that_is_always_nan_does_not_hide_a_later_fault(record):
    source = (
        PRELUDE
        + """
@tf.function
def precision(hits):
    return hits / hits

for number in range(500):
    train(0.0 if number == 400 else 1.0)
    print(precision(tf.constant(0.0)))
"""
    )
    findings = diagnose(record.own(source)).findings
    assert [(finding.op_type, finding.step) for finding in findings] == [("RealDiv", 0), ("Log", 400)]


def test_a_nan_that_steps_hand_on_stays_one_finding(record):
    source = """
        import tensorflow as tf

        advance = tf.function(lambda state, x: state + tf.math.log(x))
        state = tf.zeros(3)
        for number in range(900):
            state = advance(state, tf.constant(-1.0 if number == 50 else 2.0))
        print(state)
        """
    assert [(f.harmful, f.op_type, f.step) for f in diagnose(record.own(source)).findings] == [(True, "Log", 50)]


def test_the_programs_own_check_does_not_hide_the_origin(record):
    source = PRELUDE.replace("tf.math.log(x * tf.abs(w))", "tf.debugging.check_numerics(tf.math.log(x * w), 'mine')")
    source += """
try:
    train(1.0, 1.0, 0.0)
except tf.errors.InvalidArgumentError as error:
    print("caught", "mine" in error.message, "finite", bool(tf.reduce_all(tf.math.is_finite(w))))
"""
    dump = record.own(source)
    assert origin_of(dump) == ("Log", ORIGIN, 2, True)
    assert "caught True finite True" in printed(dump)


def test_a_call_that_raises_leaves_the_verdict_open(record):
    source = PRELUDE.replace("    return", "    tf.debugging.assert_positive(x - 2)\n    return")
    source += "try:\n    train(*[3.0] * 40, 1.0)\nexcept tf.errors.InvalidArgumentError:\n    train(*[3.0] * 400)"
    diagnosis = diagnose(record.own(source))
    assert diagnosis.verdict == "unknown"
    assert "In step 40, step raised InvalidArgumentError" in diagnosis.notes[0]


def test_a_fault_in_a_loaded_model_is_blamed_on_the_line_that_calls_it(record):
    source = """
        import sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

        module = tf.Module()
        module.root = tf.function(lambda x: tf.sqrt(x), input_signature=[tf.TensorSpec([])])
        tf.saved_model.save(module, sys.argv[1] + "-saved")
        loaded = tf.saved_model.load(sys.argv[1] + "-saved")
        with tfdbg.record(sys.argv[1]):
            loaded.root(-1.0)  # the call
        """
    (finding,) = diagnose(record.program(source, None)).findings
    assert (finding.op_type, finding.line) == ("Sqrt", line_of(source, "# the call"))


def test_variables_from_before_recording_have_their_names(record):
    source = """
        import sys, keras, numpy as np, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

        model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, name="head")])
        model.compile("sgd", "mse")
        running_total = tf.Variable(0.0)
        with tfdbg.record(sys.argv[1]):
            tf.function(lambda x: running_total.assign_add(x))(np.float32("nan"))
            model.fit(np.full((2, 2), np.nan), np.ones(2), verbose=0)
        """
    names = [name for finding in diagnose(record.program(source, None)).findings for name in finding.variables]
    assert "running_total" in names
    assert any(name.endswith("head/kernel") for name in names)


def test_updates_that_are_skipped_for_ever_are_announced_during_the_run(record):
    source = """
        import tensorflow as tf
        w = tf.Variable([0.0, 1.0])

        @tf.function
        def step():
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.sqrt(w))
            gradient = tape.gradient(loss, w)
            if tf.reduce_all(tf.math.is_finite(gradient)):
                w.assign_sub(gradient)

        for number in range(100):
            step()
            print("done", number, flush=True)
        """
    before, _, after = printed(record.own(source)).partition("tfdbg: NaN or Inf has reached")
    assert "done 50" in before
    assert "done 70" in after


@pytest.mark.thorough
def test_results_that_are_kept_from_steps_that_were_left_out_are_no_new_input(record):
    source = """
        import tensorflow as tf

        loss = tf.function(lambda x: tf.math.log(x))
        losses = [tf.reshape(loss(tf.constant(10.0 - number)), [1]) for number in range(900)]
        for _ in range(3):
            loss(tf.constant(1.0))
        print(tf.concat(losses, 0))
        """
    assert [finding.op_type for finding in diagnose(record.own(source)).findings] == ["Log"]
