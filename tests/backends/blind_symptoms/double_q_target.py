"""Learns action values against a target network that gets no gradient and is synchronised every 40 steps.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SEED = 37
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)


def make_network():
    return keras.Sequential([keras.Input((8,)), layers.Dense(32, activation="relu"), layers.Dense(2)])


online, target = make_network(), make_network()
opt = keras.optimizers.Adam(5e-3)


@tf.function
def train_step(state, action, reward, following):
    best = tf.argmax(online(following), axis=1)
    goal = reward + 0.7 * tf.gather(target(following), best, batch_dims=1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.gather(online(state), action, batch_dims=1) - goal))
    opt.apply_gradients(zip(tape.gradient(loss, online.trainable_variables), online.trainable_variables))
    return loss


one_hot = np.eye(8, dtype="float32")
losses = []
for step in range(360):
    if step % 40 == 0:
        target.set_weights(online.get_weights())
    cell, action = rng.integers(8, size=64), rng.integers(2, size=64)
    moved = np.clip(cell + 2 * action - 1, 0, 7)
    reward = ((moved == 7) + 0.15 * rng.normal(size=64)).astype("float32")
    losses.append(float(train_step(one_hot[cell], action, reward, one_hot[moved])))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
