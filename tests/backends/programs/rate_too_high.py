"""Plain descent diverges. The first weights are given, since each backend draws others.

expect: harmful phase=forward training_step=10 cause=divergence root=learning_rate
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(32, 6)).astype("float32")


def squared_error(targets, predictions):
    return ops.square(targets - predictions)  # origin


model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile(keras.optimizers.SGD(30.0), squared_error)
model.fit(x, x.sum(axis=1, keepdims=True), batch_size=32, epochs=16, shuffle=False, verbose=0)
