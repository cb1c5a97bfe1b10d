"""A helper is called from two lines under XLA: the first always drops its NaN, the second does not.

expect: harmful op=RealDiv phase=forward step=21 training_step=21 cause=zero_over_zero root=data
needs: own recorder
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(0)
rng = np.random.default_rng(0)
w = tf.Variable(tf.random.normal((4, 4)))


@tf.function
def unit(vectors):
    length = tf.norm(vectors, axis=-1, keepdims=True)
    return vectors / length  # origin


@tf.function(jit_compile=True)
def train_step(history, present, query):
    directions = tf.where(present[..., None], unit(history), 0.0)
    target = unit(query)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.reduce_sum(directions, 1) @ w - target))
    w.assign_sub(0.05 * tape.gradient(loss, w))
    return loss


queries = rng.normal(size=(26, 6, 4)).astype("float32")
queries[21, 0] = 0.0
for query in queries:
    present = np.arange(5) < rng.integers(1, 5, (6, 1))
    history = (rng.normal(size=(6, 5, 4)) * present[..., None]).astype("float32")
    train_step(history, present, query)
