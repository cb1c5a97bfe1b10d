"""The square root of the zero diagonal of a distance matrix makes every gradient non-finite, so the loss scaler skips every update.

expect: ok symptom=loss_scale_collapse
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(90)
rng = np.random.default_rng(90)

keras.mixed_precision.set_global_policy("mixed_float16")
y = rng.integers(0, 5, 1024)
x = (rng.normal(size=(5, 20))[y] + rng.normal(size=(1024, 20))).astype("float32")


def contrastive(labels, emb):
    labels = tf.reshape(labels, [-1])
    d = tf.sqrt(tf.reduce_sum(tf.square(emb[:, None] - emb[None]), -1))
    same = tf.cast(labels[:, None] == labels[None], d.dtype)
    return tf.reduce_mean(same * d + (1 - same) * tf.nn.relu(2.0 - d), -1)


model = keras.Sequential([keras.Input((20,)), layers.Dense(48, activation="relu"), layers.Dense(8, dtype="float32")])
model.compile("adam", contrastive)
history = model.fit(x, y, batch_size=64, epochs=7, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
