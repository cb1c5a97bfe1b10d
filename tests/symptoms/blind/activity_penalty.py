"""An activity penalty far too strong silences the whole bottleneck of an autoencoder.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(2)
rng = np.random.default_rng(2)

x = (1 / (1 + np.exp(-rng.normal(size=(2048, 4)) @ rng.normal(size=(4, 36))))).astype("float32")
model = keras.Sequential(
    [
        keras.Input((36,)),
        layers.Dense(48, activation="relu"),
        layers.Dense(24, activation="relu", activity_regularizer=keras.regularizers.L1(0.1)),
        layers.Dense(36, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "binary_crossentropy")
history = model.fit(x, x, batch_size=64, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
