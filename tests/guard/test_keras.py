"""`tfdbg.GuardCallback`."""

import re
from pathlib import Path

import pytest

from ..support.cases import HAS_KERAS_3
from ..support.dumps import diagnose, line_of
from ..support.recorder import printed
from ..support.sampling import sampled

needs_keras_3 = pytest.mark.skipif(not HAS_KERAS_3, reason="The guard refuses the fit of Keras 2")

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

def build_model(**options):
    keras.utils.set_random_seed(0)
    layers = [keras.layers.Dense(8, "relu"), keras.layers.Dropout(0.3), keras.layers.Dense(1, dtype="float32")]
    model = keras.Sequential([keras.Input((4,)), *layers])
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


@needs_keras_3
@pytest.mark.parametrize("set_up", sampled(SET_UPS, except_for=["generator", "mirrored"]))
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
assert [run.diagnose().findings[0].step for run in tfdbg.open_logdir(sys.argv[1]).values()] == [6, 16, 26]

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
    manual = (Path(__file__).parents[2] / "docs" / "guard.md").read_text()
    (example,) = re.findall(r"## Bringing the NaN back.*?```python\n(.*?)```", manual, re.DOTALL)
    output = record.check(PRELUDE + re.sub(r"logs/step-\d+", f"{dump}/step-6", example))
    assert "nan" in output.splitlines()[-1]


def test_a_train_function_that_reads_its_own_batches_is_refused(record):
    source = """
model = build_model()
model.train_function = tf.function(lambda iterator: model.train_step(next(iterator)))
failure_of(model, arrays(healthy))
"""
    output = record.check(PRELUDE + source, status=1)
    assert (
        "The guard cannot replay this: " + ("the model's train_function" if HAS_KERAS_3 else "only Keras 3") in output
    )
    assert "tfdbg.record" in output
