"""A deep tanh network starts from weights of stddev 0.01 and biases of 0.1, so the gradient shrinks about twentyfold per layer.

expect: ok symptom=vanishing_gradient
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(46)
rng = np.random.default_rng(46)

x = rng.normal(size=(1024, 24)).astype("float32")
y = np.sin(x[:, :1]) + x[:, 1:2]
sizes = [24] * 9 + [1]
ws = [tf.Variable(tf.random.normal(s, stddev=0.01)) for s in zip(sizes, sizes[1:])]
bs = [tf.Variable(tf.fill([n], 0.1)) for n in sizes[1:]]
opt = keras.optimizers.SGD(0.03, momentum=0.9)


def objective(h, target):
    for w, b in zip(ws[:-1], bs[:-1]):
        h = tf.tanh(h @ w + b)
    return tf.reduce_mean(tf.square(h @ ws[-1] + bs[-1] - target))


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        loss = objective(xb, yb)
    opt.apply(tape.gradient(loss, ws + bs), ws + bs)
    return loss


losses = []
for _ in range(250):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
