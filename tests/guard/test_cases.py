"""The guard blames what the recorder blames, and lets harmless programs be."""

import pytest

from ..support.cases import SOURCES, answer_of, check, check_field, mistakes_under, skip_if_it_needs_keras_3
from ..support.dumps import diagnose
from ..support.recorder import printed

HARMFUL = """
attention_mask_full_row constant_column divergence empty_mean fused_adam_half half_cast keras_loss keras_loss_xla
log_zero loop_overflow mask_then_overflow mirrored_replicas nan_argument nan_in_dataset nested_functions norm_gradient
where_gradient worker_thread keras_eager_poisson mirrored_keras_fit
""".split()  # noqa: SIM905
HARMLESS = ["attention_mask", "clip_bound", "healthy_transformer", "loss_scaling", "where_discards"]
HARMLESS += ["eager_mask", "eager_loss_scaling"]
WITHOUT_A_STEP = """
log_zero_eager distance_gradient_eager iterator_inside_function eager_ascent_by_mistake eager_decoy_then_gradient
eager_entropy_decoys nan_input_eager eager_mask_harmful gamma_curve_eager_tape half_sum_under_eager_tape
trust_ratio_eager
""".split()  # noqa: SIM905


@pytest.mark.parametrize("case", HARMFUL)
@pytest.mark.thorough(but=["constant_column", "keras_loss", "log_zero", "mirrored_replicas", "where_gradient"])
def test_the_same_op_line_and_step_as_under_the_recorder(record, case):
    skip_if_it_needs_keras_3(SOURCES[case])
    guarded = diagnose(record.program(SOURCES[case], None, recorder="guard"))
    check(guarded, SOURCES[case], "guard")
    findings = guarded.findings[0], diagnose(record.own(SOURCES[case])).findings[0]
    ours, theirs = ((one.op_type, one.line, one.step, one.phase, one.cause, one.certain) for one in findings)
    assert ours == theirs
    assert findings[0].element is not None
    assert guarded.notes == ()


@pytest.mark.parametrize("case", HARMLESS)
@pytest.mark.thorough(but=["attention_mask", "eager_loss_scaling"])
def test_a_harmless_program_does_not_trip_it(record, case):
    skip_if_it_needs_keras_3(SOURCES[case])
    dump = record.program(SOURCES[case] + "\nprint('the end')", None, recorder="guard")
    assert "the end" in printed(dump)
    diagnosis = diagnose(dump)
    assert (diagnosis.verdict, len(diagnosis.notes)) == ("clean", 1)
    assert diagnosis.notes[0].startswith("The guard checked")
    assert sum(file.stat().st_size for file in dump.iterdir()) < 10_000


@pytest.mark.parametrize("case", WITHOUT_A_STEP)
@pytest.mark.thorough(but=["log_zero_eager", "iterator_inside_function"])
def test_eager_loops_and_steps_that_read_iterators(record, case):
    check(diagnose(record.program(SOURCES[case], None, recorder="guard")), SOURCES[case], "guard")


@pytest.mark.parametrize(("case", "field"), mistakes_under("guard"))
def test_known_mistake(record, case, field):
    check_field(
        diagnose(record.program(SOURCES[case], None, recorder="guard")), answer_of(SOURCES[case], "guard"), field
    )
