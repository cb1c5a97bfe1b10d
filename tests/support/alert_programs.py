"""Programs in which harmless and harmful alerts, or several counts of steps, can be taken for one another."""

MASK_AND_LATE_FAULT = """
import numpy as np
import tensorflow as tf

rng = np.random.default_rng(0)
wq = tf.Variable(rng.normal(0, 0.1, (8, 8)).astype("float32"), name="wq")
keep = tf.constant(np.tri(4, dtype=bool))

@tf.function
def train_step(x, weight):
    with tf.GradientTape() as tape:
        masked = tf.where(keep, tf.matmul(x @ wq, x, transpose_b=True), float("-inf"))
        error = tf.square(tf.nn.softmax(masked / 2.0) @ x) * weight
        loss = tf.reduce_sum(error) / tf.reduce_sum(weight)
    wq.assign_sub(0.01 * tape.gradient(loss, wq))
    return loss

for step in range(200):
    train_step(tf.constant(rng.normal(size=(4, 8)), tf.float32), tf.fill((4, 1), float(step != 150)))
"""

# The mask has never been seen without the fault, and it has a branch that its finding's path does not take.
MASK_AND_FIRST_STEP_FAULT = """
import tensorflow as tf

@tf.function
def step(x):
    masked = tf.where(x > 0, x, float("-inf"))
    weights = tf.nn.softmax(masked) + tf.exp(tf.multiply(tf.multiply(masked, 2.0, "doubled"), 2.0, "again"))
    return tf.math.log(tf.reduce_min(weights))

step(tf.constant([1.0, -1.0]))
"""

# The NaN that `where` discards in every step is of the same kind as the one that later spoils the weights.
DISCARDED_THEN_REAL_NAN = """
import tensorflow as tf

w = tf.Variable([1.0, -1.0])

@tf.function
def step(scale):
    roots = tf.multiply(tf.sqrt(w), 2.0, "doubled")
    w.assign(w * tf.truediv(scale, scale, "ratio"))
    return tf.where(tf.constant([True, False]), roots, 0.0)

for scale in (1.0, 1.0, 0.0, 1.0, 1.0):
    step(tf.constant(scale))
"""

TWO_FAULTS = """
import tensorflow as tf

@tf.function
def step(x):
    return -tf.abs(tf.math.log(x)), tf.square(tf.sqrt(x - 1)) * 3

step(tf.constant(0.0))
"""

# Fifteen steps, with a validation after every fifth. The third one fails, and then an eager op makes use of it.
LATE_VALIDATION = """
import tensorflow as tf

w = tf.Variable(1.0)

@tf.function
def train_step(x):
    with tf.GradientTape() as tape:
        loss = tf.square(w * x)
    w.assign_sub(0.01 * tape.gradient(loss, w))

@tf.function
def validate(x):
    return tf.math.log(w * x)

for step in range(1, 18):
    train_step(tf.constant(1.0))
    if step % 5 == 0:
        tf.negative(validate(tf.constant(14.0 - step)))
"""
