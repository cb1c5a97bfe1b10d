"""A piecewise schedule has 1e0 where 1e-3 was meant for a few steps, and the converged loss leaps.

expect: ok symptom=spike
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(53)
rng = np.random.default_rng(53)

x = rng.normal(size=(2048, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 2)) / 3 + 0.05 * rng.normal(size=(2048, 2))).astype("float32")
model = keras.Sequential([keras.Input((12,)), layers.Dense(48, activation="leaky_relu"), layers.Dense(2)])
opt = keras.optimizers.Adam(keras.optimizers.schedules.PiecewiseConstantDecay([200, 205], [1e-2, 1e0, 1e-3]))


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(xb) - yb))
    opt.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss


losses = []
for _ in range(320):
    i = rng.integers(0, 2048, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
