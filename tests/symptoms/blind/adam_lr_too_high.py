"""Adam with a learning rate of 0.5 kills a ReLU layer within a few steps and the classifier predicts the prior.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(24)
rng = np.random.default_rng(24)

x = rng.random((2048, 30)).astype("float32")
y = ((x - 0.5) @ rng.normal(size=(30, 5))).argmax(1)
model = keras.Sequential(
    [
        keras.Input((30,)),
        layers.Dense(64, activation="relu"),
        layers.Dense(64, activation="relu"),
        layers.Dense(32, activation="relu"),
        layers.Dense(5, activation="softmax"),
    ]
)
model.compile(keras.optimizers.Adam(0.5), "sparse_categorical_crossentropy", metrics=["accuracy"])
history = model.fit(x, y, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
