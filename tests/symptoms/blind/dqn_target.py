"""Q-learning on a chain uses a stop_gradient target network that is synchronised now and then.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(7)
rng = np.random.default_rng(7)


def network():
    return keras.Sequential([keras.Input((8,)), layers.Dense(32, activation="relu"), layers.Dense(2)])


online, target = network(), network()
opt = keras.optimizers.Adam(3e-3)


@tf.function
def step(s, a):
    s2 = tf.clip_by_value(s + 2 * a - 1, 0, 7)
    done = tf.cast(s2 == 7, tf.float32)
    reward = done + tf.random.normal((64,), stddev=0.1)
    with tf.GradientTape() as tape:
        goal = tf.stop_gradient(reward + 0.9 * (1 - done) * tf.reduce_max(target(tf.one_hot(s2, 8)), 1))
        loss = tf.reduce_mean(tf.square(tf.gather(online(tf.one_hot(s, 8)), a, batch_dims=1) - goal))
    opt.apply(tape.gradient(loss, online.trainable_variables), online.trainable_variables)
    return loss


losses = []
for n in range(500):
    if n % 40 == 0:
        target.set_weights(online.get_weights())
    losses.append(float(step(rng.integers(0, 7, 64), rng.integers(0, 2, 64))))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
