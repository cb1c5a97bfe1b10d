"""A target holds a stand-in for a missing value, and its square overflows.

expect: harmful phase=forward training_step=5 root=data
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(128, 6)).astype("float32")
y = x.sum(axis=1, keepdims=True)
y[83] = 1e30


def squared_error(targets, predictions):
    return ops.square(targets - predictions)  # origin


model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])
model.compile("adam", squared_error)
model.fit(x, y, batch_size=16, shuffle=False, verbose=0)
