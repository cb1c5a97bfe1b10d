"""The cases, as TensorFlow's own recorder dumps them."""

import pytest

from ..support.cases import FOR_TENSORFLOWS_RECORDER, SOURCES, check
from ..support.dumps import diagnose
from ..support.panes import check_agreement, explore
from ..support.sampling import sampled


@pytest.mark.parametrize("case", FOR_TENSORFLOWS_RECORDER)
def test_case(record, case):
    explorer = explore(record.case(case))
    check(explorer.diagnosis, SOURCES[case])
    assert explorer.diagnosis.notes == ()
    check_agreement(explorer)


@pytest.mark.parametrize(
    "mode", sampled(["CURT_HEALTH", "CONCISE_HEALTH", "FULL_TENSOR"], except_for=["CONCISE_HEALTH"])
)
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
    check(diagnose(record.case(case, mode)), SOURCES[case])
