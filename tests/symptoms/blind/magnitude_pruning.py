"""Gradual magnitude pruning masks nine tenths of a layer's weights, whose gradients are then exactly zero by design.

expect: ok symptom=none
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(92)
rng = np.random.default_rng(92)

x = rng.normal(size=(2048, 30)).astype("float32")
y = x[:, :3].argmax(1)
w1 = tf.Variable(tf.random.normal((30, 48), stddev=0.1))
w2 = tf.Variable(tf.random.normal((48, 3), stddev=0.1))
keep = tf.Variable(tf.ones((30, 48)), trainable=False)

losses = []
for n in range(400):
    if n % 30 == 0 and n <= 270:
        size = np.abs((w1 * keep).numpy())
        keep.assign((size >= np.quantile(size, n / 300)).astype("float32"))
    i = rng.integers(0, 2048, 64)
    with tf.GradientTape() as tape:
        logits = tf.nn.relu(x[i] @ (w1 * keep)) @ w2
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[i], logits))
    for w, g in zip([w1, w2], tape.gradient(loss, [w1, w2])):
        w.assign_sub(0.2 * g)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
