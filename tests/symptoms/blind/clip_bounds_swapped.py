"""The bounds of a clip on the predictions are swapped, so the output is constant and every gradient is exactly 0.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(88)
rng = np.random.default_rng(88)

x = rng.normal(size=(1024, 10)).astype("float32")
y = (x[:, :1] - x[:, 1:2] > 0).astype("float32")
w1 = tf.Variable(tf.random.normal((10, 24), stddev=0.3))
w2 = tf.Variable(tf.random.normal((24, 1), stddev=0.2))
opt = keras.optimizers.Adam(1e-2)
EPS = 1e-4


def objective(xb, yb):
    p = tf.sigmoid(tf.tanh(xb @ w1) @ w2)
    p = tf.minimum(tf.maximum(p, 1 - EPS), EPS)
    return -tf.reduce_mean(yb * tf.math.log(p) + (1 - yb) * tf.math.log(1 - p))


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = objective(xb, yb)
    opt.apply(tape.gradient(loss, [w1, w2]), [w1, w2])
    return loss


losses = []
for _ in range(200):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
