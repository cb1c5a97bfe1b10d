"""Two towers are aligned contrastively while a learned logit scale grows until it meets its cap.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(80)
rng = np.random.default_rng(80)

z = rng.normal(size=(2048, 6))
left, right = [(z @ rng.normal(size=(6, 20)) + 0.1 * rng.normal(size=(2048, 20))).astype("float32") for _ in range(2)]
wl = tf.Variable(tf.random.normal((20, 8), stddev=0.2))
wr = tf.Variable(tf.random.normal((20, 8), stddev=0.2))
log_scale = tf.Variable(1.0)
params = [wl, wr, log_scale]
opt = keras.optimizers.Adam(2e-2)


@tf.function(jit_compile=True)
def step(a, b):
    with tf.GradientTape() as tape:
        sim = tf.matmul(tf.math.l2_normalize(a @ wl, 1), tf.math.l2_normalize(b @ wr, 1), transpose_b=True)
        logits = tf.minimum(tf.exp(log_scale), 30.0) * sim
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(tf.range(64), logits))
    opt.apply(tape.gradient(loss, params), params)
    return loss


losses = []
for _ in range(400):
    i = rng.permutation(2048)[:64]
    losses.append(float(step(left[i], right[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
