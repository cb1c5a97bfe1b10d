"""TensorFlow's own wrappers and hooks, against a real TensorBoard."""

import socket

import numpy as np
import pytest

from tensorboard_plugin_tfdbg.formats.tensors import stored_elements

from ..support.dumps import diagnose, line_of, read
from ..support.tensorboard_process import wait_until


def values_of(recording, node):
    """The step and the elements of each."""
    traces = recording.traces
    indices = [index for index in range(len(traces)) if traces.site_of(index).op_name == node]
    tensors = (event.graph_execution_trace.tensor_proto for event in traces.read(indices))
    return [(recording.trace_step(index), stored_elements(one)) for index, one in zip(indices, tensors, strict=True)]


def assert_unmixed(runs, scales, steps):
    found = []
    for recording in map(read, runs):
        fed = values_of(recording, "x")
        found.append(fed[0][1][0])
        assert [(step, x[0]) for step, x in fed] == [(step, found[-1]) for step in range(steps)]
        assert len(values_of(recording, "loss")) == steps
    assert sorted(found) == scales


def test_four_copies_of_one_program_neither_mix_nor_lose_an_event(listener, record):
    runs = listener.receive(
        record,
        """
        def copy(scale):
            return lambda: train(lambda sess: Gated(sess, ADDRESS), 25, bad_step=scale, scale=scale)
        assert in_processes(*map(copy, (1, 2, 3, 4))) == [0] * 4
        """,
    )
    assert_unmixed(runs, [1, 2, 3, 4], 25)
    assert sorted(diagnose(run).findings[0].step for run in runs) == [1, 2, 3, 4]


def test_threads_with_urls_of_their_own_do_not_mix(listener, record):
    runs = listener.receive(
        record,
        """
        from tests.support.with_tensorflow import in_threads
        def copy(scale):
            return lambda: train(lambda sess: Grpc(sess, f"{ADDRESS}/thread{scale}"), 10, scale=scale)
        in_threads(*map(copy, (1, 2, 3)))
        """,
    )
    assert_unmixed(runs, [1, 2, 3], 10)


def test_a_process_that_begins_again_gets_a_new_run(listener, record):
    first, second = listener.receive(
        record,
        """
        train(lambda sess: Gated(sess, ADDRESS), bad_step=1)
        train(lambda sess: Gated(sess, ADDRESS, send_traceback_and_source_code=False), bad_step=3)
        """,
    )
    line = line_of(listener.source(""), "# origin")
    assert [(one.step, one.line) for run in (first, second) for one in diagnose(run).findings] == [(1, line), (3, None)]
    assert "send_traceback_and_source_code" in diagnose(second).notes[0]


@pytest.mark.parametrize(
    "programs",
    [
        """
        def earlier():
            train(lambda sess: Gated(sess, ADDRESS), 2, bad_step=None)
        def later():
            with v1.Graph().as_default(), v1.Session() as unwrapped:
                unwrapped.run(v1.no_op()), unwrapped.run(v1.no_op())
            train(lambda sess: Gated(sess, ADDRESS))
        """,
        """
        def earlier():
            with v1.Graph().as_default():
                x = v1.placeholder("float32", [2], name="x")
                Gated(v1.Session(), ADDRESS).run(v1.log(v1.multiply(x, x, name="scaled")), {x: [1, 2]})
        def later():
            train(lambda sess: Gated(sess, ADDRESS))
        """,
    ],
    ids=["the same program", "another with like names"],
)
def test_a_program_that_ended_at_the_same_count_is_not_given_the_next_ones_steps(listener, record, programs):
    """When `later` has initialised its variables, both have counted as many runs, and `earlier` has more of its ops."""
    runs = listener.receive(record, programs + "assert in_processes(earlier) + in_processes(later) == [0, 0]")
    assert [diagnose(run).verdict for run in runs] == ["clean", "harmful"]


def test_the_hook_works_and_a_graph_that_grows_stays_one_run(listener, record):
    (run,) = listener.receive(
        record,
        """
        from tensorflow.python.debug.wrappers.hooks import TensorBoardDebugHook
        with v1.Graph().as_default() as graph:
            w = v1.Variable(2.0)
            root = v1.sqrt(w.assign_sub(1.5))
            with v1.train.MonitoredSession(hooks=[TensorBoardDebugHook(ADDRESS)]) as sess:
                for step in range(3):
                    sess.run(root)
                    graph._unsafe_unfinalize()
                    v1.constant(step)
        """,
    )
    (finding,) = diagnose(run).findings
    assert (finding.op_type, finding.step, finding.code) == ("Sqrt", 1, "root = v1.sqrt(w.assign_sub(1.5))")
    assert len(read(run).graphs.by_id) == 1


