"""A square-root feature normalisation switched on at step 60 has an infinite slope at ReLU zeros, and from then on the scaler skips every update.

expect: ok symptom=loss_scale_collapse
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(72)
rng = np.random.default_rng(72)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 24)).astype("float32")
y = (x @ rng.normal(size=(24, 6))).argmax(1)
body = keras.Sequential([keras.Input((24,)), layers.Dense(48, activation="relu")])
head = keras.Sequential([keras.Input((48,)), layers.Dense(6, dtype="float32")])
params = body.trainable_variables + head.trainable_variables
opt = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(2e-3))


@tf.function
def step(xb, yb, power_norm):
    with tf.GradientTape() as tape:
        f = tf.cast(body(xb), tf.float32)
        if power_norm:
            f = tf.sqrt(f * tf.reduce_max(f, 1, keepdims=True))
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, head(f)))
        scaled = opt.scale_loss(loss)
    opt.apply(tape.gradient(scaled, params), params)
    return loss


losses = []
for n in range(180):
    i = rng.integers(0, 2048, 64)
    losses.append(float(step(x[i], y[i], n >= 60)))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
