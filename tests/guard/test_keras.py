"""`tfdbg.GuardCallback`."""

import importlib.util
import re
from pathlib import Path

import pytest

from ..support.cases import HAS_KERAS_3
from ..support.dumps import diagnose, line_of
from ..support.recorder import printed

needs_keras_3 = pytest.mark.skipif(not HAS_KERAS_3, reason="It relies on the seeds of Keras 3, which are variables")

PRELUDE = """
import sys, keras, numpy as np, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
x = np.random.default_rng(0).normal(size=(80, 4)).astype("float32")
healthy = np.ones((80, 1), "float32")
faulty = np.where(np.arange(80)[:, None] == 53, -1, healthy)

def loss(y, predicted):
    return tf.square(predicted - tf.sqrt(y + predicted * predicted / 1e4))  # origin

def build_model(name=None, **options):
    keras.utils.set_random_seed(0)
    layers = [keras.layers.Dense(8, "relu"), keras.layers.Dropout(0.3), keras.layers.Dense(1, dtype="float32")]
    model = keras.Sequential([keras.Input((4,)), *layers], name=name)
    model.compile("adam", loss, metrics=["mae"], **options)
    return model

def arrays(y):
    return dict(x=x, y=y, batch_size=8, shuffle=False)

def dataset(y):
    return dict(x=tf.data.Dataset.from_tensor_slices((x, y)).batch(8).prefetch(2), shuffle=False)

def generator(y):
    return dict(x=((x[i : i + 8], y[i : i + 8]) for i in range(0, 80, 8)), steps_per_epoch=10, shuffle=False)

def failure_of(model, data, **options):
    try:
        model.fit(**data, verbose=0, callbacks=[tfdbg.GuardCallback(sys.argv[1], **options)])
    except tfdbg.NonFiniteError as error:
        return error
    raise AssertionError("It did not trip.")
"""
SET_UPS = {
    "xla": ("", "jit_compile=True", "arrays"),
    "eager": ("", "run_eagerly=True", "arrays"),
    "steps_per_execution": ("", "steps_per_execution=4", "dataset"),
    "generator": ("", "", "generator"),
    "mixed precision": ("keras.mixed_precision.set_global_policy('mixed_float16')", "", "dataset"),
    "mirrored": (
        "tf.distribute.experimental_set_strategy(tf.distribute.MirroredStrategy(['CPU:0', 'CPU:1']))",
        "",
        "dataset",
    ),
}


def prelude(keras_name):
    """Without dropout, whose random ops in Keras 2 draw other numbers in a replay."""
    if importlib.util.find_spec(keras_name) is None:
        pytest.skip(f"{keras_name} is not installed")
    source = PRELUDE.replace("sys, keras,", f"sys, {keras_name} as keras,")
    return source.replace("keras.layers.Dropout(0.3), ", "")


@needs_keras_3
@pytest.mark.parametrize("set_up", SET_UPS)
@pytest.mark.thorough(but=["steps_per_execution"])
def test_healthy_weights_match_and_a_fault_is_explained(record, set_up):
    before, options, data = SET_UPS[set_up]
    dump = record.program(
        PRELUDE
        + f"""
{before}
def weights(callbacks):
    model = build_model({options})
    history = model.fit(**{data}(healthy), verbose=0, callbacks=callbacks)
    return [*model.get_weights(), history.history["loss"]]

for plain, guarded in zip(weights([]), weights([tfdbg.GuardCallback(sys.argv[1], snapshot_every=3)]), strict=True):
    np.testing.assert_array_equal(guarded, plain)
error = failure_of(build_model({options}), {data}(faulty), snapshot_every=4)
np.testing.assert_array_equal(np.load(error.folder + "/batch.npz")["x"], x[48:56])
build_model({options}).load_weights(error.folder + "/model.weights.h5")
""",
        None,
    )
    assert not list(dump.rglob("*partial*"))
    diagnosis = diagnose(dump)
    finding = diagnosis.findings[0]
    assert (finding.op_type, finding.line, finding.step) == ("Sqrt", line_of(PRELUDE, "# origin"), 6)
    assert finding.element.rows == (None if set_up == "mirrored" else (5,))
    assert diagnosis.notes == ()
    assert len(diagnosis.files) == 4


