"""A tanh actor trained at far too high a rate drives all its actions to the limits and never comes back.

expect: ok symptom=saturated_units
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(14)
rng = np.random.default_rng(14)

gain = tf.constant(rng.normal(size=(10, 12)) / 3, tf.float32)
actor = keras.Sequential(
    [keras.Input((10,)), layers.Dense(128, activation="softplus"), layers.Dense(12, activation="tanh")]
)
opt = keras.optimizers.Adam(0.3)


@tf.function
def step(state):
    with tf.GradientTape() as tape:
        cost = tf.reduce_mean(tf.square(actor(state) - 0.5 * tf.tanh(state @ gain)))
    opt.apply(tape.gradient(cost, actor.trainable_variables), actor.trainable_variables)
    return cost


losses = [float(step(rng.normal(size=(64, 10)).astype("float32"))) for _ in range(250)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
