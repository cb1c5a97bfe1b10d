"""A small GAN learns a shifted Gaussian with separate tapes for generator and discriminator.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(29)
rng = np.random.default_rng(29)

gen = keras.Sequential([keras.Input((4,)), layers.Dense(32, activation="relu"), layers.Dense(2)])
disc = keras.Sequential([keras.Input((2,)), layers.Dense(32, activation="leaky_relu"), layers.Dense(1)])
g_opt, d_opt = keras.optimizers.Adam(1e-3, 0.5), keras.optimizers.Adam(4e-3, 0.5)


@tf.function
def step(real):
    with tf.GradientTape() as g_tape, tf.GradientTape() as d_tape:
        fake = disc(gen(tf.random.normal((64, 4))))
        d_loss = tf.reduce_mean(tf.nn.softplus(fake) + tf.nn.softplus(-disc(real)))
        g_loss = tf.reduce_mean(tf.nn.softplus(-fake))
    g_opt.apply(g_tape.gradient(g_loss, gen.trainable_variables), gen.trainable_variables)
    d_opt.apply(d_tape.gradient(d_loss, disc.trainable_variables), disc.trainable_variables)
    return g_loss


losses = [float(step(rng.normal([2, -1], 0.5, (64, 2)).astype("float32"))) for _ in range(600)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
