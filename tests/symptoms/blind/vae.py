"""A VAE with a KL weight annealed from 0 models low-rank data.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(33)
rng = np.random.default_rng(33)

x = (rng.normal(size=(2048, 3)) @ rng.normal(size=(3, 20)) / 2).astype("float32")
enc = keras.Sequential([keras.Input((20,)), layers.Dense(32, activation="relu"), layers.Dense(12)])
dec = keras.Sequential([keras.Input((6,)), layers.Dense(32, activation="relu"), layers.Dense(20)])
params = enc.trainable_variables + dec.trainable_variables
opt = keras.optimizers.Adam(4e-3)


@tf.function
def step(xb, beta):
    with tf.GradientTape() as tape:
        mu, logvar = tf.split(enc(xb), 2, 1)
        z = mu + tf.exp(logvar / 2) * tf.random.normal(tf.shape(mu))
        kl = 0.5 * tf.reduce_sum(mu**2 + tf.exp(logvar) - 1 - logvar, 1)
        loss = tf.reduce_mean(tf.reduce_sum((dec(z) - xb) ** 2, 1) + beta * kl)
    opt.apply(tape.gradient(loss, params), params)
    return loss


losses = [float(step(x[rng.integers(0, 2048, 64)], tf.constant(min(0.5, n / 300)))) for n in range(400)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
