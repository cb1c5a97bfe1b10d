import pytest

from .running import BLIND, PROGRAMS, check, run

USUAL = ["log_softmax", "scan_gradient", "eager_norm", "keras_backend", "shard_map_log", "skipped_update"]
PROVEN = ["log_softmax", "half_precision_sum", "linen_bad_checkpoint", "nnx_learning_rate", "where_gradient"]
UPDATED_APART = ["eager_norm", "eager_outlier", "eager_preparation", "split_learning_rate"]


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.thorough(but=USUAL)
def test_a_recorded_program(tmp_path, name):
    ran = run(tmp_path, PROGRAMS[name])
    check(ran, PROGRAMS[name])
    assert ran.status == 0
    assert ran.errors.count("has reached a result") == sum(one.harmful for one in ran.diagnosis.findings) < 2


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name != "forward_mode"])
@pytest.mark.exhaustive(but=[*PROVEN, *UPDATED_APART, "keras_backend", "sharded_outlier"])
@pytest.mark.thorough(but=["log_softmax"])
def test_a_guarded_program(tmp_path, name):
    ran = run(tmp_path, PROGRAMS[name], "--guard")
    check(ran, PROGRAMS[name], "guard")
    assert ran.status == (ran.diagnosis.verdict == "harmful")
    assert ("recorded instead of guarded" in ran.errors) == (name in UPDATED_APART)
    if "root=" in PROGRAMS[name]:
        assert ran.diagnosis.findings[0].root.proven == (name not in UPDATED_APART)


def test_a_program_that_updates_nothing_is_told_that_it_was_not_guarded(tmp_path):
    ran = run(tmp_path, PROGRAMS["forward_mode"], "--guard")
    assert (ran.status, ran.diagnosis.verdict, "Nothing has been guarded" in ran.errors) == (0, "unknown", True)


@pytest.mark.parametrize(
    ("name", "is_one_function"), [("log_softmax", True), ("split_learning_rate", False), ("eager_norm", False)]
)
def test_the_way_to_trials_suits_the_program(tmp_path, name, is_one_function):
    proof = run(tmp_path, PROGRAMS[name]).diagnosis.findings[0].proof
    assert proof.endswith("run with tfdbg run --guard.")
    assert ("put the gradient and the update in one jitted function" in proof) != is_one_function


def test_a_value_outside_the_support_is_no_mask(tmp_path):
    finding = run(tmp_path, BLIND["beta_rates"], "--guard").diagnosis.findings[0]
    assert (finding.cause, finding.root.kind, finding.root.proven) == ("out_of_domain", "data", True)
    assert "the distribution from train.py:21 gives 1 of 20 values a probability of 0" in finding.root.explanation


def test_a_blank_row_is_named(tmp_path):
    root = run(tmp_path, BLIND["minmax"], "--guard").diagnosis.findings[0].root
    assert (root.explanation, root.proven) == ("In step 2, row 5 of batch holds nothing but 255.", True)


# Their answers differ from the diagnosis, whose rules are the same for every framework.
OTHER_ANSWERS = {
    **dict.fromkeys(("resume", "log_scale_init"), "A state that is bad from the start has the phase input"),
    **dict.fromkeys(("poly_decay", "dose_response"), "The line is that of the op that made the value"),
    "beta_rates": "The line is that of the sum that takes a library's -Inf",
    "bfloat16_confident_sigmoid": "The log itself is in float32, so the root is the formula",
}


def blind(name):
    reason = OTHER_ANSWERS.get(name)
    return pytest.param(
        name, marks=[pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)] if reason else []
    )


@pytest.mark.parametrize("name", list(map(blind, BLIND)))
@pytest.mark.exhaustive(but=["eager_multitask_missing_assays"])
def test_a_blind_program(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TFDBG_TEST_OPTIMIZED", "1")
    check(run(tmp_path, BLIND[name]), BLIND[name])
