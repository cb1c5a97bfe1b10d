"""Each program in tests/cases states its answer: `expect:` in its docstring, and `# origin` on the line to blame.

The answers are model-written, and were checked by running the programs without a recorder.
"""

import re

import pytest

from ..support.dumps import diagnose, line_of
from ..support.recorder import CASES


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


@pytest.mark.parametrize("case", sorted(path.stem for path in CASES.glob("*.py")))
def test_case(record, case, request):
    if case == "eager_entropy_decoys":
        reason = "TensorFlow does not record an eager tf.identity, so the value that it took looks like a result"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    diagnosis = diagnose(record.case(case))
    check(diagnosis, (CASES / f"{case}.py").read_text())
    assert diagnosis.notes == ()


@pytest.mark.parametrize("mode", ["CURT_HEALTH", "CONCISE_HEALTH", "FULL_TENSOR"])
@pytest.mark.parametrize(
    "case",
    [
        "log_zero",
        "log_zero_eager",
        "v1_session",
        "attention_mask",
        "attention_mask_full_row",
        "mask_then_overflow",
        "where_gradient",
        "where_discards",
        "loop_overflow",
        "nested_functions",
        "nan_argument",
        "constant_column",
        "fused_adam_half",
        "loss_scaling",
    ],
)
def test_case_in_other_modes(record, case, mode):
    check(diagnose(record.case(case, mode)), (CASES / f"{case}.py").read_text())
