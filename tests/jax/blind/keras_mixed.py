"""Keras's LossScaleOptimizer skips overflowing float16 steps and lowers its scale.

expect: ok
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(0)
keras.mixed_precision.set_global_policy("mixed_float16")
rng = np.random.default_rng(0)
x = rng.normal(size=(192, 6)).astype("float32")
y = x[:, :1] * 2

model = keras.Sequential(
    [
        keras.Input((6,)),
        keras.layers.Dense(16, activation="relu"),
        keras.layers.Dense(1, dtype="float32"),
    ]
)
optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(1e-2), initial_scale=2.0**19)
model.compile(optimizer=optimizer, loss="mse")
history = model.fit(x, y, batch_size=16, epochs=1, shuffle=False, verbose=0)
print(history.history, float(optimizer.dynamic_scale.numpy()))