def test_a_source_file_of_100_mb_and_chunked_graphs_and_tensors_pass(listener, record, tmp_path):
    (tmp_path / "large.py").write_text("def make(v1, x):\n    return v1.log(x)\n")
    (run,) = listener.receive(
        record,
        f"""
        sys.path.insert(0, {str(tmp_path)!r})
        import large
        with v1.Graph().as_default():
            scale = v1.placeholder("float32", [], name="scale")
            product = v1.multiply(scale, np.arange(1_200_000, dtype=np.float32), name="product")
            words = v1.tile(v1.placeholder_with_default(["x" * 100_000], [1]), [50], name="words")
            import tensorflow.python.debug.lib.source_remote as remote
            load = remote._load_debugged_source_file
            def padded(path, message):  # Python would take far longer over a real file of that size.
                load(path, message)
                message.lines.extend(["#" * 100_000] * 1000 * path.endswith("large.py"))
            remote._load_debugged_source_file = padded
            Gated(v1.Session(), ADDRESS).run([product, large.make(v1, product), words], {{scale: 1}})
        """,
    )
    (finding,) = diagnose(run).findings
    assert (finding.op_type, finding.line, finding.code) == ("Log", 2, "return v1.log(x)")
    recording = read(run)
    assert max(source.size for source in recording.sources.files) > 100_000_000
    ((_, product),), ((_, words),) = values_of(recording, "product"), values_of(recording, "words")
    assert np.array_equal(product, np.arange(1_200_000))
    assert words.tolist() == [b"x" * 100_000] * 50


def test_the_snippet_runs_behind_a_proxy_that_refuses_it(listener, record):
    snippet = listener.status()["receiver"]["snippet"]
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        (run,) = listener.receive(
            record,
            f"""
            import os
            for name in ("no_proxy", "no_grpc_proxy", "grpc_proxy", "https_proxy"):
                os.environ.pop(name, None)
            os.environ["http_proxy"] = "http://127.0.0.1:{proxy.getsockname()[1]}"
            def paste(sess):
                names = {{"sess": sess}}
                exec({snippet!r}, names)
                return names["sess"]
            train(paste)
            """,
        )
    assert diagnose(run).findings[0].cause == "log_of_zero"


def test_pills_of_whole_tensors_are_those_that_tensorflow_computes(listener, record):
    listener.receive(
        record,
        """
        with v1.Graph().as_default():
            fed = v1.placeholder("float32", [2, None])
            array = np.float32([[np.nan, -np.inf, -3, 0, 0], [0.5, 7, np.inf, np.inf, 2]])
            for name, watches in (("whole", None), ("summed", summaries)):
                ops = [v1.negative(fed, name=name), v1.cast(fed[:1, 2:], "int32", name=name + "_int")]
                Grpc(v1.Session(), ADDRESS, watches).run(ops, {fed: array})
        """,
    )
    found = listener.pills("whole", "whole_int", "no") | listener.pills("summed", "summed_int")
    pills = {name: pill for name, (pill,) in found.items()}
    assert (pills["whole"]["dtype"], pills["whole"]["shape"], pills["whole"]["output_slot"]) == (
        "tf.float32",
        [2, 5],
        0,
    )
    assert pills["whole"]["value"][:10] == [1, 10, 1, 2, 3, 2, 1, 1, -7, 3]
    for suffix in ("", "_int"):
        np.testing.assert_allclose(pills[f"whole{suffix}"]["value"], pills[f"summed{suffix}"]["value"])
    step = pills["whole"]["step"]
    assert (list(listener.pills("whole", "summed", step=step)), pills["summed"]["step"]) == (["whole"], step + 1)


def test_a_program_that_dies_while_paused_leaves_its_run_and_holds_up_nobody(listener, record, tmp_path):
    listener.command("add_breakpoint", breakpoint={"kind": "node", "name": "doomed"})
    body = f"""
        import os, threading, time
        def doomed():
            def die():
                while not os.path.exists({str(tmp_path / "now")!r}):
                    time.sleep(0.02)
                os._exit(9)
            threading.Thread(target=die).start()
            with v1.Graph().as_default():
                x = v1.placeholder("float32", [])
                Gated(v1.Session(), ADDRESS).run(v1.exp(v1.log(x, name="doomed")), {{x: -1}})
        assert in_processes(doomed) == [9]
        train(lambda sess: Gated(sess, ADDRESS))
        """
    with listener.new_runs() as runs, listener.running(record, body) as program:
        listener.stop_reached()
        (tmp_path / "now").touch()
        program.result()
        wait_until(lambda: not listener.stepping()["stops"])
    dead, other = map(diagnose, runs)
    assert (dead.findings[0].op_name, other.findings[0].op_name) == ("doomed", "Log")
    assert "cut off" in " ".join(dead.notes)
