"""Programs that several tests of sharing record."""

import numpy as np

# The origin's input is the batch itself. Its numbers are easy to find among bytes.
ROOT_OF_BATCH = """
import numpy as np
import tensorflow as tf

w = tf.Variable(1.0)

@tf.function
def step(x, files):
    loss = tf.reduce_sum(tf.sqrt(x[:, :4]) * w)
    w.assign_sub(1e-6 * loss)
    return loss

for number in range(3):
    x = 7001.25 + np.arange(15, dtype="float32").reshape(3, 5)
    x[0, 0] = -1 if number == 2 else 1
    step(tf.constant(x), tf.constant(["a.png", "b.png", "c.png"]))
"""
IN_BATCH = np.float32(7002.25).tobytes()


def guarded(record):
    return record.program(ROOT_OF_BATCH, None, recorder="guard")
