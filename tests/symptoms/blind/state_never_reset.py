"""A running context is summed with a factor above 1 and never reset, so a float16 state climbs toward its limit and drowns the input.

expect: ok symptom=growth
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(84)
rng = np.random.default_rng(84)

x = rng.normal(0.2, 1.0, size=(1024, 12)).astype("float32")
y = (x @ rng.normal(size=(12, 3))).argmax(1)
context = tf.Variable(tf.zeros(12, tf.float16), trainable=False)
w = tf.Variable(tf.random.normal((12, 3), stddev=0.1))
opt = keras.optimizers.Adam(1e-2)
MOMENTUM = 0.05


@tf.function
def step(xb, yb):
    context.assign((1 + MOMENTUM) * context + MOMENTUM * tf.cast(tf.reduce_mean(xb, 0), tf.float16))
    with tf.GradientTape() as tape:
        logits = (xb - tf.cast(context, tf.float32)) @ w
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, logits))
    opt.apply(tape.gradient(loss, [w]), [w])
    return loss


losses = []
for _ in range(235):
    i = rng.integers(0, 1024, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
