"""Incomes and balances in dollars go unscaled into a tanh layer, which sits at plus or minus 1 for everyone.

expect: ok symptom=saturated_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(33)
rng = np.random.default_rng(33)

z = rng.normal(size=(2048, 5))
x = (z * [9000, 3000, 10, 30000, 2] + [60000, 20000, 40, 250000, 5]).astype("float32")
y = (z[:, 0] - z[:, 1] + z[:, 2] > 0).astype("float32")
model = keras.Sequential(
    [
        keras.Input((5,)),
        layers.Dense(32, activation="tanh"),
        layers.Dense(16, activation="relu"),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
history = model.fit(x, y, batch_size=64, epochs=8, validation_split=0.125, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
