"""A VQ autoencoder passes gradients around its argmin with a straight-through estimator.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(34)
rng = np.random.default_rng(34)

x = (rng.normal(size=(8, 16))[rng.integers(0, 8, 2048)] + 0.1 * rng.normal(size=(2048, 16))).astype("float32")
enc = tf.Variable(tf.random.normal((16, 4), stddev=0.25))
dec = tf.Variable(tf.random.normal((4, 32), stddev=0.4))
out = tf.Variable(tf.random.normal((32, 16), stddev=0.2))
book = tf.Variable(tf.random.normal((64, 4)))
params = [enc, dec, out, book]
opt = keras.optimizers.Adam(5e-3)


@tf.function
def step(xb):
    with tf.GradientTape() as tape:
        z = xb @ enc
        q = tf.gather(book, tf.argmin(tf.reduce_sum((z[:, None] - book) ** 2, -1), 1))
        recon = tf.nn.relu((z + tf.stop_gradient(q - z)) @ dec) @ out
        loss = tf.reduce_mean((recon - xb) ** 2) + tf.reduce_mean((q - tf.stop_gradient(z)) ** 2)
        loss += 0.25 * tf.reduce_mean((z - tf.stop_gradient(q)) ** 2)
    opt.apply(tape.gradient(loss, params), params)
    return loss


losses = [float(step(x[rng.integers(0, 2048, 64)])) for _ in range(400)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
