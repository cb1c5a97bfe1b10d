"""Batch norm starts with a small gamma and a beta of -1, so the ReLU after it is 0 for every input.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(15)
rng = np.random.default_rng(15)

x = rng.normal(size=(1024, 20, 3)).astype("float32")
y = (x[..., 0].mean(1) > 0).astype("int64")
model = keras.Sequential(
    [
        keras.Input((20, 3)),
        layers.Conv1D(24, 3),
        layers.BatchNormalization(
            gamma_initializer=keras.initializers.Constant(0.1), beta_initializer=keras.initializers.Constant(-1.0)
        ),
        layers.ReLU(),
        layers.GlobalAveragePooling1D(),
        layers.Dense(2),
    ]
)
opt = keras.optimizers.Adam(3e-3)


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, model(xb, training=True)))
    opt.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss


losses = []
for _ in range(200):
    i = rng.integers(0, 1024, 32)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
