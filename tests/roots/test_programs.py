"""Whole programs, most of them after public reports. Each docstring states the answer, and `# edit` the root's line.

The programs and their answers are model-written.
"""

import re
from pathlib import Path

import pytest

from ..support.cases import needs_keras_3
from ..support.dumps import diagnose, line_of

pytestmark = needs_keras_3

SOURCES = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "programs").glob("*.py"))}
# These were written without sight of the code. Many fail only after hundreds of steps, as the processor rounds.
BLIND = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "blind").glob("*.py"))}
STEADY = ["imported_batchnorm_order", "labels_start_at_one", "resumed_bad_checkpoint", "swapped_box_corners"]
NOT_REPLAYED = ["angular_loss_acos", "sac_log_of_scaled_action", "vae_relu_sigma"]  # By rounding, or by tf.random.
USUAL = ["adam_in_half", "outlier_target", "rate_steps_up", "scale_from_a_linear_head", "spoiled_checkpoint"]


def finding_of(record, source, recorder):
    return diagnose(record.program(source, None, recorder=recorder)).findings[0]


@pytest.mark.parametrize("recorder", ["record", "guard"])
@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.thorough(but=USUAL)
def test_the_root(record, name, recorder):
    check_root(record, SOURCES[name], recorder)


@pytest.mark.parametrize(
    ("name", "recorder"),
    [(name, one) for name in BLIND for one in ("record", "guard") if one == "record" or name not in NOT_REPLAYED],
)
@pytest.mark.thorough
@pytest.mark.exhaustive(but=STEADY)
def test_the_root_of_a_blind_program(record, name, recorder):
    check_root(record, BLIND[name], recorder)


def check_root(record, source, recorder):
    finding = finding_of(record, source, recorder)
    root = finding.root
    for field, allowed in re.findall(r"(\w+)=(\S+)", re.search(r"^expect: (.*)$", source, re.MULTILINE)[1]):
        found = {"root": root.kind, "root_step": root.step}.get(field, getattr(finding, field, None))
        assert str(found) in allowed.split("|"), (field, str(finding))
    assert root.file.endswith("train.py")
    assert root.line == line_of(source, "# edit") if "# edit" in source else root.code in source
    assert root.proven == (recorder == "guard"), str(finding)
    assert finding.proof.startswith("Proven: " if root.proven else "This is inferred")
    assert [trial.kind for trial in finding.trials if trial.cured][:1] == [root.kind] * root.proven


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("label_out_of_range", "In step 4, row 6 of y has the label 2, and the model has 2 classes."),
        ("outlier_target", "In step 4, row 6 of y holds 1e+09, and the other rows are within ±"),
        ("sentinel_in_half", "In step 4, feature 2 of row 6 of x holds -999999,"),
        ("raw_timestamp_feature", "Feature 2 of x is about 1.56e+09, and the others are within ±"),
        ("unscaled_prices", "The data is not scaled: x reaches 3.9"),
        ("rate_steps_up", "The learning rate was raised from 0.005 to 0.3 in step 121."),
        ("empty_last_batch", "The batch of step 3 has no rows."),
        ("validation_only", "In validation batch 1, feature 2 of every row of x holds NaN."),
        ("multiscale_ssim", "That op lies inside ssim_multiscale."),
        ("spoiled_checkpoint", "The variable sequential/dense_1/kernel held NaN"),
    ],
)
@pytest.mark.parametrize("recorder", ["record", "guard"])
@pytest.mark.thorough(but=USUAL)
def test_the_evidence(record, name, evidence, recorder):
    assert evidence in finding_of(record, SOURCES[name], recorder).root.explanation


@pytest.mark.parametrize("name", ["outlier_target", "rate_steps_up", "rate_too_high", "unscaled_prices", "relu_lstm"])
@pytest.mark.thorough(but=USUAL)
def test_one_divergence_is_one_finding_and_no_running_sum_begins_it(record, name):
    (finding,) = diagnose(record.own(SOURCES[name])).findings
    assert "grew" in finding.explanation
    assert "loss/" not in finding.explanation
    assert finding.growth is None or finding.growth.training_step >= finding.root.step - 1
