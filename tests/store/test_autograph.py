"""TensorFlow leaves the frames of a nested replica function in AutoGraph's generated file."""

import pytest

from ..sharing.comparing import as_shown, share
from ..support.dumps import diagnose, line_of, read

NESTED = '''
import tensorflow as tf

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
START

class Other:
    def step(self, x):
        x = tf.math.log(x)

@tf.function
def step(x):
    """It's (not closed."""
    def on_replica(x):
# A remark with a ( and a ' in it.
        x = tf.exp(x)  # first Exp
        x += tf.tanh(x * len("a # ("))  # Tanh
        x = tf.exp(x)  # second Exp
        if tf.reduce_sum(x) > 0:
            x = tf.maximum(  # Maximum
                x, 1e-7
            )
        x = tf.sin(*[x]) if x is not None else x  # Sin
        return tf.math.log(x * 0.)  # Log

    total = strategy.reduce("SUM", strategy.run(on_replica, (x,)), None)
    return total, strategy.run(lambda: tf.cos(x))  # Cos

step(tf.constant([-1.0]))
'''


@pytest.mark.parametrize(
    "start",
    [
        "import sys; tf.debugging.experimental.enable_dump_debug_info(sys.argv[1], 'FULL_HEALTH', -1)",
        "import sys, tensorboard_plugin_tfdbg as tfdbg; tfdbg.record(sys.argv[1])",
    ],
    ids=["stock", "record"],
)
def test_each_op_has_the_users_line(record, tmp_path, start):
    dump = record.program(NESTED.replace("START", start), None)
    recording = read(dump)
    marks = ["first Exp", "Tanh", "second Exp", "Maximum", "Sin", "Log", "Cos"]
    expected = {(mark.split()[-1], line_of(NESTED, f"# {mark}")) for mark in marks}
    ops = [op for op in recording.graphs.ops if op.type in dict(expected)]
    assert {(op.type, recording.stacks[op.stack].user_frame.line) for op in ops} == expected
    finding = diagnose(dump).findings[0]
    assert (finding.line, finding.code) == (line_of(NESTED, "# Log"), "return tf.math.log(x * 0.)  # Log")
    assert as_shown(share("pack", dump, tmp_path / "run.zip")) == as_shown(dump)
