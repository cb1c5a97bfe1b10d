"""Keras is given a weight that is NaN.

expect: harmful step=0 root=state
"""

import keras
import numpy as np

random = np.random.default_rng(0)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
w = model.get_weights()
w[0][1, 0] = np.nan
model.set_weights(w)  # edit
model.compile("sgd", "mse")
model.fit(random.normal(size=(24, 3)), random.normal(size=(24, 1)), batch_size=8, verbose=0)
