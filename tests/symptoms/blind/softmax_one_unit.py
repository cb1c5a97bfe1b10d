"""The binary classifier ends in a softmax over a single unit, whose output is always 1 and whose gradient is exactly 0.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(88)
rng = np.random.default_rng(88)

x = rng.normal(size=(2048, 14)).astype("float32")
y = (x[:, :1] + x[:, 1:2] > 0).astype("float32")
model = keras.Sequential(
    [
        keras.Input((14,)),
        layers.Dense(32, activation="relu"),
        layers.Dropout(0.1),
        layers.Dense(1, activation="softmax"),
    ]
)
model.compile("rmsprop", "mse", metrics=["accuracy"])
history = model.fit(x, y, batch_size=64, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
