"""PPO clips its ratios, normalises its advantages and has a noisy loss near zero while the reward rises.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(88)
rng = np.random.default_rng(88)

best = tf.constant(rng.normal(size=(5, 2)) / 2, tf.float32)
w = tf.Variable(tf.zeros((5, 2)))
log_std = tf.Variable(tf.zeros(2))
opt = keras.optimizers.Adam(1e-2)


def log_prob(state, action):
    return -tf.reduce_sum(0.5 * ((action - state @ w) / tf.exp(log_std)) ** 2 + log_std, 1)


losses, rewards = [], []
for _ in range(60):
    state = tf.random.normal((256, 5))
    action = state @ w + tf.exp(log_std) * tf.random.normal((256, 2))
    reward = -tf.reduce_sum((action - state @ best) ** 2, 1)
    advantage = (reward - tf.reduce_mean(reward)) / (tf.math.reduce_std(reward) + 1e-8)
    old = log_prob(state, action)
    rewards.append(float(tf.reduce_mean(reward)))
    for _ in range(4):
        with tf.GradientTape() as tape:
            ratio = tf.exp(log_prob(state, action) - old)
            loss = -tf.reduce_mean(tf.minimum(ratio * advantage, tf.clip_by_value(ratio, 0.8, 1.2) * advantage))
        opt.apply(tape.gradient(loss, [w, log_std]), [w, log_std])
        losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
