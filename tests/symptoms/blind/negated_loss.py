"""A custom loss keeps the minus sign of a log-likelihood it should have dropped, so SGD climbs and everything grows geometrically.

expect: ok symptom=growth
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(23)
rng = np.random.default_rng(23)

x = rng.normal(size=(1024, 10)).astype("float32")
y = (x @ rng.normal(size=(10, 1))).astype("float32")


def gaussian_nll(target, mean):
    return -0.5 * keras.ops.mean(keras.ops.square(target - mean), axis=-1)


model = keras.Sequential([keras.Input((10,)), layers.Dense(1)])
model.compile(keras.optimizers.SGD(0.1), gaussian_nll)
history = model.fit(x, y, batch_size=64, epochs=20, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
