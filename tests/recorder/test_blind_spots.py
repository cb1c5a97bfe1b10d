"""Training that ran where we could not look is never `clean`."""

import pytest

from ..cli.test_run import run
from ..support.dumps import diagnose
from ..support.recorder import printed

DATA = """
import numpy as np, tensorflow as tf

x = np.linspace(-1, 1, 16, dtype="float32").reshape(8, 2)
data = tf.data.Dataset.from_tensor_slices((x, x[:, :1])).map(lambda x, y: (2 * x, y)).batch(4)
"""
JAX_LOOP = """
import jax, jax.numpy as jnp

w = jnp.ones(2)
for features, _ in data:
    w -= {}(w, features.numpy())
assert jnp.isnan(w).any()
"""
GRADIENT = "jax.grad(lambda w, x: jnp.sqrt(x @ w).sum())"
IN_TENSORFLOW = """
v = tf.Variable(1.0)
step = tf.function(lambda x: v.assign_add(tf.reduce_sum(x)))
for features, _ in data:
    step(features)
"""


def assert_unknown(dump, output, word):
    diagnosis = diagnose(dump)
    assert diagnosis.verdict == "unknown"
    (note,) = [note for note in diagnosis.notes if word in note]
    assert output.count(note) == 1


@pytest.mark.parametrize("gradient", [GRADIENT, "(lambda w, x: 0.5 / jnp.sqrt(x @ w) @ x)"], ids=["grad", "by hand"])
def test_the_drop_in_does_not_see_a_jax_loop(record, gradient):
    in_tensorflow = IN_TENSORFLOW * (
        gradient == GRADIENT
    )  # Without a gradient, a little JAX beside that does not count.
    dump = record.program(DATA + in_tensorflow + JAX_LOOP.format(gradient), recorder="drop-in")
    assert_unknown(dump, printed(dump), "JAX")


def test_a_little_jax_in_a_tensorflow_program_does_not_count(record):
    dump = record.own(DATA + "import jax.numpy as jnp\njnp.ones(2).sum()" + IN_TENSORFLOW)
    assert (diagnose(dump).verdict, diagnose(dump).notes, printed(dump)) == ("clean", (), "")


@pytest.mark.parametrize("options", [[], ["--guard"]])
@pytest.mark.thorough
def test_keras_on_jax_that_tf_data_feeds_is_seen(tmp_path, options):
    program = f"""import os\nos.environ["KERAS_BACKEND"] = "jax"\nimport keras\n{DATA}
model = keras.Sequential([keras.layers.Dense(1), keras.layers.Lambda(lambda y: keras.ops.log(-y * y))])
model.compile("sgd", "mse")
model.fit(data, verbose=0, shuffle=False)
"""
    (tmp_path / "train.py").write_text(program)
    result = run(tmp_path, "--logdir", "logs", *options, "train.py")
    finding = diagnose(tmp_path / "logs").findings[0]
    assert (result.returncode, finding.op_type, finding.cause, finding.batch) == (
        len(options),
        "log",
        "log_of_negative",
        1,
    )


@pytest.mark.parametrize(
    ("launch", "own_training", "verdict", "notes"),
    [
        ("child = multiprocessing.get_context('fork').Process(); child.start(); child.join()", "", "unknown", 2),
        ("subprocess.run([sys.executable, '-c', 'pass'])", IN_TENSORFLOW, "clean", 1),
        ("subprocess.run(['true'])", "", "clean", 0),
    ],
    ids=["a launcher", "a helper", "no Python"],
)
def test_record_tells_of_children_that_it_does_not_follow(record, launch, own_training, verdict, notes):
    dump = record.own(f"import multiprocessing, subprocess, sys\n{DATA}{launch}\n{own_training}")
    diagnosis = diagnose(dump)
    assert (diagnosis.verdict, ["tfdbg run" in note for note in diagnosis.notes]) == (verdict, [True] * notes)
    assert ("tfdbg run" in printed(dump)) == (verdict == "unknown")
