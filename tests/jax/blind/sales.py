"""A -999 sentinel among the targets goes into log1p in a custom Keras loss.

expect: harmful step=6 phase=forward root=data
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(160, 5)).astype("float32")
y = np.exp(1 + 0.4 * x[:, :1])
y[101] = -999


def log_error(y_true, y_pred):
    target = keras.ops.log1p(y_true)  # origin
    return keras.ops.mean(keras.ops.square(target - y_pred), axis=-1)


model = keras.Sequential(
    [
        keras.Input((5,)),
        keras.layers.Dense(16, activation="relu"),
        keras.layers.Dense(1),
    ]
)
model.compile(optimizer="adam", loss=log_error)
history = model.fit(x, y, batch_size=16, epochs=1, shuffle=False, verbose=0)
print(history.history)
