"""The programs that the page's views are tested on."""

from pathlib import Path

MASK_THEN_LOG = (Path(__file__).parents[1] / "browser" / "program.py").read_text(encoding="utf-8")

# Calm for 200 steps. Then the gain grows, and with it the head, but not the encoder.
SLOW_DIVERGENCE = """
import tensorflow as tf

kernel = tf.Variable([[1.0, 0.5], [0.5, 1.0]], name="kernel")
gain = tf.Variable(1.0, name="gain")

@tf.function
def train_step(rate):
    with tf.name_scope("encoder"):
        hidden = tf.tanh(tf.ones((4, 2)) @ kernel)
    with tf.name_scope("head"):
        loss = tf.reduce_mean(tf.square(hidden * gain))
    gain.assign(gain * rate)
    return loss

for step in range(500):
    train_step(tf.constant(1.0 if step < 200 else 1.2))
"""

LOG_OF_SMALL_AND_ZERO = """
import tensorflow as tf

step = tf.function(lambda x: tf.reduce_sum(tf.math.log(x)))
for least in (1e-20, 0.0):
    step(tf.constant([least, 1e-20, 0.5]))
"""

TENSORS = """
import numpy as np
import tensorflow as tf

values = np.random.default_rng(0).uniform(0.1, 5, (2, 300, 3, 200)).astype("float32")
values[0, 5, 1, 199], values[1, 299, 2, 7] = 0, -1
tf.cast(tf.constant([1.5, 1e300], tf.float64), tf.bfloat16)
tf.complex(1.0, np.nan)
tf.strings.join([tf.constant(["<b>", b"\\xff"]), tf.constant(["é", ""])])
tf.less([1, 3], 2)
tf.range(0)
tf.math.log(values)
"""
