"""Symptoms in the many ways in which a program may train, and be recorded."""

import pytest

from tensorboard_plugin_tfdbg import open_logdir
from tensorboard_plugin_tfdbg.diagnosis.results import SymptomKind

from ..support.cases import needs_keras_3
from ..support.dumps import diagnose, line_of
from ..support.recorder import printed
from .programs import ANNOUNCEMENT, DATA, DEAD, FAULTS, FIT, HALF, OUT, kinds_in, losses_in, run, sequential

pytestmark = [needs_keras_3, pytest.mark.thorough]

KINDS = SymptomKind.__args__
DEAD_FIT = FAULTS["negative_bias"].source
LOOP = """
optimizer = model.optimizer
forward = model

def step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(forward(x) - y))
        scaled = optimizer.scale_loss(loss)
    optimizer.apply(tape.gradient(scaled, model.trainable_weights), model.trainable_weights)
    return loss

{}
print("losses:", *(float(step(x[n % 32 * 16 :][:16], y[n % 32 * 16 :][:16])) for n in range({})))
"""
MIRRORED = """
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
tf.distribute.experimental_set_strategy(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]))
"""
RECURRENT = 'keras.layers.Reshape((4, 2)), keras.layers.SimpleRNN(32, "relu", bias_initializer=keras.initializers.Constant(-20), name="hidden"),  # here'  # noqa: E501


def compiled_with(option, source=DEAD_FIT):
    return source.replace('"mse"', f'"mse", {option}')


def in_loop(source, change="", steps=48):
    return source.replace(FIT, LOOP.format(change, steps))


DEAD_IN = {
    "xla": compiled_with("jit_compile=True"),
    "steps_per_execution": compiled_with("steps_per_execution=16"),
    "run_eagerly": compiled_with("run_eagerly=True").replace("epochs=4", "epochs=1"),
    "mirrored": DEAD_FIT.replace("keras.utils.set_random", MIRRORED + "keras.utils.set_random"),
    "eager_loop": in_loop(DEAD_FIT),
    "function": in_loop(DEAD_FIT, "step = tf.function(step)"),
    "tape_around_function": in_loop(DEAD_FIT, "forward = tf.function(lambda x: model(x))"),
    "recurrent": sequential(RECURRENT, OUT),
}


@pytest.mark.parametrize("setting", DEAD_IN)
def test_a_dead_layer(record, setting):
    diagnosis, output = run(record, DEAD_IN[setting])
    assert kinds_in(diagnosis) == ["dead_units"], output
    symptom = diagnosis.symptoms[0]
    assert (symptom.layer.split("/")[0], symptom.model, symptom.step) == ("hidden", "net", 0)
    assert symptom.line == line_of(DEAD_IN[setting], "# here")
    assert diagnosis.unchecked_symptoms == ()
    assert output.count("tfdbg: ") == output.count(ANNOUNCEMENT) == 1


@pytest.mark.parametrize(("name", "op_type"), [("softmax_of_one", "Softmax"), ("tiny_loss_in_half", "Cast")])
@pytest.mark.parametrize("setting", ["few probes", "few probes, xla", "few probes, several steps", "eager"])
@pytest.mark.exhaustive(but=["few probes", "eager"])
def test_where_a_gradient_ends(record, name, op_type, setting):
    source = FAULTS[name].source.replace("epochs=4", "epochs=1" if setting == "eager" else "epochs=12")
    options = {"xla": "jit_compile=True", "steps": "steps_per_execution=2", "eager": "run_eagerly=True"}
    source = compiled_with(options.get(setting.split()[-1], "jit_compile=False"), source)
    diagnosis, output = run(record, source, "record" if setting == "eager" else "few probes")
    (symptom,) = diagnosis.symptoms
    assert (symptom.kind, symptom.op_type, symptom.layer) == (FAULTS[name].kind, op_type, "out")
    assert output.count("tfdbg: ") == 1
    assert setting == "eager" or output.index(ANNOUNCEMENT) < output.index("losses:")


@pytest.mark.parametrize(("batch_size", "op_type"), [(16, "MatMul"), (24, None)])
def test_a_short_run_with_few_probes_blames_no_op_without_proof(record, batch_size, op_type):
    source = FAULTS["zero_weights"].source.replace("16, epochs=4", f"{batch_size}, epochs=1").replace("512", "576")
    (symptom,) = run(record, source, "few probes")[0].symptoms
    assert (symptom.kind, symptom.op_type) == ("no_gradient", op_type)


def test_an_eager_overflow_names_its_layer(record):
    source = compiled_with("run_eagerly=True", FAULTS["square_in_half"].source)
    symptom = run(record, source.replace("16, epochs=4", "256, epochs=1"))[0].symptoms[0]
    assert (symptom.kind, symptom.layer, symptom.line) == ("silent_overflow", "norm", line_of(source, "# here"))


def test_the_results_are_those_of_a_plain_run(record):
    source = FAULTS["softmax_of_one"].twin
    assert losses_in(run(record, source)[1]) == pytest.approx(losses_in(record.check(source)), rel=1e-5)


def test_models_are_told_apart_but_not_those_of_one_search(record):
    make = 'keras.Sequential([keras.Input((8,)), Dense(8, "relu", bias_initializer=far), Dense(1)], name=name)'
    fit = '    model.compile("sgd", "mse")\n    model.fit(x, y, batch_size=16, verbose=0)\n'
    searches = "".join(f"for name in {names!r}:\n    model = {make}\n{fit}" for names in ("ab", "c"))
    diagnosis, output = run(record, f"{DATA}far = keras.initializers.Constant(-20)\n{searches}")
    assert [(one.model, one.step) for one in diagnosis.symptoms] == [("a", 0), ("b", 32), ("c", 64)]
    assert [f'model "{name}"' in output for name in "abc"] == [True, False, True]


