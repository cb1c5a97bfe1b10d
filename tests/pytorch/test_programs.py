import pytest

from .running import BLIND, PROGRAMS, check, run

# Each of the others imports a large library, or repeats one of these.
USUAL = ["sensor_gap", "half_adam", "resume_bad_weight", "sgd_too_fast", "log_refund", "where_log_branch"]
USUAL += ["autocast_area", "scaler_backoff", "missing_assays", "graph_degree", "checkpointed_norm"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(tmp_path, name):
    ran = run(tmp_path, PROGRAMS[name])
    check(ran, PROGRAMS[name])
    assert ran.status == 0
    assert ran.errors.count("has reached a result") == (ran.diagnosis.verdict == "harmful")


@pytest.mark.parametrize("name", BLIND)
@pytest.mark.thorough(but=USUAL)
@pytest.mark.exhaustive(but=USUAL + list(BLIND)[::2])
def test_a_blind_program(tmp_path, name, request):
    if name == "state_space_init":
        reason = "A weight of -Inf that exp absorbs is taken for a mask"
        request.applymarker(pytest.mark.xfail(strict=True, raises=AssertionError, reason=reason))
    check(run(tmp_path, BLIND[name]), BLIND[name])
