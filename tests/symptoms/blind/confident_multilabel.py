"""A multi-label classifier on separable data converges until its output sigmoids are all near 0 or 1.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(85)
rng = np.random.default_rng(85)

y = rng.integers(0, 2, (2048, 12)).astype("float32")
x = ((2 * y - 1) @ rng.normal(size=(12, 40)) / 3).astype("float32")

model = keras.Sequential(
    [
        keras.Input((40,)),
        layers.Dense(64, activation="relu"),
        layers.Dense(12, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(0.02), "binary_crossentropy", steps_per_execution=8)
history = model.fit(x, y, batch_size=64, epochs=16, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
