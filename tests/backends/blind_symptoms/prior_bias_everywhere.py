"""Detects rare events but gives the focal-loss prior bias to the hidden ReLU layer too, which then never fires.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
from keras import layers

SEED = 14
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.normal(size=(2048, 16)).astype("float32")
y = (x[:, :1] + x[:, 1:2] > 1.8).astype("float32")
prior = keras.initializers.Constant(-np.log(99.0))
model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(48, activation="relu"),
        layers.Dense(32, activation="relu", bias_initializer=prior),
        layers.Dense(1, bias_initializer=prior),
    ]
)
model.compile(keras.optimizers.Adam(2e-3), keras.losses.BinaryCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=6, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
