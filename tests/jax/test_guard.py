"""`tfdbg.guard` and `GuardCallback`, on JAX."""

import numpy as np
import pytest

from .running import run
from .test_recorder import program

KERAS = """
    import sys, keras, numpy as np, tensorboard_plugin_tfdbg as tfdbg

    x = np.random.default_rng(0).normal(size=(40, 3))
    x[19, 1] = np.nan
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    callback = tfdbg.GuardCallback(sys.argv[1], on_failure={!r})
    try:
        model.fit(x, x[:, :1], batch_size=8, shuffle=False, verbose=0, callbacks=[callback])
    except tfdbg.NonFiniteError as error:
        print("raised", error.step)
    print(int(model.optimizer.iterations), np.isfinite(model.get_weights()[0]).all())
"""


@pytest.mark.parametrize("step", ["jax.jit(step, donate_argnums=0)", "step"], ids=["jitted", "eager"])
def test_a_skipped_step_leaves_the_state_of_a_run_without_it(tmp_path, step):
    source = program(f"""
        def train(function, batches):
            state = jax.tree.map(jnp.copy, params)
            for x in batches:
                state, _ = function(state, x)
            return np.asarray(state["dense"]["kernel"])

        guarded = tfdbg.guard({step}, sys.argv[1], on_failure="skip", trial_seconds=0)
        assert (train(guarded, [good, 2 * good, bad, good]) == train({step}, [good, 2 * good, good])).all()
    """)
    ran = run(tmp_path, source, recorded=False)
    assert ran.status == 0, ran.errors
    finding = ran.diagnosis.findings[0]
    assert (finding.op_type, finding.step, finding.certain) == ("sqrt", 2, True)
    assert np.load(ran.logdir / "step-2/batch.npz")["x"][1, 0] == -1
    assert 0.99 < np.load(ran.logdir / "step-2/weights.npz")["params/dense/kernel"][0, 0] < 1


def test_the_values_at_the_origin_and_their_row(tmp_path):
    source = program("""
        guarded = tfdbg.guard(jax.jit(step), sys.argv[1], on_failure="stop", trial_seconds=0)
        assert "sqrt" in guarded.lower(params, good).as_text()
        for x in (good, bad, good):
            params, _ = guarded(params, x)
            print(guarded.stopped)
    """)
    ran = run(tmp_path, source, recorded=False)
    assert ran.output.split() == ["False", "True", "True"]
    element = ran.diagnosis.findings[0].element
    assert (element.index, element.rows, element.value) == ((1, 0), (1,), "NaN")
    assert np.load(ran.logdir / "step-1/values.npz")["input_0"][1, 0] < 0


@pytest.mark.parametrize(
    ("on_failure", "output"), [("raise", "raised 2\n3 False\n"), ("stop", "3 False\n"), ("skip", "4 True\n")]
)
@pytest.mark.thorough(but=["skip"])
def test_the_keras_callback(tmp_path, on_failure, output):
    ran = run(tmp_path, KERAS.format(on_failure), recorded=False)
    assert ran.output == output, ran.errors
    finding = ran.diagnosis.findings[0]
    assert (finding.phase, finding.batch, finding.iteration, finding.root.proven) == ("input", 3, 2, True)
    assert "feature 1 of row 3 of x" in finding.root.explanation
    assert (ran.logdir / "step-2/model.weights.h5").exists()


@pytest.mark.thorough
def test_validation_is_guarded_too_and_an_early_gradient_leaves_no_run(tmp_path):
    source = program("""
        jax.grad(loss_of)(params, good)
        train, evaluate = jax.jit(step, donate_argnums=0), jax.jit(loss_of)
        for x in (good, good, bad):
            params, _ = train(params, good)
            evaluate(params, x)
    """)
    ran = run(tmp_path, source, "--guard")
    finding = ran.diagnosis.findings[0]
    assert (ran.status, finding.op_type, finding.training_step, finding.variables) == (1, "sqrt", 3, ())


def test_a_program_with_no_step_is_not_called_clean(tmp_path):
    ran = run(tmp_path, program("jax.jit(loss_of)(params, bad)"), "--guard")
    assert (ran.status, ran.diagnosis.verdict, ran.errors.count("Nothing has been guarded")) == (0, "unknown", 1)


def test_the_host_does_not_wait_for_a_guarded_step(tmp_path):
    source = program("""
        import os

        @jax.jit
        def train(params, x, is_endless):
            goes_on = lambda x: is_endless & (x[0, 0] < 9)
            busy = jax.lax.while_loop(goes_on, lambda x: jnp.sin(x @ x), jnp.ones((256, 256)))
            return step(params, x + busy[0, 0])

        for is_endless in (False, False, True):
            params, loss = train(params, good, is_endless)
        print(loss.is_ready(), flush=True)
        os._exit(0)
    """)
    assert run(tmp_path, source, "--guard").output == "False\n"


@pytest.mark.parametrize(
    ("failing", "options"), [(3, []), (5, []), (5, ["--stop"]), (3, ["--stop"]), (99, []), (100, [])], ids=str
)
@pytest.mark.thorough(but=[3])
def test_a_step_that_is_checked_late_is_replayed_from_its_own_state(tmp_path, failing, options):
    """Its state has been donated by then. Step 5 is the last, and step 100 begins with a snapshot."""
    source = program(f"""
        train = jax.jit(step, donate_argnums=0)
        for number in range(6 if {failing} < 6 else 102):
            print(number, float(params["dense"]["kernel"][0, 0]))
            params, _ = train(params, bad if number == {failing} else good)
    """)
    ran = run(tmp_path, source, "--guard", *options)
    (finding,) = ran.diagnosis.findings
    assert (ran.status, finding.training_step, finding.op_type, finding.root.proven) == (1, failing, "sqrt", True)
    (weights,) = np.load(ran.logdir / f"step-{failing}" / "weights.npz").values()
    lines = ran.output.splitlines()
    assert (lines[failing], len(lines) <= failing + 2) == (f"{failing} {float(weights[0, 0])}", True)
