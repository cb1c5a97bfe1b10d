"""A per-row RMSE has an infinite slope on an all-zero row that the model fits exactly.

expect: harmful step=4 phase=backward root=formula|data
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.poisson(2.0, (112, 8)).astype("float32")
x[70] = 0  # a customer who bought nothing


def rmse(y_true, y_pred):
    mse = keras.ops.mean(keras.ops.square(y_true - y_pred), axis=-1)
    return keras.ops.sqrt(mse)  # origin


model = keras.Sequential(
    [
        keras.Input((8,)),
        keras.layers.Dense(4, activation="tanh", use_bias=False),
        keras.layers.Dense(8, use_bias=False),
    ]
)
model.compile(optimizer="adam", loss=rmse)
history = model.fit(x, x, batch_size=16, epochs=1, shuffle=False, verbose=0)
print(history.history)
