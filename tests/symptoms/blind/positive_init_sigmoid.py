"""Weights from uniform(0, 1) on 100 positive inputs pin every hidden sigmoid at 1.

expect: ok symptom=saturated_units
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(30)
rng = np.random.default_rng(30)

x = rng.random((1024, 100)).astype("float32")
y = ((x - 0.5) @ rng.normal(size=(100, 4))).argmax(1)
w1 = tf.Variable(tf.random.uniform((100, 30)))
b1 = tf.Variable(tf.zeros(30))
w2 = tf.Variable(tf.random.uniform((30, 4)))
params = [w1, b1, w2]


@tf.function(jit_compile=True)
def step(xb, yb):
    with tf.GradientTape() as tape:
        logits = tf.sigmoid(xb @ w1 + b1) @ w2
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, logits))
    for p, g in zip(params, tape.gradient(loss, params)):
        p.assign_sub(0.1 * g)
    return loss


losses = []
for _ in range(300):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
