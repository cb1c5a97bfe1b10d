"""All-negative decibel features meet weights drawn from uniform(0, 1), so the hidden ReLU layer is 0 for every input.

expect: ok symptom=dead_units
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(38)
rng = np.random.default_rng(38)

x = rng.uniform(-80, -10, (1024, 20)).astype("float32")
y = ((x + 45) @ rng.normal(size=(20, 3))).argmax(1)
w1 = tf.Variable(tf.random.uniform((20, 40)))
b1 = tf.Variable(tf.zeros(40))
w2 = tf.Variable(tf.random.normal((40, 3), stddev=0.1))
b2 = tf.Variable(tf.zeros(3))
params = [w1, b1, w2, b2]

losses = []
for _ in range(200):
    i = rng.integers(0, 1024, 64)
    with tf.GradientTape() as tape:
        hidden = tf.nn.relu(x[i] @ w1 + b1)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[i], hidden @ w2 + b2))
    for p, g in zip(params, tape.gradient(loss, params)):
        p.assign_sub(0.05 * g)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
