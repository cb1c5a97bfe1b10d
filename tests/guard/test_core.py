"""The guard's core needs no TensorFlow: it guards a NumPy step through its interface."""

import subprocess
import sys

import numpy as np

from ..support.dumps import diagnose

NUMPY_GUARD = """
import contextlib, copy, sys, numpy as np
from tensorboard_plugin_tfdbg import NonFiniteError
from tensorboard_plugin_tfdbg.dialects.registry import DEFAULT
from tensorboard_plugin_tfdbg.formats.health import NAN
from tensorboard_plugin_tfdbg.recorder.core.dump import Dump
from tensorboard_plugin_tfdbg.recorder.guard.interface import Adapter, CheckResult, State, Step, bad_values_in
from tensorboard_plugin_tfdbg.recorder.guard.step_guard import Settings, StepGuard

variables = {1: np.array([1.0, 2.0])}

class Arrays(State):
    def read(self, keys=None):
        return copy.deepcopy(variables)

    def assign(self, values):
        variables.update(copy.deepcopy(values))

class NumPyDump(Dump):
    dialect = DEFAULT

class NumPy(Adapter):
    framework, state, open_dump = "NumPy", Arrays(room=10_000), NumPyDump
    heard_only_by, copy_batch = staticmethod(lambda *audience: contextlib.nullcontext()), staticmethod(copy.deepcopy)

    def check(self, results=None):
        return CheckResult(bad_values_in("variable", {key: NAN for key in variables if np.isnan(variables[key]).any()}))

    def describe_variables(self):
        return {1: "w"}, None
"""
TRAINING = """
taken, x = [], np.empty(2)

def step(batch):
    taken.append(batch["number"])
    variables[1] += np.sqrt(batch["x"])

guard = StepGuard(NumPy(), sys.argv[1], Settings("skip", max_skips=1, snapshot_every=2))
try:
    for number in range(10):
        x[:] = 1, (-4 if number in (5, 8) else 4)
        guard.run(Step(number, {"number": number, "x": x}, step))
        if number == 5:
            assert variables[1].tolist() == [6, 12], "The state is put back."
            assert taken == [0, 1, 2, 3, 4, 5, 2, 3, 4, 5], "The steps are replayed from the older snapshot."
except NonFiniteError as error:
    print(error.step, variables[1].tolist(), "tensorflow" in sys.modules)
"""


def test_a_numpy_step_is_replayed_skipped_and_saved(tmp_path):
    done = subprocess.run([sys.executable, "-c", NUMPY_GUARD + TRAINING, tmp_path], capture_output=True, text=True)
    assert done.stdout == "8 [9.0, nan] False\n", done.stderr
    for name, weights in (("step-5", [6, 12]), ("step-8", [8, 16])):
        assert np.load(tmp_path / name / "batch.npz")["x"].tolist() == [1, -4]
        assert np.load(tmp_path / name / "weights.npz")["w"].tolist() == weights
    diagnosis = diagnose(tmp_path)
    assert [(finding.step, finding.variables) for finding in diagnosis.findings] == [(5, ("w",)), (8, ("w",))]
    assert "Step 5 was replayed, and no op of NumPy's made it." in diagnosis.notes
