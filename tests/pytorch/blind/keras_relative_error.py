"""A custom Keras loss divides by the true demand, which is zero on one day.

expect: harmful step=5 phase=forward root=formula|data
"""

import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

keras.utils.set_random_seed(0)


def relative_error(y_true, y_pred):
    ratio = keras.ops.abs(y_true - y_pred) / y_true  # origin
    return keras.ops.mean(ratio, axis=-1)


rng = np.random.default_rng(4)
x = rng.normal(size=(128, 6)).astype("float32")
demand = rng.integers(1, 12, size=(128, 1)).astype("float32")
demand[85] = 0
inputs = keras.Input((6,))
hidden = keras.layers.Dense(16, activation="relu")(inputs)
model = keras.Model(inputs, keras.layers.Dense(1)(hidden))
model.compile(optimizer=keras.optimizers.Adam(1e-2), loss=relative_error)
history = model.fit(x, demand, batch_size=16, epochs=1, shuffle=False, verbose=0)
print(history.history)
