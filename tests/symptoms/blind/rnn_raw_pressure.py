"""Air pressure in hectopascals goes unscaled into a SimpleRNN, whose tanh state is stuck at its ends.

expect: ok symptom=saturated_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)

t = np.arange(13) * 0.4 + rng.uniform(0, 6.3, (1024, 1))
series = (1013 + 12 * np.sin(t)).astype("float32")
x = series[:, :-1, None]
y = (series[:, -1] > series[:, -2]).astype("float32")
model = keras.Sequential(
    [
        keras.Input((12, 1)),
        layers.SimpleRNN(32),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile("adam", "binary_crossentropy")
history = model.fit(x, y, batch_size=32, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