@needs_keras_3
@pytest.mark.thorough
def test_stop_and_skip_across_epochs_with_validation(record):
    dump = record.program(
        PRELUDE
        + """
schedule = keras.callbacks.LearningRateScheduler(lambda epoch: 0.01 / (1 + epoch))
options = dict(epochs=3, verbose=0, validation_data=(x, healthy))
kept = np.arange(80) // 8 != 6
expected = build_model()
expected.fit(x[kept], faulty[kept], batch_size=8, shuffle=False, callbacks=[schedule], **options)

model = build_model()
skipping = tfdbg.GuardCallback(sys.argv[1], on_failure="skip")
history = model.fit(**arrays(faulty), callbacks=[schedule, skipping], **options)
assert np.isfinite(history.history["loss"]).all()
for plain, guarded in zip(expected.get_weights(), model.get_weights(), strict=True):
    np.testing.assert_array_equal(guarded, plain)
(only,) = tfdbg.open_logdir(sys.argv[1]).values()
places = [(one.training_step, one.epoch, one.batch, one.iteration) for one in only.diagnose().findings]
assert places == [(6, 1, 7, 6), (16, 2, 7, 15), (26, 3, 7, 24)], places

model = build_model()
model.fit(**arrays(faulty), callbacks=[tfdbg.GuardCallback(sys.argv[1], on_failure="stop")], **options)
assert model.optimizer.iterations == 7
model.fit(**arrays(faulty), verbose=0)  # It is no longer guarded.
assert model.optimizer.iterations == 17
""",
        None,
    )
    assert printed(dump).count("The batch is skipped") == 3
    assert "Note:" not in printed(dump)


@needs_keras_3
def test_the_manuals_example_brings_the_nan_back_in_a_new_process(record):
    dump = record.program(PRELUDE + "failure_of(build_model(), arrays(faulty))", None)
    manual = (Path(__file__).parents[2] / "docs/guides/long-runs.md").read_text()
    (example,) = re.findall(r"## Bringing the NaN back.*?```python\n(.*?)```", manual, re.DOTALL)
    output = record.check(PRELUDE + re.sub(r"logs/step-\d+", f"{dump}/step-6", example))
    assert "nan" in output.splitlines()[-1]


@pytest.mark.parametrize("keras_name", ["keras", "tf_keras"])
@pytest.mark.thorough
def test_several_steps_a_call_stay_one_call_and_only_the_bad_batch_is_skipped(record, keras_name):
    source = """
from tensorflow.python.eager.context import Context

def trained(data, callbacks=(), count=4):
    model = build_model(steps_per_execution=count)
    model.fit(data, epochs=2, verbose=0, callbacks=list(callbacks))
    return model

def of_unknown_length(y):
    return dataset(y)["x"].filter(lambda *_: True)

calls, call_function = [], Context.call_function
Context.call_function = lambda self, name, *rest: calls.append(name) or call_function(self, name, *rest)
guarded = trained(dataset(healthy)["x"], [tfdbg.GuardCallback(sys.argv[1] + "/healthy")])
assert sum(b"multi_step" in name or b"train_function" in name for name in calls) == 6, calls
np.testing.assert_equal(guarded.get_weights(), trained(dataset(healthy)["x"]).get_weights())

kept = np.arange(80) // 8 != 6
expected = trained(tf.data.Dataset.from_tensor_slices((x[kept], faulty[kept])).batch(8), count=1)
skipping = tfdbg.GuardCallback(sys.argv[1] + "/skipped", on_failure="skip", snapshot_every=4)
np.testing.assert_equal(trained(dataset(faulty)["x"], [skipping]).get_weights(), expected.get_weights())

last = np.where(np.arange(80)[:, None] == 75, -1, healthy)  # In a call that the end of the data cuts short.
error = failure_of(build_model(steps_per_execution=4), dict(x=of_unknown_length(last), steps_per_epoch=12))
assert (error.step, error.diagnosis.findings[0].element.rows) == (9, (3,)), error
np.testing.assert_array_equal(np.load(error.folder + "/batch.npz")["x"], x[72:])
"""
    dump = record.program(prelude(keras_name) + source, None)
    assert "of 20 training steps" in diagnose(dump / "healthy").notes[0]
    found = [(one.op_type, one.step, one.epoch, one.batch) for one in diagnose(dump / "skipped").findings]
    assert found == [("Sqrt", 6, 1, 7), ("Sqrt", 16, 2, 7)]


