"""Many models in one run, and programs that never stop tracing: each failure is told, and the dump stays small."""

import re

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

from ..support.dumps import diagnose, line_of
from ..support.recorder import printed

ANNOUNCEMENT = "tfdbg: NaN or Inf has reached"
CAP = 150_000
SMALL_CAPS = f"""
from tensorboard_plugin_tfdbg.recorder.record import _recorders
(retention,) = (one._retention for (_, framework), one in _recorders.items() if framework.module == "tensorflow")
retention._limits = retention._limits._replace(first_steps={CAP}, harmless={CAP}, harmful={CAP})
"""
SWEEP = """
import keras, numpy as np, tensorflow as tf

def loss(truth, guess):
    return tf.square(guess) * tf.math.log(truth)  # origin

for bad_batch in (2, None, 1, 3, 3):
    keras.backend.clear_session()
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)], name="trial")
    model.compile("sgd", loss)
    y = np.where(np.arange(1, 9) == bad_batch, -1.0, 2.0)
    model.fit(np.ones((8, 2)), y, batch_size=1, shuffle=False, verbose=0)
"""


def size_of(dump):
    return sum(path.stat().st_size for path in dump.iterdir() if not path.name.endswith("source_files"))


@pytest.mark.parametrize("caps", ["", SMALL_CAPS], ids=["with room", "past the cap"])
@pytest.mark.thorough(but=[""])
def test_models_that_share_a_name_and_a_line_each_have_a_finding(record, caps, tmp_path):
    dump = record.own(caps + SWEEP)
    diagnosis = diagnose(dump)
    places = [(one.training_step, one.batch) for one in diagnosis.findings]
    assert places == [(1, 2), (16, 1), (26, 3), (34, 3)]
    assert {(one.model, one.line, one.certain) for one in diagnosis.findings} == {
        ("trial", line_of(caps + SWEEP, "# origin"), True)
    }
    assert re.findall(r"Step (\d+): Log", printed(dump)) == ["1", "16", "26", "34"]
    assert diagnosis.notes == ()
    assert (diagnosis.findings[-1].ref == "") == bool(caps)
    if caps:
        assert size_of(dump) < size_of(record.own(SWEEP)) / 2
        assert main(["pack", str(dump), "-o", str(tmp_path / "pack.zip"), "--no-source"]) == 0
        assert main(["report", str(dump), "-o", str(tmp_path / "report.html")]) == 0
        packed = diagnose(tmp_path / "pack.zip").findings
        assert [(one.training_step, one.batch, one.code) for one in packed] == [(*place, None) for place in places]


def test_each_graph_of_a_sweep_of_sessions_is_announced(record):
    source = """
        import tensorflow.compat.v1 as tf
        tf.disable_v2_behavior()
        for bad_step in (2, None, 1):
            tf.reset_default_graph()
            level, gain = tf.placeholder(tf.float32, []), tf.Variable(1.0)
            train = tf.train.AdamOptimizer(0.1).minimize(gain * tf.log(level))
            with tf.Session() as session:
                session.run(tf.global_variables_initializer())
                for step in range(5):
                    session.run(train, {level: -1.0 if step == bad_step else 2.0})
        """
    dump = record.own(source)
    assert [finding.training_step for finding in diagnose(dump).findings] == [2, 11]
    assert re.findall(r"Step (\d+): Log", printed(dump)) == ["2", "11"]


def test_bad_data_is_not_blamed_on_an_earlier_models_pipeline(record):
    source = """
        import tensorflow as tf
        rows = tf.data.Dataset.from_tensor_slices
        for data in (rows([1.0, -1.0]).map(tf.sqrt), rows([1.0, 1.0, float("nan")])):
            total = tf.Variable(0.0)
            add = tf.function(lambda row: total.assign_add(row))
            for row in data:
                add(row)
        """
    assert [finding.cause for finding in diagnose(record.own(source)).findings] == ["sqrt_of_negative", "bad_input"]


def test_a_notebook_is_told_of_each_cell_and_can_begin_anew(record):
    dump = record.program(
        """
        import sys
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance(ipython_dir=sys.argv[1] + "-ipython")
        begin = f"import tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg\\ntfdbg.record({sys.argv[1]!r})"
        for cell in (
            begin,
            "w = tf.Variable(1.0)\\nw.assign(tf.sqrt(w - 2));",
            "v = tf.Variable(1.0)\\nv.assign(tf.math.log(v - 2));",
            begin,
            "print(tf.sqrt(tf.Variable(4.0)))",
        ):
            shell.run_cell(cell).raise_error()
        """,
        None,
    )
    first, second = (run.diagnose() for run in tfdbg.open_logdir(dump).values())
    assert [finding.op_type for finding in first.findings] == ["Sqrt", "Log"]
    assert second.verdict == "clean"
    assert printed(dump).count(ANNOUNCEMENT) == 2


RETRACING = """
import tensorflow as tf
weight = tf.Variable(tf.eye(4))

@tf.function
def step(hidden, level):
    with tf.GradientTape() as tape:
        for _ in range(DEPTH):
            scores = tf.matmul(hidden @ weight, hidden, transpose_b=True)
            scores = tf.where(tf.linalg.band_part(tf.ones_like(scores), -1, 0) > 0, scores, float("-inf"))
            hidden = tf.tanh(tf.nn.softmax(scores) @ hidden)
        loss = tf.reduce_mean(hidden**2) * tf.math.log(level)  # origin
    weight.assign_sub(0.01 * tape.gradient(loss, weight))

for length in range(2, 30):
    for _ in range(2):
        step(tf.ones([length, 4]), tf.constant(2.0))
    if length % 10 == 9:
        [tf.constant(1.0) + 1 for _ in range(40)]  # So that the latest news has been judged.
        print("size", sum(os.path.getsize(path) for path in glob.glob(sys.argv[1] + "/*") if path[-5:] != "files"))
step(tf.ones([50, 4]), tf.constant(-1.0))
"""
COUNTING_VERDICTS = """
import atexit, glob, os, sys
from tensorboard_plugin_tfdbg.recorder.core.live_diagnosis import LiveDiagnosis
verdicts, original = [], LiveDiagnosis.new_harms
LiveDiagnosis.new_harms = lambda self: verdicts.append(1) or original(self)
atexit.register(lambda: print("verdicts", len(verdicts)))
"""


@pytest.mark.parametrize("always_new", [False, True])
@pytest.mark.thorough
def test_retracing_stays_within_the_cap(record, always_new):
    source = SMALL_CAPS + COUNTING_VERDICTS + RETRACING.replace("DEPTH", "1" if always_new else "1 + len(hidden) % 2")
    if always_new:  # Nothing tells that the mask of one tracing is that of the last.
        source = (
            "from tensorboard_plugin_tfdbg.recorder.core import first_occurrences\nfirst_occurrences._MOST_SEEN = 0\n"
            + source
        )
    dump = record.own(source)
    _, earlier, later = map(int, re.findall(r"size (\d+)", printed(dump)))
    assert CAP < earlier <= later < earlier + 5000
    assert (int(re.search(r"verdicts (\d+)", printed(dump))[1]) < 15) != always_new
    finding = diagnose(dump).findings[0]
    assert (finding.op_type, finding.line, finding.certain) == ("Log", line_of(source, "# origin"), True)
    assert diagnose(dump).notes == ()