@pytest.mark.parametrize(("bad_step", "rows", "kinds"), [(3, 64, []), (21, 1040, ["dead_units"])])
def test_a_harmful_run_has_the_symptoms_from_before_its_nan(record, bad_step, rows, kinds):
    """In the end a row of the longer history has 8 steps, which leaves too few before the row of the NaN."""
    source = sequential(DEAD, OUT, before=f"y[{bad_step}] = np.nan").replace("512", str(rows))
    diagnosis, output = run(record, source.replace("16, epochs=4", "1, epochs=1"))
    assert (diagnosis.findings[0].training_step, kinds_in(diagnosis)) == (bad_step, kinds)
    assert output.count("Symptom before the NaN") == len(kinds)
    assert ANNOUNCEMENT not in output


def test_a_pause_does_not_repeat_a_symptom(record):
    pausing = (
        f"import sys, tensorboard_plugin_tfdbg as tfdbg\nfor _ in range(3):\n  with tfdbg.record(sys.argv[1]):{FIT}"
    )
    dump = record.program(DEAD_FIT.replace(FIT, pausing.replace("\nprint", "\n    print")), None)
    (diagnosis,) = (one.diagnose() for one in open_logdir(dump).values())
    assert kinds_in(diagnosis) == ["dead_units"]
    assert printed(dump).count(ANNOUNCEMENT) == 1


SESSION = """
import tensorflow.compat.v1 as tf

with tf.Graph().as_default(), tf.Session() as session:
    w = tf.Variable(1.0)
    train = tf.train.GradientDescentOptimizer(0.1).minimize(w * w)
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        session.run(train)
"""


@pytest.mark.parametrize("source", [SESSION, DEAD_FIT.replace("16, epochs=4", "256, epochs=1")], ids=["v1", "keras"])
def test_tensorflows_own_dump_shows_none(record, source):
    assert diagnose(record.program(source)).unchecked_symptoms == KINDS


def test_a_session_shows_only_overflows(record):
    assert set(KINDS) - set(run(record, SESSION)[0].unchecked_symptoms) == {"silent_overflow"}


def test_nothing_is_unchecked_where_nothing_trains(record):
    source = "import tensorflow as tf\ntf.function(tf.square)(tf.ones(2))"
    assert run(record, source)[0].unchecked_symptoms == diagnose(record.program(source)).unchecked_symptoms == ()


def test_a_step_that_was_traced_before_the_recording_is_unchecked(record):
    again = f"{FIT}import sys, tensorboard_plugin_tfdbg as tfdbg\ntfdbg.record(sys.argv[1]){FIT}"
    another = f'model = keras.Sequential([keras.Input((8,)), Dense(1)])\nmodel.compile("sgd", "mse"){FIT}'
    assert "dead_units" in diagnose(record.program(DEAD_FIT.replace(FIT, again + another), None)).unchecked_symptoms


BREAKING = """
from tensorboard_plugin_tfdbg.recorder.core.training import history
from tensorboard_plugin_tfdbg.recorder.tensorflow import provenance
from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import log_builder
{} = None
y[5 * 16] = np.nan
"""


@pytest.mark.parametrize(
    ("broken", "recorder"),
    [
        ("history.TrainingHistory.add", "record"),
        ("history.TrainingHistory.add", "guard"),
        ("history.TrainingHistory.table", "record"),
        ("provenance.differentiation", "record"),
        ("log_builder.add_unit_summary", "record"),
    ],
)
@pytest.mark.exhaustive(but=["history.TrainingHistory.add"])
def test_a_fault_of_ours_costs_only_the_symptoms(record, broken, recorder):
    diagnosis, output = run(record, sequential(DEAD, OUT, before=BREAKING.format(broken)), recorder)
    assert (diagnosis.verdict, diagnosis.findings[0].training_step) == ("harmful", 5)
    assert "spike" in diagnosis.unchecked_symptoms
    assert output.count("Symptoms are no longer looked for") == 1


GUARDED = {
    "wild_target": "spike",
    "root_of_zero_in_half": "loss_scale_collapse",
    "rate_past_stability": "growth",
    "zero_weights": "no_gradient",
}
STYLES = {"fit": lambda source: source, "function": lambda source: in_loop(source, "step = tf.function(step)", 128)}
STYLES["eager"] = lambda source: in_loop(source, steps=128)


@pytest.mark.parametrize("name", GUARDED)
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.exhaustive(but=["fit", "wild_target"])
def test_what_the_guard_sees(record, name, style):
    source = STYLES[style](FAULTS[name].source)
    if style != "fit" and HALF in source:
        source = source.replace("forward(x) - y", "tf.cast(forward(x), tf.float32) - y")
    diagnosis, output = run(record, source, "guard")
    assert kinds_in(diagnosis) == [GUARDED[name]], output
    assert diagnosis.symptoms[0].step in ([20] if name == "wild_target" else range(40))
    assert diagnosis.symptoms[0].file.endswith("train.py")
    assert output.count(ANNOUNCEMENT) == 1
    assert set(KINDS) - set(diagnosis.unchecked_symptoms) == {"spike", "loss_scale_collapse", "growth", GUARDED[name]}
