"""A program that dumps to the very folder that `tfdbg run` records to."""

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..support.dumps import line_of

PROGRAM = """
import sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

START
w = tf.Variable(1.0)

@tf.function
def step(x):
    w.assign_sub(tf.math.log(x))  # origin

for number in range(4):
    step(tf.constant(3.0 - number))
"""
STOCK = 'tf.debugging.experimental.enable_dump_debug_info(sys.argv[1], "FULL_HEALTH", -1)'
DROP_IN = 'tfdbg.enable_dump_debug_info(sys.argv[1], "FULL_HEALTH", -1)'
DEFAULTS = "tf.debugging.experimental.enable_dump_debug_info(sys.argv[1])"


@pytest.mark.parametrize(
    ("start", "recorder", "verdicts"),
    [
        (STOCK, "record", ["harmful", "harmful"]),
        (DEFAULTS, "record", ["harmful", "unknown"]),
        (DROP_IN, "record", ["harmful", "harmful"]),
        (f"{STOCK}; tfdbg.record(sys.argv[1])", "stock", ["harmful", "harmful"]),
        (f"{DROP_IN}; tfdbg.record(sys.argv[1])", "stock", ["harmful", "harmful"]),
        (f"{DROP_IN}; {STOCK}", "stock", ["harmful", "harmful"]),
        (STOCK, "guard", ["harmful", "harmful"]),
        (DROP_IN, "guard", ["harmful", "harmful"]),
    ],
)
def test_each_recorder_has_a_run_of_its_own(record, start, recorder, verdicts):
    logdir = tfdbg.open_logdir(record.program(PROGRAM.replace("START", start), None, recorder=recorder))
    diagnoses = [run.diagnose() for run in logdir.values()]
    assert sorted(diagnosis.verdict for diagnosis in diagnoses) == verdicts
    for diagnosis in (one for one in diagnoses if one.verdict == "harmful"):
        found = [(one.op_type, one.line, one.step, one.certain) for one in diagnosis.findings]
        assert (found, diagnosis.notes) == ([("Log", line_of(PROGRAM, "# origin"), 3, True)], ())
