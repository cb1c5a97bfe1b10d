"""A mixed-precision loop probes for a larger loss scale every 40 steps and now and then skips one update.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(45)
rng = np.random.default_rng(45)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 2)) + 0.5 * rng.normal(size=(2048, 2))).astype("float32")
model = keras.Sequential([keras.Input((12,)), layers.Dense(32, activation="relu"), layers.Dense(2)])
opt = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(1e-2), dynamic_growth_steps=40)


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.cast(model(xb), tf.float32) - yb))
        scaled = opt.scale_loss(loss)
    opt.apply(tape.gradient(scaled, model.trainable_variables), model.trainable_variables)
    return loss


losses = []
for _ in range(500):
    i = rng.integers(0, 2048, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
