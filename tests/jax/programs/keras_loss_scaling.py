"""Keras's loss scaling skips the first updates, while its scale falls.

expect: harmless
expect under guard: clean
"""

import os

os.environ["KERAS_BACKEND"] = "jax"
import keras
import numpy as np

keras.mixed_precision.set_global_policy("mixed_float16")
x = np.random.default_rng(0).normal(size=(96, 4))
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile(keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.01), initial_scale=2.0**16), "mse")
model.fit(x, x[:, :1], batch_size=8, shuffle=False, verbose=0, validation_data=(x[:8], x[:8, :1]))
