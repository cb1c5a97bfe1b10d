"""An LSTM with gradient clipping forecasts noisy sine waves.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(51)
rng = np.random.default_rng(51)

t = np.arange(21) * rng.uniform(0.2, 0.5, (1024, 1)) + rng.uniform(0, 6.3, (1024, 1))
series = (np.sin(t) + 0.05 * rng.normal(size=t.shape)).astype("float32")
x, y = series[:, :-1, None], series[:, -1:]
model = keras.Sequential(
    [
        keras.Input((20, 1)),
        layers.LSTM(24),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.Adam(5e-3, clipnorm=0.5), "mse")
history = model.fit(x, y, batch_size=32, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
