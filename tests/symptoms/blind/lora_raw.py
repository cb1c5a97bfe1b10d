"""A LoRA adapter with a zero B matrix is fitted on top of frozen weights.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(92)
rng = np.random.default_rng(92)

w0 = tf.Variable(tf.random.normal((24, 32), stddev=0.2), trainable=False)
head = tf.Variable(tf.random.normal((32, 6), stddev=0.3), trainable=False)
a = tf.Variable(tf.random.normal((24, 4), stddev=0.2))
b = tf.Variable(tf.zeros((4, 32)))
shift = tf.random.normal((24, 2), stddev=0.3) @ tf.random.normal((2, 32), stddev=0.3)
opt = keras.optimizers.Adam(1e-2)

losses = []
for _ in range(200):
    xb = tf.constant(rng.normal(size=(64, 24)), tf.float32)
    target = tf.nn.gelu(xb @ (w0 + shift)) @ head
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.nn.gelu(xb @ w0 + xb @ a @ b) @ head - target))
    opt.apply(tape.gradient(loss, [a, b]), [a, b])
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
