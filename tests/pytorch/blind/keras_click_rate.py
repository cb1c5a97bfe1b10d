"""A campaign with no impressions has an infinite cost per impression, computed in NumPy.

expect: harmful step=3 phase=input root=data
"""

import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

keras.utils.set_random_seed(12)
rng = np.random.default_rng(12)
cost = rng.uniform(20, 100, 192)
impressions = rng.integers(50, 150, 192)
impressions[109] = 0
features = np.column_stack([cost / impressions, cost / 100, rng.normal(size=(192, 4))]).astype("float32")
clicks = (0.5 * features[:, 1] + 0.2 * features[:, 2]).astype("float32")

model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(16, activation="relu"), keras.layers.Dense(1)])
model.compile(optimizer=keras.optimizers.Adam(1e-2), loss="mse")
model.fit(features, clicks, batch_size=32, epochs=2, shuffle=False, verbose=2)
