"""What a JAX program may do under the recorder, and what it is then told."""

import textwrap

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

from ..support.dumps import diagnose
from .running import PROGRAMS, run

HEAD = """
import sys
from functools import partial
import jax, jax.numpy as jnp, numpy as np, optax
import tensorboard_plugin_tfdbg as tfdbg

def loss_of(params, x):
    return jnp.sqrt(x @ params["dense"]["kernel"]).mean()

def step(params, x):
    loss, gradients = jax.value_and_grad(loss_of)(params, x)
    return jax.tree.map(lambda p, g: p - 1e-3 * g, params, gradients), loss

params = {"dense": {"kernel": jnp.ones((4, 2))}}
good, bad = np.ones((3, 4), "float32"), np.array([[1] * 4, [-1] * 4, [1] * 4], "float32")
"""


def program(text):
    return HEAD + textwrap.dedent(text)


def finding_of(ran):
    assert ran.status == 0, ran.errors
    (finding,) = [one for one in ran.diagnosis.findings if one.harmful]
    return finding


def test_a_function_that_was_compiled_before_recording_began_and_keeps_its_interface(tmp_path):
    source = program("""
        jitted = jax.jit(lambda params, x, times: step(params, times * x), static_argnums=2, donate_argnums=0)
        params, _ = jitted(params, good, 1)
        text = jitted.lower(params, good, 1).as_text()
        with tfdbg.record(sys.argv[1]):
            assert jitted.lower(params, good, 1).as_text() == text
            for x in (good, good, bad, good):
                before = params["dense"]["kernel"]
                params, _ = jitted(params, x, 1)
                assert before.is_deleted()
        assert jax._src.pjit._pjit_call_impl_python.__code__.co_name == "_pjit_call_impl_python"
    """)
    finding = finding_of(run(tmp_path, source, recorded=False))
    assert (finding.op_type, finding.step, finding.certain) == ("sqrt", 2, True)
    assert finding.variables == ("params/dense/kernel",)
    assert "jax.nn.softplus" in finding.suggestion


def test_a_function_that_is_compiled_ahead_of_time_and_a_buffer_that_is_filled_again(tmp_path):
    source = program("""
        compiled, x = jax.jit(step).lower(params, good).compile(), good.copy()
        for batch in (good, bad, good):
            x[:] = batch
            params, loss = compiled(params, x)
            loss.block_until_ready()
    """)
    finding = finding_of(run(tmp_path, source))
    assert (finding.op_type, finding.step, finding.certain) == ("sqrt", 1, True)


def test_a_call_that_is_run_again_prints_once(tmp_path):
    source = program("""
        loud = jax.jit(lambda params, x: (jax.debug.print("ran"), step(params, x))[1])
        for x in (good, bad):
            params, _ = loud(params, x)
        jax.effects_barrier()
    """)
    ran = run(tmp_path, source)
    assert (finding_of(ran).step, ran.output) == (1, "ran\nran\n")


@pytest.mark.thorough
def test_a_call_with_a_callback_that_has_effects_is_not_run_again(tmp_path):
    source = program("""
        from jax.experimental import io_callback

        batches = iter([good, bad, good])
        train = jax.jit(lambda params: step(params, io_callback(lambda: next(batches), good)))
        for _ in range(3):
            params, _ = train(params)
    """)
    finding = finding_of(run(tmp_path, source))
    assert (finding.op_type, finding.step, finding.certain) == ("sqrt", 1, True)


def test_the_host_does_not_wait_for_a_call(tmp_path):
    source = program("""
        import os

        endless = jax.jit(lambda x: jax.lax.while_loop(lambda x: x[0, 0] < 9, lambda x: jnp.sin(x @ x), x))
        print(endless(jnp.ones((256, 256))).is_ready(), flush=True)
        os._exit(0)
    """)
    assert run(tmp_path, source).output == "False\n"


