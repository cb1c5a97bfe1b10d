"""A pretrained model is adapted to a shifted task with the built-in LoRA of its dense layers.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(5)
rng = np.random.default_rng(5)

x = rng.normal(size=(2048, 16)).astype("float32")
task = rng.normal(size=(16, 4)) / 2
shifted = task + rng.normal(size=(16, 1)) @ rng.normal(size=(1, 4)) / 2
model = keras.Sequential([keras.Input((16,)), layers.Dense(48, activation="relu"), layers.Dense(4)])
model.compile(keras.optimizers.Adam(1e-2), "mse")
model.fit(x, x @ task, batch_size=64, epochs=6, verbose=0)

for layer in model.layers:
    layer.enable_lora(4)
model.compile(keras.optimizers.Adam(1e-2), "mse")
history = model.fit(x, x @ shifted, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
