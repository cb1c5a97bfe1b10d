"""The step size is just past the stability limit of a linear regression, so weights and loss grow geometrically until the run ends.

expect: ok symptom=growth
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(26)
rng = np.random.default_rng(26)

x = rng.normal(3.0, 1.0, size=(512, 8)).astype("float32")
y = (x @ rng.normal(size=(8, 1))).astype("float32")

model = keras.Sequential(
    [
        keras.Input((8,)),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.SGD(0.015), "mse")
history = model.fit(x, y, batch_size=512, epochs=150, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
