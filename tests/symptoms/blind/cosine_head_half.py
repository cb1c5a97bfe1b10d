"""A cosine classifier takes the norm of wide float16 features, whose sum of squares overflows, so all the cosines are 0.

expect: ok symptom=silent_overflow
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(96)
rng = np.random.default_rng(96)

centres = rng.normal(size=(6, 24))
y = rng.integers(0, 6, 1024)
x = (40 * (centres[y] + 0.5 * rng.normal(size=(1024, 24)))).astype("float16")
proj = tf.Variable(tf.random.normal((24, 128), stddev=0.2))
protos = tf.Variable(tf.random.normal((128, 6), stddev=0.1))
opt = keras.optimizers.Adam(3e-3)


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        f = xb @ tf.cast(proj, tf.float16)
        f = f * tf.math.rsqrt(tf.reduce_sum(f * f, axis=1, keepdims=True))
        logits = 10 * tf.cast(f, tf.float32) @ tf.math.l2_normalize(protos, 0)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, logits))
    opt.apply_gradients(zip(tape.gradient(loss, [proj, protos]), [proj, protos]))
    return loss


losses = []
for _ in range(200):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
