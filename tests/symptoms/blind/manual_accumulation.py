"""Gradients are accumulated over four micro-batches, clipped and then applied.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(84)
rng = np.random.default_rng(84)

x = rng.normal(size=(2048, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 3))).argmax(1)
model = keras.Sequential([keras.Input((12,)), layers.Dense(32, activation="relu"), layers.Dense(3)])
opt = keras.optimizers.Adam(1e-2)
sums = [tf.Variable(tf.zeros(v.shape), trainable=False) for v in model.trainable_variables]


@tf.function
def accumulate(xb, yb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, model(xb)))
    for s, g in zip(sums, tape.gradient(loss, model.trainable_variables)):
        s.assign_add(g / 4)
    return loss


@tf.function
def update():
    opt.apply(tf.clip_by_global_norm(sums, 1.0)[0], model.trainable_variables)
    for s in sums:
        s.assign(tf.zeros_like(s))


losses = []
for n in range(480):
    i = rng.integers(0, 2048, 16)
    losses.append(float(accumulate(x[i], y[i])))
    if n % 4 == 3:
        update()

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
