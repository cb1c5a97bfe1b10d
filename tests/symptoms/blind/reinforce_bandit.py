"""REINFORCE on a contextual bandit has a noisy loss that crosses zero while the reward climbs.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(36)
rng = np.random.default_rng(36)

payoff = tf.constant(rng.normal(size=(6, 4)), tf.float32)
policy = keras.Sequential([keras.Input((6,)), layers.Dense(32, activation="tanh"), layers.Dense(4)])
opt = keras.optimizers.Adam(5e-3)


@tf.function
def step():
    state = tf.random.normal((64, 6))
    with tf.GradientTape() as tape:
        logits = policy(state)
        action = tf.random.categorical(logits, 1)[:, 0]
        reward = tf.gather(state @ payoff, action, batch_dims=1) + tf.random.normal((64,))
        nll = tf.nn.sparse_softmax_cross_entropy_with_logits(action, logits)
        loss = tf.reduce_mean(nll * (reward - tf.reduce_mean(reward)))
    opt.apply(tape.gradient(loss, policy.trainable_variables), policy.trainable_variables)
    return loss, tf.reduce_mean(reward)


losses, rewards = np.array([step() for _ in range(400)]).T

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
