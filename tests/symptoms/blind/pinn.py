"""A physics-informed tanh network solves an oscillator with second derivatives from nested tapes.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(54)
rng = np.random.default_rng(54)

t = tf.linspace(0.0, 3.0, 64)[:, None]
net = keras.Sequential(
    [keras.Input((1,))] + [layers.Dense(20, activation="tanh") for _ in range(3)] + [layers.Dense(1)]
)
opt = keras.optimizers.Adam(5e-3)


@tf.function(jit_compile=True)
def step():
    with tf.GradientTape() as tape:
        with tf.GradientTape() as outer:
            outer.watch(t)
            with tf.GradientTape() as inner:
                inner.watch(t)
                u = net(t)
            du = inner.gradient(u, t)
        loss = tf.reduce_mean((outer.gradient(du, t) + u) ** 2) + u[0, 0] ** 2 + (du[0, 0] - 1) ** 2
    opt.apply(tape.gradient(loss, net.trainable_variables), net.trainable_variables)
    return loss


losses = [float(step()) for _ in range(350)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
