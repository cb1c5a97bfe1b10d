"""One shard of the stream was never divided by 255, and its first batch sends the loss up by orders of magnitude.

expect: ok symptom=spike symptom_step=180
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(27)
rng = np.random.default_rng(27)

x = rng.random((240 * 32, 16)).astype("float32")
y = (x @ rng.normal(size=(16, 2)) / 2 + 0.05 * rng.normal(size=(len(x), 2))).astype("float32")
x[180 * 32 : 183 * 32] *= 255  # written by an older exporter
model = keras.Sequential([keras.Input((16,)), layers.Dense(32, activation="leaky_relu"), layers.Dense(2)])
model.compile(keras.optimizers.Adam(1e-2), "mse")

losses = []
for xb, yb in zip(np.split(x, 240), np.split(y, 240)):
    model.reset_metrics()
    losses.append(float(model.train_on_batch(xb, yb)))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
