"""The weights that the run resumes from hold a NaN.

expect: harmful training_step=0 root=state
"""

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(64, 6)).astype("float32")

model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])
saved = model.get_weights()
saved[2][3] = np.nan
model.set_weights(saved)  # origin
model.compile("adam", "mse")
model.fit(x, x.sum(axis=1), batch_size=16, shuffle=False, verbose=0)
