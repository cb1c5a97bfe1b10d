"""Loss scaling skips its first updates, while it finds its level. It is healthy.

expect: ok
"""

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(256, 6)).astype("float32")

keras.mixed_precision.set_global_policy("mixed_float16")
model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(x, x.sum(axis=1), batch_size=16, verbose=0)
