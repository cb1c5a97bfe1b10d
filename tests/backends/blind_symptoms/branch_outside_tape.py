"""Computes the encoder's features before the gradient tape opens, so only the head is ever trained.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SEED = 19
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
encoder = keras.Sequential([keras.Input((16,)), layers.Dense(32, activation="relu"), layers.Dense(12)])
head = keras.Sequential([keras.Input((12,)), layers.Dense(24, activation="relu"), layers.Dense(4)])
weights = encoder.trainable_variables + head.trainable_variables
opt = keras.optimizers.Adam(3e-3)


@tf.function
def train_step(xb, yb):
    features = encoder(xb, training=True)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, head(features, training=True)))
    opt.apply_gradients(zip(tape.gradient(loss, weights), weights))
    return loss


losses = []
for step in range(200):
    idx = rng.integers(len(x), size=64)
    losses.append(float(train_step(x[idx], y[idx])))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
