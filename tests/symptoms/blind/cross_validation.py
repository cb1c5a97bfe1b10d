"""Three folds each train a fresh model, so the loss starts high again three times.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(79)
rng = np.random.default_rng(79)

x = rng.normal(size=(1536, 6)).astype("float32")
y = (3 * x @ rng.normal(size=(6, 1))).astype("float32")
fold = np.arange(len(x)) % 3

losses = []
for k in range(3):
    model = keras.Sequential([keras.Input((6,)), layers.Dense(32, activation="relu"), layers.Dense(1)])
    model.compile(keras.optimizers.Adam(2e-2), "mse")
    run = model.fit(
        x[fold != k], y[fold != k], validation_data=(x[fold == k], y[fold == k]), batch_size=32, epochs=5, verbose=0
    )
    losses += run.history["loss"]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
