"""Each kind of symptom in PyTorch, and the same program with the advice followed."""

import json
import subprocess

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..support import forks
from .running import PROGRAMS, run

TEMPLATE = """
import torch
from torch import nn

torch.manual_seed(0)


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def shifted(layer, bias):
    nn.init.constant_(layer.bias, bias)
    return layer


model = nn.Sequential({layers})
optimizer = torch.optim.{optimizer}
scaler = torch.amp.GradScaler("cpu", init_scale=1024, enabled={scaled})
losses = []
for step in range(100):
    x = torch.randn(32, 8)
    y = x[:, :1] + x[:, 1:2]
    {change}
    with torch.autocast("cpu", torch.float16, enabled={half}):
        prediction = model(x * {spread})
    loss = nn.functional.mse_loss(prediction.float(), y)
    optimizer.zero_grad()
    scaler.scale(loss * {weight}).backward()
    scaler.step(optimizer)
    scaler.update()
    losses.append(loss.item())
print(sum(losses[-10:]) / 10 / losses[0])
"""
USUAL = {"optimizer": "Adam(model.parameters(), 0.02, eps=1e-15)", "change": "", "spread": 1, "weight": 1}
USUAL |= {"layers": "nn.Linear(8, 16), nn.Tanh(), nn.Linear(16, 1)", "scaled": False, "half": False}


def between(middle):
    return f"nn.Linear(8, 16), {middle}, nn.Linear(16, 1)"


def deep(activation):
    return f"*(one for _ in range(8) for one in (nn.Linear(8, 8), nn.{activation}())), nn.Linear(8, 1)"


NORM = "Apply(lambda h: h / (h * h).mean(-1, keepdim=True).sqrt())"
# The fault, its cure, and what the symptom must say.
KINDS = {
    "dead_units": (
        {"layers": "shifted(nn.Linear(8, 16), -10), nn.ReLU(), nn.Linear(16, 1)"},
        {"layers": between("nn.ReLU()")},
        {"layer": "1", "step": 0, "op_type": "relu"},
    ),
    "saturated_units": ({"spread": 1000, "optimizer": "SGD(model.parameters(), 1e-4)"}, {}, {"op_type": "tanh"}),
    "no_gradient": (
        {"layers": between("Apply(lambda h: (h / 100).round())")},
        {"layers": between("Apply(lambda h: h + torch.detach(h.round() - h))")},
        {"op_type": "round", "step": 0},
    ),
    "vanishing_gradient": (
        {"layers": deep("Sigmoid"), "optimizer": "SGD(model.parameters(), 0.01)"},
        {"layers": deep("ReLU")},
        {"layer": "0"},
    ),
    "gradient_underflow": ({"half": True, "weight": 1e-8}, {"half": True, "weight": 1e-5, "scaled": True}, {"step": 0}),
    "spike": ({"change": "y[5] += 1e5 * (step == 70)"}, {}, {"step": 70}),
    "growth": ({"layers": "nn.Linear(8, 1)", "optimizer": "SGD(model.parameters(), 0.95)"}, {}, {"layer": "0"}),
    "silent_overflow": (
        {"layers": between(NORM), "half": True, "spread": 2000},
        {"layers": between(NORM.replace("(h * h)", "h.float().square()")), "half": True, "spread": 2000},
        {"op_type": "mul", "step": 0},
    ),
    "loss_scale_collapse": (
        {"half": True, "scaled": True, "layers": between("Apply(lambda h: h + (h * h * (step % 2)).sqrt())")},
        {"half": True, "scaled": True, "layers": between("Apply(lambda h: h + (h * h * (step % 2) + 1e-4).sqrt())")},
        {"op_type": "sqrt"},
    ),
}


def program(**settings):
    return TEMPLATE.format(**USUAL | settings)


@pytest.mark.parametrize("kind", KINDS)
def test_a_symptom_is_found_and_told_once(tmp_path, kind):
    fault, _, expected = KINDS[kind]
    ran = run(tmp_path, program(**fault))
    first = ran.diagnosis.symptoms[0]
    assert (first.kind, ran.diagnosis.verdict != "harmful") == (kind, True), ran.diagnosis
    assert {name: getattr(first, name) for name in expected} == expected
    assert first.file.endswith("train.py")
    assert "tf." not in first.suggestion and "keras" not in first.suggestion
    assert ran.errors.count("shows a symptom") == len(ran.diagnosis.symptoms)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough(but=["dead_units"])
def test_its_cure_learns_and_has_none(tmp_path, kind):
    ran = run(tmp_path, program(**KINDS[kind][1]))
    assert (ran.diagnosis.symptoms, ran.errors) == ((), "")
    assert float(ran.output) < 0.4


def test_a_detach_is_named_at_its_line(tmp_path):
    source = program(layers="nn.Linear(8, 2), Apply(lambda h: 0.01 * h.detach()), nn.Linear(2, 1)")
    (symptom,) = run(tmp_path, source).diagnosis.symptoms
    assert (symptom.kind, symptom.op_type, "h.detach()" in symptom.code) == ("no_gradient", "detach", True)
    assert "0.weight" in symptom.explanation


def test_a_pack_and_a_report_need_no_framework(tmp_path):
    ran = run(tmp_path, PROGRAMS["log_softmax"])
    for command, name in (("pack", "run.zip"), ("report", "run.html")):
        subprocess.run([*forks.command("pytorch"), "tfdbg", command, "logs", "-o", name], cwd=tmp_path, check=True)
    (packed,) = tfdbg.open_logdir(tmp_path / "run.zip").values()
    assert packed.diagnose().findings[0].explanation == ran.diagnosis.findings[0].explanation
    assert json.dumps("log_of_zero") in (tmp_path / "run.html").read_text()