@pytest.mark.parametrize("name", ["scan_overflow", "while_division"])
@pytest.mark.thorough
def test_the_iteration_of_a_long_loop(tmp_path, name):
    ran = run(tmp_path, PROGRAMS[name])
    iteration = {"scan_overflow": 150, "while_division": 69}[name]
    assert finding_of(ran).loop_iteration == iteration
    assert f"iteration {iteration} of its loop" in ran.errors


@pytest.mark.thorough
def test_the_same_bits_as_without_us(tmp_path, monkeypatch):
    monkeypatch.setenv("TFDBG_TEST_OPTIMIZED", "1")
    source = program("""
        import flax.linen as nn

        class Block(nn.Module):
            @nn.compact
            def __call__(self, x):
                x = nn.LayerNorm()(x + nn.MultiHeadDotProductAttention(2)(x))
                x = jax.lax.scan(lambda h, row: (jnp.tanh(h + row),) * 2, x[0], x)[1]
                return (jax.checkpoint(nn.gelu)(x) ** 2).mean()

        random, x = np.random.default_rng(0), np.random.default_rng(1).normal(size=(8, 32, 64))
        shapes = jax.eval_shape(lambda: Block().init(jax.random.key(0), x))
        params = jax.tree.map(lambda one: random.normal(0, 0.2, one.shape), shapes)
        gradient = jax.grad(Block().apply)
        descend = jax.jit(lambda params, x: jax.tree.map(lambda p, g: p - 0.1 * g, params, gradient(params, x)))
        for _ in range(3):
            params = descend(params, x)
        print([np.asarray(one).view("u4").sum(dtype="u8").item() for one in jax.tree.leaves(params)])
    """)
    plain, recorded = run(tmp_path / "a", source, recorded=False), run(tmp_path / "b", source)
    assert (recorded.output, recorded.diagnosis.verdict) == (plain.output, "clean")
    assert plain.output.startswith("[")


def test_validation_and_a_long_aftermath_add_no_findings(tmp_path):
    source = program("""
        train, evaluate, total = jax.jit(step), jax.jit(loss_of), 0.0
        for number in range(60):
            params, loss = train(params, bad if number == 7 else good)
            total += loss + jnp.sum(params["dense"]["kernel"])
            if number % 3 == 0:
                float(evaluate(params, good))
    """)
    finding = finding_of(run(tmp_path, source))
    assert (finding.op_type, finding.step, finding.training_step, finding.stage) == ("sqrt", 7, 7, "training")


@pytest.mark.thorough
def test_a_fault_that_repeats_in_validation(tmp_path):
    source = program("""
        train, evaluate = jax.jit(step), jax.jit(loss_of)
        for _ in range(3):
            params, _ = train(params, good)
        losses = [float(evaluate(params, bad)) for _ in range(50)]
    """)
    finding = finding_of(run(tmp_path, source))
    assert (finding.op_type, finding.step, finding.training_step, finding.variables) == ("sqrt", 0, 3, ())


@pytest.mark.thorough
def test_updates_that_are_skipped_without_end(tmp_path):
    source = PROGRAMS["skipped_update"].replace("step != 2", "step < 2").replace("range(6)", "range(20)")
    finding = finding_of(run(tmp_path, source.replace("1e-3), 5)", "1e-3), 100)")))
    assert (finding.op_type, finding.step) == ("sqrt", 2)
    assert "skipped" in finding.consequence


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("count = jax.new_ref(jnp.zeros(()))\njax.jit(lambda c: jax.ref.addupdate(c, (), 1.0))(count)", "mutable"),
        ("jax.config.update('jax_debug_nans', True)\njax.jit(step)(params, good)", "debug_nans"),
    ],
    ids=["mutable arrays", "debug_nans"],
)
@pytest.mark.thorough
def test_what_cannot_be_looked_into_is_said_once(tmp_path, text, reason):
    ran = run(tmp_path, program(text) + "\nprint('went on')")
    assert (ran.status, ran.output, ran.diagnosis.verdict) == (0, "went on\n", "unknown")
    assert ran.errors.count("tfdbg:") == ran.errors.count(reason) == 1


