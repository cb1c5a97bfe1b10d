"""Preprocessing takes the log of a zero trading volume, so a Keras batch holds -inf.

expect: harmful step=3 phase=input root=data
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
volume = rng.lognormal(size=(96, 6, 2)).astype("float32")
volume[55, 2, 0] = 0  # market holiday
with np.errstate(divide="ignore"):
    x = np.log(volume)
y = rng.normal(size=(96, 1)).astype("float32")

model = keras.Sequential(
    [
        keras.Input((6, 2)),
        keras.layers.Conv1D(8, 3, activation="relu"),
        keras.layers.Flatten(),
        keras.layers.Dense(1),
    ]
)
model.compile(optimizer=keras.optimizers.RMSprop(1e-3), loss="mse")
history = model.fit(x, y, batch_size=16, epochs=1, shuffle=False, verbose=0)
print(history.history)
