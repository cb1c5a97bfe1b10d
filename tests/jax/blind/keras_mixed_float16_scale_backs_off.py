"""The first float16 gradients overflow, and the loss scale optimizer skips them and lowers its scale.

expect: ok
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(25)
keras.mixed_precision.set_global_policy("mixed_float16")
model = keras.Sequential([keras.Input((8,)), layers.Dense(16, activation="relu"), layers.Dense(1)])
optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.02), initial_scale=2.0**17)
model.compile(optimizer=optimizer, loss="mse")

rng = np.random.default_rng(25)
for step in range(12):
    x = rng.normal(size=(32, 8)).astype("float32")
    loss = model.train_on_batch(x, 2.0 + x[:, :1])
    print(f"step {step} loss {loss:.4f} scale {float(optimizer.dynamic_scale.numpy()):.0f}")
