"""Locates a dot in mostly black images, where most ReLU outputs are zero, under cosine decay with warm restarts.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

SEED = 38
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

spot = rng.integers(1, 11, size=(1024, 2))
x = np.zeros((1024, 12, 12, 1), "float32")
x[np.arange(1024), spot[:, 0], spot[:, 1], 0] = rng.uniform(0.7, 1.0, 1024)
y = (2 * (spot[:, 0] > 5) + (spot[:, 1] > 5)).astype("int32")
model = keras.Sequential(
    [
        keras.Input((12, 12, 1)),
        layers.Conv2D(8, 3, padding="same", activation="relu", use_bias=False),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(4),
    ]
)
schedule = keras.optimizers.schedules.CosineDecayRestarts(1e-2, 50, t_mul=1.0)
model.compile(keras.optimizers.Adam(schedule), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=12, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
