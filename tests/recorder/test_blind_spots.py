"""Training that ran where we could not look is never `clean`."""

import textwrap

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
RECORDERS = {
    "record": {"mode": None, "recorder": "record"},
    "drop-in": {"recorder": "drop-in"},
    "guard": {"mode": None, "recorder": "guard"},
}


def assert_unknown(dump, output, word):
    diagnosis = diagnose(dump)
    assert diagnosis.verdict == "unknown"
    (note,) = [note for note in diagnosis.notes if word in note]
    assert output.count(note) == 1


@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_jax_loop_beside_healthy_tensorflow(record, recorder):
    dump = record.program(DATA + IN_TENSORFLOW + JAX_LOOP.format(GRADIENT), **RECORDERS[recorder])
    assert_unknown(dump, printed(dump), "JAX")


def test_a_jax_loop_with_gradients_worked_out_by_hand(record):
    dump = record.own(DATA + JAX_LOOP.format("(lambda w, x: 0.5 / jnp.sqrt(x @ w) @ x)"))
    assert_unknown(dump, printed(dump), "JAX")


def test_a_little_jax_in_a_tensorflow_program_does_not_count(record):
    dump = record.own(DATA + "import jax.numpy as jnp\njnp.ones(2).sum()" + IN_TENSORFLOW)
    assert (diagnose(dump).verdict, diagnose(dump).notes, printed(dump)) == ("clean", (), "")


def test_each_run_hears_only_of_its_own_time_and_at_once(record):
    record.check(
        DATA
        + textwrap.dedent(f"""
        import sys, jax, jax.numpy as jnp, tensorboard_plugin_tfdbg as tfdbg

        v = tf.Variable(1.0)
        for name, verdict in [("jax", "unknown"), ("after", "clean"), ("jax again", "unknown")]:
            with tfdbg.record(sys.argv[1] + name):
                v.assign_add(1.0)
                if verdict == "unknown":
                    {GRADIENT}(jnp.ones(2), x)
                    assert tfdbg.open_logdir(sys.argv[1] + name)["."].diagnose().verdict == verdict
            assert tfdbg.open_logdir(sys.argv[1] + name)["."].diagnose().verdict == verdict
        """)
    )


@pytest.mark.parametrize("options", [[], ["--guard"]])
@pytest.mark.thorough
def test_keras_on_jax(tmp_path, options):
    program = f"""import os\nos.environ["KERAS_BACKEND"] = "jax"\nimport keras\n{DATA}
model = keras.Sequential([keras.layers.Dense(1), keras.layers.Lambda(lambda y: keras.ops.log(-y * y))])
model.compile("sgd", "mse")
print(model.fit(data, verbose=0, shuffle=False).history["loss"])
"""
    (tmp_path / "train.py").write_text(program)
    result = run(tmp_path, "--logdir", "logs", *options, "train.py")
    assert (result.returncode, result.stdout) == (0, "[nan]\n")
    assert_unknown(tmp_path / "logs", result.stderr, "jax backend")
    assert len(diagnose(tmp_path / "logs").notes) == result.stderr.count("tfdbg:") == 1


def test_a_program_that_never_imports_tensorflow(tmp_path):
    (tmp_path / "train.py").write_text("import jax\nprint(jax.grad(jax.numpy.sqrt)(-1.0))")
    result = run(tmp_path, "--logdir", "logs", "train.py")
    assert (result.returncode, result.stdout, result.stderr.count("tfdbg:")) == (0, "nan\n", 1)
    assert_unknown(tmp_path / "logs", result.stderr, "JAX")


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
