"""A hand-written cross-entropy meets a sharp softmax.

expect: harmful phase=forward training_step=0 cause=log_of_zero root=formula
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(64, 6)).astype("float32")
y = np.eye(3, dtype="float32")[rng.integers(3, size=64)]


def cross_entropy(labels, logits):
    probabilities = ops.softmax(logits / 0.002)
    return -ops.sum(labels * ops.log(probabilities), axis=1)  # origin


model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(3)])
model.compile("adam", cross_entropy)
model.fit(x, y, batch_size=16, shuffle=False, verbose=0)
