"""A factorisation trains well under XLA until an uncapped warm-up makes it diverge. The step depends on rounding.

expect: harmful op=Square phase=forward step=84|85|86 training_step=84|85|86 cause=divergence root=learning_rate
needs: own recorder
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(0)
rng = np.random.default_rng(0)
ratings = (rng.normal(size=(20, 3)) @ rng.normal(size=(3, 15))).astype("float32")
users = tf.Variable(tf.random.normal((20, 3), stddev=0.3))
items = tf.Variable(tf.random.normal((15, 3), stddev=0.3))


@tf.function(jit_compile=True)
def train_step(rate):
    with tf.GradientTape() as tape:
        error = tf.matmul(users, items, transpose_b=True) - ratings
        loss = tf.reduce_sum(tf.square(error))  # origin
    for variable, gradient in zip((users, items), tape.gradient(loss, (users, items))):
        variable.assign_sub(rate * gradient)
    return loss


for step in range(200):
    train_step(tf.constant(0.0005 * (step + 1)))
