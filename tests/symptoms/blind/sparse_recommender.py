"""Matrix factorisation touches only a few rows of two large embedding tables on each step.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(83)
rng = np.random.default_rng(83)

users, items = rng.zipf(1.5, 8192) % 5000, rng.zipf(1.5, 8192) % 3000
rating = (rng.normal(size=(5000, 3))[users] * rng.normal(size=(3000, 3))[items]).sum(1).astype("float32")
u = tf.Variable(tf.random.normal((5000, 8), stddev=0.1))
v = tf.Variable(tf.random.normal((3000, 8), stddev=0.1))
opt = keras.optimizers.Adagrad(0.5)


@tf.function
def step(ub, ib, rb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.reduce_sum(tf.gather(u, ub) * tf.gather(v, ib), 1) - rb))
    opt.apply_gradients(zip(tape.gradient(loss, [u, v]), [u, v]))
    return loss


losses = []
for _ in range(400):
    i = rng.integers(0, 8192, 128)
    losses.append(float(step(users[i], items[i], rating[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
