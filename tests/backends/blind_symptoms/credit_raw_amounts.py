"""Scores loans from unnormalised money amounts, which drive every first-layer sigmoid to 0 or 1.

expect: ok symptom=saturated_units
"""

import keras
import numpy as np
from keras import layers

SEED = 15
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

z = rng.normal(size=(2048, 6))
y = (z[:, :1] - z[:, 1:2] + 0.5 * z[:, 2:3] > 0).astype("float32")
x = (np.exp(0.3 * z) * [52000, 18000, 7000, 2500, 900, 40]).astype("float32")
model = keras.Sequential([keras.Input((6,)), layers.Dense(40, activation="sigmoid"), layers.Dense(1)])
model.compile(keras.optimizers.Adam(1e-3), keras.losses.BinaryCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=6, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
