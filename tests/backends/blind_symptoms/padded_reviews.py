"""Classifies short, heavily padded token lists with a masked embedding of which few rows get a gradient per step.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

SEED = 35
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.integers(21, 3000, size=(2048, 40))
y = rng.integers(2, size=2048)
x[:, 0] = 1 + 10 * y + rng.integers(10, size=2048)
x[np.arange(40) >= rng.integers(2, 6, size=(2048, 1))] = 0
model = keras.Sequential(
    [
        keras.Input((40,), dtype="int32"),
        layers.Embedding(3000, 12, mask_zero=True),
        layers.GlobalAveragePooling1D(),
        layers.Dense(16, activation="relu"),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(3e-3), "binary_crossentropy")
losses = model.fit(x, y, batch_size=64, epochs=5, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
