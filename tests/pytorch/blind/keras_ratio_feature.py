"""A price-per-room feature made in NumPy is infinite for one listing and goes into Keras fit.

expect: harmful step=4 phase=input root=data
"""

import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

keras.utils.set_random_seed(0)

rng = np.random.default_rng(1)
rooms = rng.integers(1, 6, 256).astype("float32")
rooms[140] = 0
area = rng.uniform(0.5, 2.0, 256).astype("float32")
price = area * 2 + rng.normal(0, 0.1, 256).astype("float32")
x = np.stack([rooms, area, price / rooms], axis=1)
y = (price > 2.5).astype("float32")[:, None]
model = keras.Sequential(
    [
        keras.Input((3,)),
        keras.layers.Dense(16, activation="relu"),
        keras.layers.Dense(1),
    ]
)
model.compile(optimizer="adam", loss=keras.losses.BinaryCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=32, epochs=1, shuffle=False, verbose=0)
print(history.history)
