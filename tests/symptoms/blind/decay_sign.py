"""Hand-written weight decay has the wrong sign and no learning-rate factor, so the weights grow by a tenth every step.

expect: ok symptom=growth
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(80)
rng = np.random.default_rng(80)

x = rng.normal(size=(1024, 16)).astype("float32")
y = (x @ rng.normal(size=(16, 4))).argmax(1)
w1 = tf.Variable(tf.random.normal((16, 32), stddev=0.25))
w2 = tf.Variable(tf.random.normal((32, 4), stddev=0.2))
LR, DECAY = 0.02, 0.1


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, tf.nn.relu(xb @ w1) @ w2))
    for p, g in zip([w1, w2], tape.gradient(loss, [w1, w2])):
        p.assign_sub(LR * g - DECAY * p)
    return loss


losses = []
for _ in range(360):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
