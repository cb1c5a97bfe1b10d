"""A static loss scale is applied the wrong way round, dividing the loss, so the float16 gradients flush to 0.

expect: ok symptom=gradient_underflow
"""

import numpy as np
import tensorflow as tf

tf.random.set_seed(0)
rng = np.random.default_rng(0)

x = rng.normal(size=(1024, 20)).astype("float16")
y = (x @ rng.normal(size=(20, 5))).argmax(1)
w1 = tf.Variable(tf.random.normal((20, 32), stddev=0.2))
w2 = tf.Variable(tf.random.normal((32, 5), stddev=0.1))
LOSS_SCALE = 2.0**17

losses = []
for _ in range(150):
    i = rng.integers(0, 1024, 256)
    with tf.GradientTape() as tape:
        logits = tf.nn.relu(x[i] @ tf.cast(w1, tf.float16)) @ tf.cast(w2, tf.float16)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[i], tf.cast(logits, tf.float32)))
        scaled = loss / LOSS_SCALE
    grads = tape.gradient(scaled, [w1, w2])
    for w, g in zip([w1, w2], grads):
        w.assign_sub(0.3 * g * LOSS_SCALE)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
