"""The output layer has a ReLU although the targets are negative log-probabilities, so all its units are pushed to 0 for good.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(47)
rng = np.random.default_rng(47)

x = rng.random((2048, 12)).astype("float32")
y = (-1 - x @ rng.random((12, 16)) / 2).astype("float32")
model = keras.Sequential(
    [
        keras.Input((12,)),
        layers.Dense(48, activation="elu"),
        layers.Dense(16, activation="relu"),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "mse", jit_compile=True)
history = model.fit(x, y, batch_size=64, epochs=8, validation_split=0.125, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
