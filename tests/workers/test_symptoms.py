"""How the symptoms of workers become those of their job. tests/sharing has a real job with one."""

from msgspec.structs import replace

from tensorboard_plugin_tfdbg import Symptom
from tensorboard_plugin_tfdbg.diagnosis.jobs.job_symptoms import merged_symptoms

from ..support.dumps import diagnose
from .test_verdicts import log_on_1

DEAD = Symptom(kind="dead_units", step=9, file="/a/train.py", line=7, explanation="", suggestion="", worker="worker 0")


def test_the_worker_that_had_it_first_tells_it():
    earlier, own = replace(DEAD, step=4, file="C:\\b\\train.py", worker="worker 1"), replace(DEAD, kind="spike")
    assert merged_symptoms([[DEAD, own], [earlier]], ()) == (earlier, own)


def test_what_one_worker_tells_apart_stays_apart():
    own = [DEAD, replace(DEAD, step=20)]
    assert merged_symptoms([own, own], ()) == tuple(own)


def test_what_began_after_the_nan_is_left_out(record):
    findings, before = diagnose(log_on_1(record, "record")).findings, replace(DEAD, kind="spike", step=2)
    assert merged_symptoms([[DEAD, before], []], findings) == (before,)
