"""A per-row RMSE has an infinite slope on fully masked rows, so under mixed precision nearly every update is skipped.

expect: ok symptom=loss_scale_collapse
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(23)
rng = np.random.default_rng(23)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 10)).astype("float32")
y = (x @ rng.normal(size=(10, 4)) / 2).astype("float32")
y[rng.random(2048) < 0.05] = 0.0  # unlabelled rows


def masked_rmse(target, pred):
    mask = keras.ops.cast(target != 0, pred.dtype)
    return keras.ops.sqrt(keras.ops.mean(mask * keras.ops.square(target - pred), axis=-1))


model = keras.Sequential([keras.Input((10,)), layers.Dense(32, activation="relu"), layers.Dense(4, dtype="float32")])
model.compile(keras.optimizers.Adam(3e-3), masked_rmse, steps_per_execution=4)
history = model.fit(x, y, batch_size=64, epochs=4, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
