"""Each kind of symptom is found in a faulty program, and its suggestion cures that."""

import re
from typing import get_args

import pytest

from tensorboard_plugin_tfdbg.diagnosis.results import SymptomKind

from ..support.cases import needs_keras_3
from ..support.dumps import line_of
from .programs import ANNOUNCEMENT, FAULTS, kinds_in, losses_in, run

pytestmark = needs_keras_3
USUAL = ["negative_bias", "square_in_half"]


def test_every_kind_has_a_program():
    assert {fault.kind for fault in FAULTS.values()} == set(get_args(SymptomKind))


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.thorough(but=USUAL)
def test_the_symptom(record, name):
    fault = FAULTS[name]
    diagnosis, output = run(record, fault.source)
    symptom, *others = diagnosis.symptoms
    assert (symptom.kind, symptom.layer, symptom.model) == (fault.kind, fault.layer, "net"), str(diagnosis)
    assert symptom.step in (fault.steps if isinstance(fault.steps, range) else [fault.steps])
    assert symptom.file.endswith("train.py")
    assert symptom.line == line_of(fault.source, "# here")
    assert re.search(fault.evidence, symptom.explanation), symptom.explanation
    assert fault.suggestion in symptom.suggestion
    assert symptom.ref
    assert diagnosis.unchecked_symptoms == ()
    # An overflow has neighbours that only come near the limit. The same change mends them.
    assert [(one.kind, one.suggestion) for one in others] == [("growth", symptom.suggestion)] * len(others)
    assert output.count("\n  Symptom") == len(diagnosis.symptoms), output
    assert (diagnosis.verdict == "harmful") == (name == "root_of_zero_in_half")


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.thorough(but=USUAL)
def test_the_suggestion_cures_it(record, name):
    diagnosis, output = run(record, FAULTS[name].twin)
    assert (kinds_in(diagnosis), diagnosis.unchecked_symptoms) == ([], ()), str(diagnosis)
    assert ANNOUNCEMENT not in output
    assert float(output.rpartition("unexplained:")[2]) < 0.2  # Of the targets' variance.
    assert losses_in(output)[-1] < losses_in(run(record, FAULTS[name].source)[1])[-1] / 2
