"""An unknown price is stored as -999, which the loss passes to log1p.

expect: harmful step=5 phase=forward root=data
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(4)
rng = np.random.default_rng(4)
features = rng.normal(size=(320, 6)).astype("float32")
prices = np.exp(2.0 + 0.5 * features[:, :1] + 0.1 * rng.normal(size=(320, 1))).astype("float32")
prices[171] = -999.0


def log_price_error(y_true, y_pred):
    target = ops.log1p(y_true)  # origin
    return ops.mean(ops.square(target - y_pred), axis=-1)


model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(16, activation="relu"), keras.layers.Dense(1)])
model.compile(optimizer=keras.optimizers.Adam(1e-2), loss=log_price_error)
model.fit(features, prices, batch_size=32, epochs=1, shuffle=False, verbose=2)
