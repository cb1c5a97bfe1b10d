"""The guard in a plain loop and around a step function."""

import json
import re
import subprocess

import numpy as np
import pytest

from ..support import forks
from ..support.dumps import diagnose, line_of
from .running import BLIND, HERE, PROGRAMS, check, run
from .test_recorder import DEFERRED, transformer
from .test_symptoms import KINDS, program

# Of each kind of root. The others need a large library, or repeat one of these.
USUAL = ["sensor_gap", "half_adam", "resume_bad_weight", "sgd_too_fast", "where_log_branch", "scaler_backoff"]
MORE = ["log_refund", "autocast_area", "frozen_bn_negative_var", "compiled_infonce", "sign_free_optimizer"]
MORE += ["reinforce_one_step", "sentinel_outlier", "range_observer", "replay_buffer", "missing_assays"]
MODEL = """
import gc, sys, numpy as np, torch
from torch import nn
import tensorboard_plugin_tfdbg as tfdbg

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
optimizer = torch.optim.Adam(model.parameters(), 0.01)
schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)
batches = torch.randn(8, 6, 4)
weights = torch.ones(8, 6, 1)
weights[5, 2] = 0


def step(x, weight):
    loss = (model(x).square() * weight).sqrt().mean()  # origin
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
    return loss


def keep(name):
    np.savez(name, **model.state_dict(), random=torch.get_rng_state(), moment=optimizer.state[model[0].bias]["exp_avg"])
"""
LOOP = """
for number, batch in enumerate(zip(batches, weights)):
    if number in (5, 6):
        keep(f"before-{number}")
    step(*batch)
    print(number, schedule.last_epoch)
"""


def harm(ran):
    assert ran.diagnosis.verdict == "harmful", (ran.diagnosis, ran.errors)
    return ran.diagnosis.findings[0]


@pytest.mark.parametrize("name", [*USUAL, *MORE])
@pytest.mark.thorough(but=USUAL)
def test_a_root_is_proven(tmp_path, name):
    check(ran := run(tmp_path, BLIND[name], "--guard"), BLIND[name], "guard")
    if ran.diagnosis.verdict == "harmful":
        assert (ran.status, harm(ran).root.proven) == (1, True), ran.errors


@pytest.mark.parametrize("name", ["mask_in_place", "compiled"])
@pytest.mark.thorough
def test_a_program(tmp_path, name):
    check(run(tmp_path, PROGRAMS[name], "--guard"), PROGRAMS[name], "guard")


@pytest.mark.thorough
def test_loops_compute_and_replay_the_same_bits(tmp_path):
    sources = "".join((HERE / name).read_text() for name in ("loops.py", "features.py"))
    names = re.findall(r"^def (?!mlp)(\w+)\(\):", sources, re.MULTILINE)
    command = [*forks.command("pytorch"), "python", HERE / "loops.py", tmp_path, *names]
    done = subprocess.run(command, capture_output=True, text=True)
    outcomes = {name: rest for name, *rest in map(json.loads, done.stdout.splitlines())}
    assert (list(outcomes), "tfdbg:" in done.stderr) == (names, False), done.stderr
    changed_at_the_end = ("per_example_gradients", "padded_encoder_in_evaluation")
    for name, (is_same, is_replayed, steps) in outcomes.items():
        assert (name, is_same, is_replayed or name in changed_at_the_end, steps >= 2) == (name, True, True, True)


@pytest.mark.parametrize("wrapping", ["", "step = tfdbg.guard(step, sys.argv[1], snapshot_every=2)"])
def test_the_batch_the_state_and_the_values_are_saved(tmp_path, wrapping):
    ran = run(tmp_path, MODEL + wrapping + LOOP, "--guard", recorded=not wrapping)
    finding = harm(ran)
    assert (finding.op_type, finding.phase, finding.training_step) == ("sqrt", "backward", 5)
    assert (finding.line, finding.element.rows, finding.root.proven) == (line_of(MODEL, "# origin"), (2,), True)
    assert (ran.status, "NonFiniteError" in ran.errors, "tfdbg:" in ran.errors) == (1, True, False), ran.errors
    true, folder = np.load(tmp_path / "before-5.npz"), ran.logdir / "step-5"
    weights, batch, values = (np.load(folder / f"{name}.npz") for name in ("weights", "batch", "values"))
    names = {"random": "random_state/cpu", "moment": "Adam/0.bias/exp_avg"}
    for name in true:
        np.testing.assert_array_equal(weights[names.get(name, name)], true[name], name)
    assert list(batch) == (["x", "weight"] if wrapping else ["input_0", "input_1"])
    assert (batch[list(batch)[1]][2], values["input_0"][2], values["gradient"][2]) == (0, 0, np.inf)


