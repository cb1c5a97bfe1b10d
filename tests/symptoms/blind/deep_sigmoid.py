"""Twelve sigmoid layers under plain SGD leave the first layers with next to no gradient.

expect: ok symptom=vanishing_gradient
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(4)
rng = np.random.default_rng(4)

x = rng.normal(size=(2048, 16)).astype("float32")
y = (x @ rng.normal(size=(16, 3))).argmax(1)

model = keras.Sequential([keras.Input((16,))])
for _ in range(12):
    model.add(layers.Dense(32, activation="sigmoid"))
model.add(layers.Dense(3, activation="softmax"))

model.compile(keras.optimizers.SGD(0.05), "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
