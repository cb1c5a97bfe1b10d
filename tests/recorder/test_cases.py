"""The cases, as `tfdbg.record` records them."""

import pytest

from ..support.cases import SOURCES, USUAL, answer_of, check, check_field, mistakes_under, skip_if_it_needs_keras_3
from ..support.dumps import diagnose
from ..support.panes import check_agreement, explore
from ..support.recorder import printed


@pytest.mark.parametrize("case", SOURCES)
@pytest.mark.thorough(but=USUAL)
@pytest.mark.exhaustive(but=[*USUAL, *list(SOURCES)[::2]])
def test_case(record, case):
    skip_if_it_needs_keras_3(SOURCES[case])
    dump = record.own(SOURCES[case])
    explorer = explore(dump)
    diagnosis = explorer.diagnosis
    check(diagnosis, SOURCES[case], "record")
    check_agreement(explorer)
    assert diagnosis.notes == ()
    assert all(finding.certain for finding in diagnosis.findings if finding.harmful)
    # The verdict is announced during the run exactly if it holds at the end.
    assert printed(dump).count("tfdbg: NaN or Inf has reached") == (diagnosis.verdict == "harmful")
    assert "The program goes on" not in printed(dump)


@pytest.mark.parametrize(("case", "field"), mistakes_under("record"))
def test_known_mistake(record, case, field):
    check_field(diagnose(record.own(SOURCES[case])), answer_of(SOURCES[case], "record"), field)


def test_a_call_that_cannot_be_run_again_gets_no_cause_that_was_not_seen(record):
    source = """
        import tensorflow as tf
        from tensorboard_plugin_tfdbg.recorder.tensorflow.function_calls import Call

        def refuse(*_):
            raise tf.errors.InternalError(None, None, "no")

        Call._run_again = refuse
        print(tf.function(lambda x: tf.math.log(2 * tf.sqrt(x)))(tf.constant([-1.0, 1.0])))
        """
    (finding,) = diagnose(record.program(source, None, recorder="few probes")).findings
    assert (finding.cause, finding.certain) == ("origin_not_recorded", False)
    assert "op_regex" not in finding.doubt + finding.suggestion
