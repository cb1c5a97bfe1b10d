"""Each program in tests/cases states its answer: `expect:` in its docstring, and `# origin` on the line to blame.

The answers are model-written, and were checked by running the programs without a recorder.
"""

import re
from importlib import metadata

import pytest

from .dumps import line_of
from .recorder import CASES
from .sampling import sampled

SOURCES = {path.stem: path.read_text() for path in sorted(CASES.glob("*.py"))}
FOR_ANY_RECORDER = [name for name, source in SOURCES.items() if "needs: own recorder" not in source]
# Usually the two recorders take turns at the cases that both can record. Sessions are quick, and differ most.
_TAKING_TURNS = [name for name in FOR_ANY_RECORDER if not name.startswith("v1_")]
_SLOWEST = """
healthy_recurrent keras_loss_xla layer_norm_blank_row long_execution_negative_age ragged_default_rating
xla_annealed_gate xla_causal_decoder xla_exponential_head xla_masked_lstm_tagger xla_residual_cnn
xla_scale_keeps_probing xla_scaled_then_zero_price
""".split()  # noqa: SIM905
_COMPILED = [name for name in SOURCES if name.startswith("xla_") and name not in _SLOWEST]
FOR_OUR_RECORDER = sampled(SOURCES, except_for=_TAKING_TURNS[::2] + _COMPILED[::2] + _SLOWEST)
FOR_TENSORFLOWS_RECORDER = sampled(FOR_ANY_RECORDER, except_for=_TAKING_TURNS[1::2])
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
