"""Hand-written clipping sums squared float16 gradients, the norm overflows, and every clipped gradient becomes 0.

expect: ok symptom=silent_overflow
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(17)
rng = np.random.default_rng(17)

x = rng.normal(size=(1024, 16)).astype("float16")
y = (x @ rng.normal(size=(16, 4))).astype("float32")
w1 = tf.Variable(tf.random.normal((16, 32), stddev=0.25))
w2 = tf.Variable(tf.random.normal((32, 4), stddev=0.2))
SCALE = 512.0


@tf.function
def step(xb, yb):
    half = [tf.cast(w, tf.float16) for w in (w1, w2)]
    with tf.GradientTape() as tape:
        tape.watch(half)
        loss = tf.reduce_mean(tf.square(tf.cast(tf.nn.relu(xb @ half[0]) @ half[1], tf.float32) - yb))
        scaled = loss * SCALE
    grads = tape.gradient(scaled, half)
    norm = tf.sqrt(tf.add_n([tf.reduce_sum(g * g) for g in grads]))
    for w, g in zip((w1, w2), grads):
        w.assign_sub(0.05 * tf.cast(g * tf.minimum(SCALE / norm, 1.0), tf.float32) / SCALE)
    return loss


losses = []
for _ in range(200):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
