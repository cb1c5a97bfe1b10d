"""A WGAN with gradient penalty has a critic loss that changes sign and a critic bias that cancels out.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(72)
rng = np.random.default_rng(72)

gen = keras.Sequential([keras.Input((3,)), layers.Dense(24, activation="relu"), layers.Dense(2)])
critic = keras.Sequential([keras.Input((2,)), layers.Dense(32, activation="leaky_relu"), layers.Dense(1)])
g_opt, c_opt = keras.optimizers.Adam(4e-3, 0.5, 0.9), keras.optimizers.Adam(5e-3, 0.5, 0.9)


@tf.function
def critic_step(real):
    fake = gen(tf.random.normal((64, 3)))
    mix = fake + tf.random.uniform((64, 1)) * (real - fake)
    with tf.GradientTape() as tape:
        with tf.GradientTape() as inner:
            inner.watch(mix)
            score = critic(mix)
        slope = tf.sqrt(tf.reduce_sum(inner.gradient(score, mix) ** 2, 1) + 1e-8)
        loss = tf.reduce_mean(critic(fake) - critic(real)) + tf.reduce_mean((slope - 1) ** 2)
    c_opt.apply(tape.gradient(loss, critic.trainable_variables), critic.trainable_variables)
    return loss


@tf.function
def generator_step():
    with tf.GradientTape() as tape:
        loss = -tf.reduce_mean(critic(gen(tf.random.normal((64, 3)))))
    g_opt.apply(tape.gradient(loss, gen.trainable_variables), gen.trainable_variables)


losses = []
for n in range(480):
    losses.append(float(critic_step(rng.normal([2, 1], 0.5, (64, 2)).astype("float32"))))
    if n % 4 == 3:
        generator_step()

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
