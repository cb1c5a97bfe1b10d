"""A bidirectional GRU reads heavily padded token sequences through a masked embedding.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(83)
rng = np.random.default_rng(83)

x = rng.integers(1, 60, (768, 14))
x[np.arange(14) >= rng.integers(2, 10, (768, 1))] = 0
y = ((x > 0) & (x < 8)).any(1).astype("float32")
model = keras.Sequential(
    [
        keras.Input((14,), dtype="int32"),
        layers.Embedding(2000, 12, mask_zero=True),
        layers.Bidirectional(layers.GRU(12)),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "binary_crossentropy")
history = model.fit(x, y, batch_size=32, epochs=7, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