def test_an_unsupported_version(tmp_path):
    source = program("""
        jax.__version__ = "0.4.30"
        tfdbg.record(sys.argv[1])
        print(jax.jit(step)(params, bad)[1])
    """)
    ran = run(tmp_path, source, recorded=False)
    assert (ran.status, ran.output, ran.diagnosis.verdict) == (0, "nan\n", "unknown")
    assert ran.errors.count("tfdbg:") == ran.errors.count("JAX 0.4.30 is not supported") == 1


@pytest.mark.parametrize(
    "text",
    [
        "jax.config.update('jax_enable_x64', True)\nparams = jax.tree.map(np.float64, params)\ntrain = jax.jit(step)",
        "def train(params, x):\n  with jax.disable_jit(): return jax.jit(step)(params, x)",
        "loss_of = jax.jit(loss_of)\ntrain = step",
        "mapped = jax.pmap(step, in_axes=(None, 0), out_axes=(None, 0))\ntrain = lambda p, x: mapped(p, x[None])",
        "train = jax.jit(lambda p, x: jax.lax.scan(step, p, jnp.stack([good, x])))",
    ],
    ids=["x64", "disable_jit", "jit inside grad", "pmap", "steps in a scan"],
)
@pytest.mark.thorough
def test_other_ways_to_run_a_step(tmp_path, text):
    source = program(text) + "\nfor x in (good, good, bad):\n  params, loss = train(params, x)\n"
    finding = finding_of(run(tmp_path, source))
    assert (finding.op_type, finding.training_step, finding.phase, finding.line) == ("sqrt", 2, "forward", 8)


@pytest.mark.parametrize(("steps", "options"), [(1, []), (2, []), (2, ["--guard"])])
@pytest.mark.thorough
def test_a_keras_layer_has_its_line_and_its_batch(tmp_path, steps, options):
    source = """
        import keras, numpy as np

        x = np.ones((48, 2))
        x[28] = 500
        rate = keras.layers.Dense(1, "exponential", kernel_initializer="ones", name="rate")  # here
        model = keras.Sequential([keras.Input((2,)), rate], name="counts")
        model.compile(keras.optimizers.SGD(1e-4), "mae", steps_per_execution=STEPS)
        model.fit(x, x[:, :1], batch_size=8, epochs=2, shuffle=False, verbose=0, validation_data=(x[:8], x[:8, :1]))
    """
    finding = run(tmp_path, source.replace("STEPS", str(steps)), *options).diagnosis.findings[0]
    assert finding.code.endswith("# here")
    assert (finding.model, finding.epoch, finding.batch, finding.iteration) == ("counts", 1, 4, 3)
    assert (finding.op_type, finding.training_step, finding.variables[0]) == ("exp", 3, "counts/rate/kernel")


@pytest.mark.thorough
def test_two_runs_are_compared_and_one_is_packed(tmp_path):
    source = program("""
        train = jax.jit(step)
        for number in range(5):
            params, _ = train(params, good * (SCALE if number >= 3 else 1))
    """)
    runs = [
        run(tmp_path / name, source.replace("SCALE", scale))
        for name, scale in zip("abc", ("1", "1", "-1"), strict=True)
    ]
    first, twin, other = (tfdbg.open_logdir(one.logdir)["."] for one in runs)
    assert tfdbg.compare(first, twin).same
    assert tfdbg.compare(first, other).first.step == 3
    assert main(["pack", str(runs[2].logdir), "--output", str(tmp_path / "run.zip")]) == 0
    assert main(["report", str(runs[2].logdir), "--output", str(tmp_path / "run.html")]) == 0
    assert diagnose(tmp_path / "run.zip").findings[0].variables == ("params/dense/kernel",)
    assert diagnose(tmp_path / "run.zip").findings[0].explanation == runs[2].diagnosis.findings[0].explanation
