"""A float16 network predicts displacements in metres through a 1e-4 output scale, and even the scaled gradient is too small for float16.

expect: ok symptom=gradient_underflow
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(35)
rng = np.random.default_rng(35)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 8)).astype("float32")
y = (1e-4 * x @ rng.normal(size=(8, 16)) / 3).astype("float32")
model = keras.Sequential(
    [
        keras.Input((8,)),
        layers.Dense(32, activation="gelu"),
        layers.Dense(16),
        layers.Rescaling(1e-4, dtype="float32"),
    ]
)
opt = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(5e-3, epsilon=1e-16), initial_scale=128.0)
model.compile(opt, "mse")
history = model.fit(x, y, batch_size=128, epochs=12, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
