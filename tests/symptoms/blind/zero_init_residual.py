"""A residual MLP starts with the last layer of each branch at zero.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(3)
rng = np.random.default_rng(3)

x = rng.normal(size=(2048, 8)).astype("float32")
y = x[:, :1] * x[:, 1:2] + np.abs(x[:, 2:3])
inputs = keras.Input((8,))
h = layers.Dense(32)(inputs)
for _ in range(6):
    branch = layers.Dense(32, activation="relu")(h)
    h = h + layers.Dense(32, kernel_initializer="zeros")(branch)
model = keras.Model(inputs, layers.Dense(1)(h))
model.compile("adam", "mse", jit_compile=True)
history = model.fit(x, y, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
