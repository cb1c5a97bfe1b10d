"""The cases, as TensorFlow's own recorder dumps them."""

import pytest

from ..support.cases import (
    FIELDS,
    FOR_TENSORFLOWS_RECORDER,
    SOURCES,
    USUAL,
    answer_of,
    check,
    check_field,
    mistakes_under,
)
from ..support.dumps import diagnose
from ..support.panes import check_agreement, explore


@pytest.mark.parametrize("case", FOR_TENSORFLOWS_RECORDER)
@pytest.mark.thorough(but=USUAL)
@pytest.mark.exhaustive(but=[*USUAL, *list(FOR_TENSORFLOWS_RECORDER)[1::2]])
def test_case(record, case):
    explorer = explore(record.case(case))
    check(explorer.diagnosis, SOURCES[case], "stock")
    assert explorer.diagnosis.notes == ()
    check_agreement(explorer)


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
@pytest.mark.thorough(but=["log_zero", "where_discards"])
def test_case_in_other_modes(record, case, mode):
    check(diagnose(record.case(case, mode)), SOURCES[case], "stock", mode)


@pytest.mark.parametrize(("case", "field"), mistakes_under("stock"))
def test_known_mistake(record, case, field):
    check_field(diagnose(record.case(case)), answer_of(SOURCES[case], "stock"), field)


def test_every_program_states_its_whole_answer():
    for name, source in SOURCES.items():
        for recorder in ("record", "stock", "guard"):
            answer = answer_of(source, recorder)
            assert answer["verdict"] in ("clean", "harmless", "harmful"), name
            assert set(answer) == {"verdict", *(FIELDS if answer["verdict"] == "harmful" else ["stage"])}, name
