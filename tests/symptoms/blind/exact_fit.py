"""Noise-free least squares converges down to float32 rounding error.

expect: ok symptom=none
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(89)
rng = np.random.default_rng(89)

x = tf.constant(rng.normal(size=(256, 6)), tf.float32)
y = x @ tf.constant(rng.normal(size=(6, 1)), tf.float32) + 0.5
w = tf.Variable(tf.zeros((6, 1)))
b = tf.Variable(0.0)

losses = []
for _ in range(300):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ w + b - y))
    dw, db = tape.gradient(loss, [w, b])
    w.assign_sub(0.1 * dw)
    b.assign_sub(0.1 * db)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
