"""One reading is missing.

expect: harmful phase=input training_step=4 cause=bad_input root=data
"""

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(128, 6)).astype("float32")
y = x.sum(axis=1)
x[70, 2] = np.nan

model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(x, y, batch_size=16, shuffle=False, verbose=0)  # origin
