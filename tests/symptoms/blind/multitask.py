"""Two heads with losses of very different sizes share one trunk.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(30)
rng = np.random.default_rng(30)

x = rng.normal(size=(2048, 12)).astype("float32")
price = (100 * x[:, :1] + 40 * x[:, 1:2]).astype("float32")
kind = (x @ rng.normal(size=(12, 3))).argmax(1)
inputs = keras.Input((12,))
h = layers.Dense(64, activation="relu")(layers.Dense(64, activation="relu")(inputs))
model = keras.Model(
    inputs, {"price": layers.Dense(1, name="price")(h), "kind": layers.Dense(3, activation="softmax", name="kind")(h)}
)
model.compile(
    keras.optimizers.Adam(5e-3),
    {"price": "mse", "kind": "sparse_categorical_crossentropy"},
    loss_weights={"price": 1e-3, "kind": 1.0},
)
history = model.fit(x, {"price": price, "kind": kind}, batch_size=64, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
