"""An L1 penalty keeps most code units at 0 for any one input, though they take turns to fire.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)

codes = (rng.random((2048, 24)) < 0.06) * rng.uniform(1, 2, (2048, 24))
x = (codes @ rng.normal(size=(24, 32)) / 2).astype("float32")

model = keras.Sequential(
    [
        keras.Input((32,)),
        layers.Dense(48, activation="relu", activity_regularizer=keras.regularizers.L1(2e-3)),
        layers.Dense(32, kernel_constraint=keras.constraints.UnitNorm(axis=1)),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "mse")
history = model.fit(x, x, batch_size=64, epochs=15, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
