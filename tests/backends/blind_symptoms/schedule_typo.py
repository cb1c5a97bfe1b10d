"""Fits a regression with a step schedule in which one rate is 3e-1 instead of 3e-3, so the loss leaps mid-run.

expect: ok symptom=spike
"""

import keras
import numpy as np
from keras import layers

SEED = 17
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.normal(size=(2048, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 1)) / 3 + 0.05 * rng.normal(size=(2048, 1))).astype("float32")
model = keras.Sequential(
    [
        keras.Input((12,)),
        layers.Dense(48),
        layers.LeakyReLU(0.2),
        layers.Dense(48),
        layers.LeakyReLU(0.2),
        layers.Dense(1),
    ]
)
schedule = keras.optimizers.schedules.PiecewiseConstantDecay([160, 168], [3e-3, 3e-1, 2e-3])
model.compile(keras.optimizers.Adam(schedule), "mse")
losses = model.fit(x, y, batch_size=64, epochs=9, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