@pytest.mark.parametrize("wrapping", ["", "step = tfdbg.guard(step, sys.argv[1], on_failure='skip')"])
def test_a_skipped_batch_leaves_no_trace(tmp_path, wrapping):
    ran = run(tmp_path, MODEL + wrapping + LOOP, "--guard", "--skip", "1", recorded=not wrapping)
    assert (ran.status, ran.output) == (0, "".join(f"{step} {step + 1}\n" for step in range(8))), ran.errors
    assert (harm(ran).training_step, ran.errors.count("The batch is skipped")) == (5, 1)
    before, after = (np.load(tmp_path / f"before-{step}.npz") for step in (5, 6))
    for name in set(before) - {"random"}:
        np.testing.assert_array_equal(before[name], after[name], name)


@pytest.mark.thorough
def test_a_raised_rate_is_dated(tmp_path):
    settings = {"layers": "nn.Linear(8, 1)", "optimizer": "SGD(model.parameters(), 0.01)"}
    change = "optimizer.param_groups[0]['lr'] = 100 if step >= 12 else 0.01"
    root = harm(run(tmp_path, program(**settings, change=change), "--guard")).root
    assert (root.kind, root.step, root.proven) == ("learning_rate", 12, True)


@pytest.mark.thorough
def test_a_guarded_step_may_be_recorded_too(tmp_path):
    ran = run(tmp_path, f"{MODEL}step = tfdbg.guard(step, 'guarded'){LOOP}")
    for finding in (harm(ran), diagnose(tmp_path / "guarded").findings[0]):
        assert (finding.op_type, finding.training_step, finding.count) == ("sqrt", 5, 1), ran.errors


def test_stopping_ends_the_program(tmp_path):
    ran = run(tmp_path, MODEL + LOOP, "--guard", "--stop")
    assert (ran.status, len(ran.output.splitlines()), harm(ran).training_step) == (1, 5, 5)
    assert "Training is stopped" in ran.errors and "Traceback" not in ran.errors


@pytest.mark.thorough
def test_a_compiled_step_function_is_compiled_once(tmp_path):
    wrapping = """
graphs = []
backend = lambda graph, inputs: graphs.append(graph) or graph.forward
def bare(x, weight):
    optimizer.zero_grad()
    (loss := (model(x).square() * weight).sqrt().mean()).backward()
    optimizer.step()
    return loss
step = tfdbg.guard(torch.compile(bare, backend=backend), sys.argv[1])
for batch in zip(batches, weights):
    step(*batch)
    print(len(graphs))
"""
    ran = run(tmp_path, MODEL + wrapping, recorded=False)
    assert (harm(ran).op_type, harm(ran).training_step, harm(ran).root.proven) == ("sqrt", 5, True)
    assert len(set(ran.output.split()[1:])) == 1 and int(ran.output.split()[0]) > 0


def test_the_host_waits_once_and_no_activation_stays(tmp_path):
    source = """
import weakref
for number in range(5):
    fetches.clear()
    hidden = model[0](batches[number])
    alive = weakref.ref(hidden.untyped_storage())
    optimizer.zero_grad()
    model[1:](hidden).square().mean().backward()
    del hidden
    optimizer.step()
    print(len(fetches), alive() is None)
"""
    ran = run(tmp_path, MODEL + DEFERRED + source, "--guard")
    assert ran.output.splitlines()[1:] == ["1 True"] * 4, ran.errors


@pytest.mark.thorough
def test_the_same_bits_under_autocast(tmp_path):
    source = transformer("fused=True", autocast=True)
    plain, guarded = run(tmp_path / "a", source, recorded=False), run(tmp_path / "b", source, "--guard")
    assert (guarded.output, guarded.errors, guarded.diagnosis.verdict) == (plain.output, "", "clean")


