"""A hinge loss on separable data reaches exactly zero, after which every gradient is rightly zero.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(37)
rng = np.random.default_rng(37)

y = rng.choice([-1.0, 1.0], (1024, 1)).astype("float32")
x = (y * rng.normal(size=20) + 0.7 * rng.normal(size=(1024, 20))).astype("float32")

model = keras.Sequential(
    [
        keras.Input((20,)),
        layers.Dense(32, activation="relu"),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.Adam(3e-3), "hinge")
history = model.fit(x, y, batch_size=32, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