@pytest.mark.parametrize("keras_name", ["keras", "tf_keras"])
@pytest.mark.thorough(but=["keras"])
def test_failures_are_placed_in_the_users_terms(record, keras_name):
    source = """
def caught(action):
    try:
        action()
    except SystemExit:
        return
    raise AssertionError("It did not trip.")

held_out = np.where(np.arange(80)[:, None] == 20, np.nan, healthy)  # Relu drops a NaN on some processors.
validated = build_model(name="validated")
caught(lambda: validated.fit(**arrays(healthy), validation_data=(x, held_out), verbose=0))

resumed = build_model(name="resumed")
resumed.optimizer.iterations.assign(100)
caught(lambda: resumed.fit(**arrays(faulty), initial_epoch=6, epochs=8, verbose=0))

loaded = build_model(name="loaded")
loaded.set_weights([weight * np.nan for weight in loaded.get_weights()])  # loads
caught(lambda: loaded.fit(**arrays(healthy), verbose=0))

evaluated = build_model(name="evaluated")
caught(lambda: evaluated.evaluate(x, faulty, batch_size=8, verbose=0))
build_model(name="healthy").fit(**arrays(healthy), verbose=0)
"""
    source = prelude(keras_name) + source
    dump = record.program(source, None, recorder="guard")
    diagnosis = diagnose(dump)
    places = [
        (one.model, one.stage, one.training_step, one.epoch, one.batch, one.iteration) for one in diagnosis.findings
    ]
    assert places == [
        ("validated", "validation", 10, 1, 3, 10),
        ("resumed", "training", 6, 7, 7, 106),
        ("loaded", "training", 0, 1, 1, 0),
        ("evaluated", "validation", 6, None, 7, 0),
    ]
    assert diagnosis.findings[0].phase == "input"
    assert diagnosis.findings[2].line == line_of(source, "# loads")
    assert sorted(folder.name for folder in dump.glob("step-*")) == ["step-0", "step-10", "step-6", "step-6-2"]


def test_a_train_function_of_the_models_own(record):
    source = """
model = build_model()
model.optimizer.build(model.trainable_variables)
model.train_function = tf.function(lambda iterator: model.train_step(next(iterator)))
error = failure_of(model, arrays(faulty))
assert (error.diagnosis.findings[0].op_type, error.step) == ("Sqrt", 6), error
"""
    record.check(PRELUDE + source)


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_trial_changes_the_batch_that_keras_2_reads_from_its_iterators(record, replicas):
    source = f"""
with (tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]) if {replicas} > 1 else tf.distribute.get_strategy()).scope():
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    model.compile("sgd", lambda y, predicted: tf.square(predicted - tf.sqrt(y)))
root = failure_of(model, dataset(faulty)).diagnosis.findings[0].root
assert (root.kind, root.proven, "row 5 of y" in root.explanation) == ("data", True, True), root
"""
    record.check(prelude("tf_keras") + source)


def test_a_keras_2_model_that_is_built_by_its_first_step(record):
    source = """
model = keras.Sequential([keras.layers.Dense(1)])
model.compile("adam", loss)
error = failure_of(model, arrays(faulty))
assert (error.diagnosis.findings[0].op_type, error.step, error.diagnosis.notes) == ("Sqrt", 6, ()), error
"""
    record.check(prelude("tf_keras") + source)


@pytest.mark.thorough
def test_keras_2_on_replicas_with_one_thread_for_its_ops_and_its_pipeline(record):
    source = """
tf.config.threading.set_inter_op_parallelism_threads(1)
faulthandler.dump_traceback_later(200, exit=True)  # It would be a deadlock.
for strategy in (tf.distribute.get_strategy(), tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])):
    with strategy.scope():
        model = build_model(steps_per_execution=4)
    error = failure_of(model, dict(x=dataset(faulty)["x"].map(lambda x, y: (x + 0 * tf.sin(x), y))))
    assert (error.diagnosis.findings[0].op_type, error.step) == ("Sqrt", 6), error
    np.testing.assert_array_equal(np.load(error.folder + "/batch.npz")["x"], x[48:56])
"""
    record.check(f"import faulthandler{prelude('tf_keras')}{source}")
