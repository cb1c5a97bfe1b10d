"""Keras diverges, with validation between its epochs.

expect: harmful root=learning_rate
"""

import keras
import numpy as np

random = np.random.default_rng(0)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(20.0), "mse")  # edit
x = random.normal(size=(80, 3))
model.fit(x, x[:, :1], batch_size=8, verbose=0, epochs=3, shuffle=False, validation_data=(x[:8], x[:8, :1]))
