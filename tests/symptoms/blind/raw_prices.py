"""A regression on prices in dollars has a loss around 1e11 and weights that grow from small values to fit it.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(10)
rng = np.random.default_rng(10)

x = rng.normal(size=(2048, 6)).astype("float32")
y = (300000 + 40000 * x @ rng.normal(size=(6, 1)) + 5000 * rng.normal(size=(2048, 1))).astype("float32")
model = keras.Sequential(
    [
        keras.Input((6,)),
        layers.Dense(64, activation="relu"),
        layers.Dense(64, activation="relu"),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.Adam(0.05), "mse")
history = model.fit(x, y, batch_size=64, epochs=15, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