@pytest.mark.parametrize("kind", ["spike", "growth", "loss_scale_collapse"])
@pytest.mark.thorough(but=["growth"])
def test_a_symptom(tmp_path, kind):
    ran = run(tmp_path, program(**KINDS[kind][0]), "--guard")
    assert (ran.status, [one.kind for one in ran.diagnosis.symptoms][:1]) == (0, [kind]), ran.errors


@pytest.mark.parametrize(
    ("loop", "step"),
    [
        (
            """
optimizer = torch.optim.LBFGS(model.eval().parameters(), 0.01, max_iter=3)
for x, weight in zip(batches, weights):
    def closure():
        optimizer.zero_grad()
        (loss := (model(x).square() * weight).sqrt().mean()).backward()  # here
        return loss
    optimizer.step(closure)
""",
            5,
        ),
        (
            """
del optimizer, schedule
gc.collect()
w = torch.randn(4, 1, requires_grad=True)
for x, weight in zip(batches[:6], weights):
    (slope,) = torch.autograd.grad(((x @ w).square() * weight).sqrt().mean(), w)  # here
    with torch.no_grad():
        w -= 0.01 * slope
""",
            5,
        ),
        (
            """
critic = nn.Linear(1, 1)
of_critic = torch.optim.SGD(critic.parameters(), 0.01)
for x, weight in zip(batches, weights):
    fake = model(x)
    of_critic.zero_grad()
    critic(fake.detach()).mean().backward()
    of_critic.step()
    optimizer.zero_grad()
    (critic(fake).square() * weight).sqrt().mean().backward()  # here
    optimizer.step()
""",
            11,
        ),
    ],
    ids=["closure", "by hand", "adversarial"],
)
@pytest.mark.thorough
def test_another_kind_of_loop(tmp_path, loop, step):
    finding = harm(run(tmp_path, MODEL + loop, "--guard"))
    assert (finding.op_type, finding.line, finding.training_step) == ("sqrt", line_of(MODEL + loop, "# here"), step)
    assert finding.root.proven


@pytest.mark.parametrize(
    "giving_up", ["torch.distributions.Normal(spread, 1)", "if (loss := spread.mean()).isnan(): break"]
)
@pytest.mark.thorough(but=["torch.distributions.Normal(spread, 1)"])
def test_a_nan_at_which_the_program_gives_up_is_explained(tmp_path, giving_up):
    source = f"""{MODEL}
for x, weight in zip(batches, weights):
    spread = model(x) * weight / weight  # here
    {giving_up}
    optimizer.zero_grad()
    spread.square().mean().backward()
    optimizer.step()
"""
    finding = harm(ran := run(tmp_path, source, "--guard"))
    assert (finding.op_type, finding.line, finding.training_step) == ("div", line_of(source, "# here"), 5), ran.errors
    assert "Step 5 left NaN" in ran.errors


def test_a_step_that_cannot_be_taped_says_so(tmp_path):
    source = """
for x, weight in zip(batches, weights):
    optimizer.zero_grad()
    torch.vmap(lambda row, share: (model[0](row).square() * share).sqrt())(x, weight).mean().backward()
    optimizer.step()
"""
    ran = run(tmp_path, MODEL + source, "--guard")
    assert (harm(ran).training_step, harm(ran).op_type) == (5, None)
    assert "Wrap the whole step in tfdbg.guard" in " ".join(ran.diagnosis.notes)


def test_a_fault_of_the_guard_leaves_the_program_alone(tmp_path):
    fault = """
from tensorboard_plugin_tfdbg.recorder.pytorch.guard import taper
taper.Taper.note_results = None
"""
    ran = run(tmp_path, MODEL + fault + LOOP, "--guard")
    assert (ran.status, len(ran.output.splitlines()), ran.diagnosis.verdict) == (0, 8, "unknown")
    assert ran.errors.count("after a fault of its own") == 1


def test_a_model_that_was_cast_to_half_is_tried_in_float32(tmp_path):
    root = run(tmp_path, BLIND["progressive_resizing"], "--guard").diagnosis.findings[0].root
    assert (root.kind, root.proven) == ("precision", True)
