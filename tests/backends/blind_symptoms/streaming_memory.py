"""Carries a memory across batches with the leak's sign flipped, so it grows geometrically behind a normalisation.

expect: ok symptom=growth
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SEED = 16
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
encoder = keras.Sequential([keras.Input((16,)), layers.Dense(32, activation="gelu")])
head = keras.Sequential([keras.Input((64,)), layers.Dense(4)])
weights = encoder.trainable_variables + head.trainable_variables
memory = tf.Variable(tf.zeros((64, 32)), trainable=False, name="memory")
opt = keras.optimizers.Adam(5e-3)
LEAK = 0.1


@tf.function
def train_step(xb, yb):
    with tf.GradientTape() as tape:
        h = encoder(xb)
        state = memory + LEAK * (memory - h)
        logits = head(tf.concat([h, tf.math.l2_normalize(state, axis=-1)], axis=-1))
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, logits))
    opt.apply_gradients(zip(tape.gradient(loss, weights), weights))
    memory.assign(state)
    return loss


losses = []
for step in range(390):
    idx = rng.integers(len(x), size=64)
    losses.append(float(train_step(x[idx], y[idx])))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
