"""A float32 regression on targets around 1e-5 has a minute loss and minute gradients, and an Adam epsilon to match.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(61)
rng = np.random.default_rng(61)

x = rng.normal(size=(2048, 8)).astype("float32")
y = (1e-5 * np.tanh(x @ rng.normal(size=(8, 2)) / 2)).astype("float32")
model = keras.Sequential(
    [
        keras.Input((8,)),
        layers.Dense(32, activation="tanh"),
        layers.Dense(2),
        layers.Rescaling(1e-5),
    ]
)
model.compile(keras.optimizers.Adam(5e-3, epsilon=1e-18), "mse")
history = model.fit(x, y, batch_size=64, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
