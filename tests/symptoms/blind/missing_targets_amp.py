"""Missing targets are hidden by tf.where after the subtraction, so most batches have non-finite gradients and are skipped as the scale falls.

expect: ok symptom=loss_scale_collapse
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 3)) / 2).astype("float32")
y[rng.random(y.shape) < 0.02] = np.nan
model = keras.Sequential([keras.Input((12,)), layers.Dense(32, activation="relu"), layers.Dense(3, dtype="float32")])
opt = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(3e-3))


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        err = tf.square(model(xb, training=True) - yb)
        loss = tf.reduce_mean(tf.where(tf.math.is_nan(yb), 0.0, err))
        scaled = opt.scale_loss(loss)
    opt.apply(tape.gradient(scaled, model.trainable_variables), model.trainable_variables)
    return loss


losses = []
for _ in range(140):
    i = rng.integers(0, 2048, 32)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
