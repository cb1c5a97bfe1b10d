"""The guard blames what the recorder blames, and lets harmless programs be."""

import pytest

from ..support.cases import HAS_KERAS_3, SOURCES, check
from ..support.dumps import diagnose
from ..support.recorder import printed
from ..support.sampling import sampled

HARMFUL = """
attention_mask_full_row constant_column divergence empty_mean fused_adam_half half_cast keras_loss keras_loss_xla
log_zero loop_overflow mask_then_overflow mirrored_replicas nan_argument nan_in_dataset nested_functions norm_gradient
where_gradient worker_thread keras_eager_poisson mirrored_keras_fit
""".split()  # noqa: SIM905
HARMLESS = ["attention_mask", "clip_bound", "healthy_transformer", "loss_scaling", "where_discards"]


@pytest.fixture(autouse=True)
def skip_fit_in_keras_2(case):
    if not HAS_KERAS_3 and ".fit(" in SOURCES[case]:
        pytest.skip("The guard refuses the fit of Keras 2")


@pytest.mark.parametrize("case", sampled(HARMFUL, usually=HARMFUL[::2]))
def test_the_same_op_line_and_step_as_under_the_recorder(record, case):
    guarded = diagnose(record.program(SOURCES[case], None, recorder="guard"))
    check(guarded, SOURCES[case])
    findings = guarded.findings[0], diagnose(record.own(SOURCES[case])).findings[0]
    ours, theirs = ((one.op_type, one.line, one.step, one.phase, one.cause, one.certain) for one in findings)
    assert ours == theirs
    assert findings[0].element is not None
    assert guarded.notes == ()


@pytest.mark.parametrize("case", HARMLESS)
def test_a_harmless_program_does_not_trip_it(record, case):
    dump = record.program(SOURCES[case] + "\nprint('the end')", None, recorder="guard")
    assert "the end" in printed(dump)
    assert "tfdbg" not in printed(dump)
    assert not dump.exists()
