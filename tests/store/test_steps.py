"""A dump records no steps, so they are counted."""

import pytest

from ..support.dumps import diagnose

RETRACED = """
import tensorflow as tf

@tf.function
def other(x):
    return x * 2

@tf.function
def step(x):
    return tf.reduce_sum(tf.math.log(x + 0.0))

step(tf.ones(2))
for x in (tf.ones(3), tf.ones(2), tf.zeros(4)):
    other(x)
    step(x)
"""
EAGER_WITH_TWO_TAPES = """
import tensorflow as tf

a, b = tf.Variable(1.0), tf.Variable(1.0)
for step in range(5):
    with tf.GradientTape() as tape:
        loss = tf.add_n([tf.square(a + i) for i in range(3)])
    a.assign_sub(0.01 * tape.gradient(loss, a))
    with tf.GradientTape() as tape:
        loss = tf.add_n([tf.math.log(b * float(step + i != 5)) for i in range(3)])
    b.assign_sub(0.01 * tape.gradient(loss, b))
"""
EAGER_WITH_NO_TAPE = """
import tensorflow as tf

for value in (3.0, 2.0, 1.0, 0.0):
    print(tf.math.log(tf.abs(value)))
"""
SESSION_WITH_EVALUATION = """
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
x = tf.placeholder(tf.float32, ())
w = tf.Variable(tf.random.stateless_uniform((2,), (1, 2), 1.0, 2.0))
prediction = w * x
train = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_sum(tf.log(prediction)))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for value in (1.0, 2.0, 3.0, 0.0, 1.0):
        session.run(prediction, {x: 1.0})
        session.run(prediction, {x: 2.0})
        session.run(train, {x: value})
"""


@pytest.mark.parametrize(
    "program",
    [RETRACED, EAGER_WITH_TWO_TAPES, EAGER_WITH_NO_TAPE, SESSION_WITH_EVALUATION],
    ids=["retraced", "two tapes", "no tape", "session"],
)
def test_the_fault_is_in_the_fourth_step(record, program):
    finding = diagnose(record.program(program)).findings[0]
    assert (finding.op_type, finding.step) == ("Log", 3)
