"""The cases, as `tfdbg.record` records them."""

import pytest

from ..support.cases import FOR_OUR_RECORDER, SOURCES, check, skip_if_it_needs_keras_3
from ..support.dumps import diagnose
from ..support.recorder import printed


@pytest.mark.parametrize("case", FOR_OUR_RECORDER)
def test_case(record, case):
    skip_if_it_needs_keras_3(SOURCES[case])
    dump = record.own(SOURCES[case])
    diagnosis = diagnose(dump)
    check(diagnosis, SOURCES[case])
    assert diagnosis.notes == ()
    assert all(finding.certain for finding in diagnosis.findings if finding.harmful)
    # The verdict is announced during the run exactly if it holds at the end.
    assert printed(dump).count("tfdbg: NaN or Inf has reached") == (diagnosis.verdict == "harmful")
    assert "The program goes on" not in printed(dump)
