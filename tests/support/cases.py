"""Each program in tests/cases states its answer: `expect:` in its docstring, and `# origin` on the line to blame.

The answers are model-written, and were checked by running the programs without a recorder.
"""

import os
import re
from importlib import metadata

import pytest

from .dumps import line_of
from .recorder import CASES

SOURCES = {path.stem: path.read_text() for path in sorted(CASES.glob("*.py"))}
FOR_ANY_RECORDER = [name for name, source in SOURCES.items() if "needs: own recorder" not in source]
_IN_A_HURRY = not os.environ.get("TFDBG_ALL_CASES")
# The two recorders take turns at the cases that both can record. Sessions are quick, and differ most.
_TAKING_TURNS = [name for name in FOR_ANY_RECORDER if _IN_A_HURRY and not name.startswith("v1_")]
_SLOW_TO_COMPILE = ["xla_annealed_gate", "xla_causal_decoder", "xla_residual_cnn", "xla_scale_keeps_probing"]
_LEFT_OUT = _TAKING_TURNS[::2] + _SLOW_TO_COMPILE * _IN_A_HURRY
FOR_OUR_RECORDER = [name for name in SOURCES if name not in _LEFT_OUT]
FOR_TENSORFLOWS_RECORDER = [name for name in FOR_ANY_RECORDER if name not in _TAKING_TURNS[1::2]]
HAS_KERAS_3 = int(metadata.version("keras").split(".")[0]) >= 3


def skip_if_it_needs_keras_3(source):
    if not HAS_KERAS_3 and re.search(r"keras\.ops|keras import .*ops|LossScaleOptimizer|optimizer\.apply\(", source):
        pytest.skip("The program is written for Keras 3")


def check(diagnosis, source):
    kind, *pairs = re.search(r"^expect: (.*)$", source, re.MULTILINE)[1].split()
    if kind == "ok":
        assert diagnosis.verdict in ("clean", "harmless"), diagnosis
        return
    assert diagnosis.verdict == "harmful"
    finding = diagnosis.findings[0]
    for field, allowed in (pair.split("=") for pair in pairs):
        assert str(getattr(finding, "op_type" if field == "op" else field)) in allowed.split("|"), finding
    if "# origin" in source:
        assert finding.file.endswith("train.py")
        assert finding.line == line_of(source, "# origin")
