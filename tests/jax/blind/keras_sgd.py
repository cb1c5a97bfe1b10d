"""A Keras regressor diverges under SGD with a learning rate of 3.

expect: harmful step=3 phase=forward root=learning_rate
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(0)
x = rng.normal(size=(384, 8)).astype("float32")
y = x[:, :1] - 0.5 * x[:, 1:2]

inputs = keras.Input((8,))
h = keras.layers.Dense(24, activation="leaky_relu")(inputs)
h = keras.layers.Dense(24, activation="leaky_relu")(h)
outputs = keras.layers.Dense(1)(h)
model = keras.Model(inputs, outputs)

model.compile(optimizer=keras.optimizers.SGD(3.0, momentum=0.9), loss="mse")
history = model.fit(x, y, batch_size=32, epochs=1, shuffle=False, verbose=0)
print(history.history)
