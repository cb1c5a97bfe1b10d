"""One batch of the stream carries -9999 sentinels as targets, which throws the loss up and wrecks the fitted model.

expect: ok symptom=spike symptom_step=170
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(84)
rng = np.random.default_rng(84)

x = rng.normal(size=(220 * 32, 10)).astype("float32")
y = (x @ rng.normal(size=(10, 1)) / 3 + 0.1 * rng.normal(size=(len(x), 1))).astype("float32")
y[170 * 32 : 170 * 32 + 6] = -9999.0  # the logger was offline
data = tf.data.Dataset.from_tensor_slices((x, y)).batch(32)
model = keras.Sequential([keras.Input((10,)), layers.Dense(32, activation="leaky_relu"), layers.Dense(1)])
model.compile(keras.optimizers.Adam(1e-2), "mse")

losses = []
log = keras.callbacks.LambdaCallback(on_train_batch_end=lambda _, logs: losses.append(logs["loss"]))
model.fit(data, epochs=1, shuffle=False, callbacks=[log], verbose=0)

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
