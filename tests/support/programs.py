"""Programs that several tests record."""

# Eager ops, a function with a loop, a branch and a nested call, several dtypes, and NaN in each part.
MIXED = """
import tensorflow as tf

w = tf.Variable([1.0, 2.0])

@tf.function
def inner(x):
    return tf.sqrt(x - 2.0), tf.shape(x)

@tf.function
def step(x):
    for _ in tf.range(2):
        x = x * w
    y = tf.math.log(x) if x[0] > 1 else x / 0.0
    root, _ = inner(y)
    return root, tf.cast(y, tf.float16), tf.argmax(y), y > 0

for value in (3.0, 0.5):
    step(tf.constant([value, 0.0]))
tf.unstack(tf.math.log(tf.constant([[0.0, 1.0], [1.0, 1.0], [-1.0, 2.0]], tf.float64)))
tf.reshape(tf.range(128.0), [2] * 7) + 1
"""

MODES = ("NO_TENSOR", "CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE", "FULL_TENSOR")

HEALTHY = """
import tensorflow as tf

w = tf.Variable([1.0, 2.0])

@tf.function
def step(x):
    w.assign_sub(0.1 * tf.math.log(x * w))
    return tf.reduce_sum(w)

for _ in range(8):
    step(tf.constant(2.0))
"""

# The fault is in step 5 of many, so that TensorFlow's default buffer loses it.
EARLY_FAULT = """
import tensorflow as tf

w = tf.Variable([1.0, 2.0])

@tf.function
def step(x):
    scaled = x * tf.abs(w)
    w.assign_sub(0.001 * tf.math.log(scaled))  # origin
    return tf.reduce_sum(w)

for number in range(STEPS):
    step(tf.constant(0.0 if number == 5 else 1.0))
"""
