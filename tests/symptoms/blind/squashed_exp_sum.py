"""A manual float16 softmax caps each score so that exp is finite, but the row sum still overflows and all attention weights are 0.

expect: ok symptom=silent_overflow
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(82)
rng = np.random.default_rng(82)

memory = rng.normal(size=(512, 40, 8)).astype("float32")
memory[..., 0] = 12.0  # a constant calibration channel
y = (memory[..., 1].mean(1, keepdims=True) * 6).astype("float32")
query = tf.Variable(tf.ones((8, 1)) * [[0.8], [0.1], [0.1], [0.1], [0.1], [0.1], [0.1], [0.1]])
w = tf.Variable(tf.random.normal((8, 1), stddev=0.05))
b = tf.Variable(0.0)
params = [query, w, b]
opt = keras.optimizers.Adam(1e-2)

losses = []
for _ in range(150):
    i = rng.integers(0, 512, 32)
    with tf.GradientTape() as tape:
        m = tf.cast(memory[i], tf.float16)
        e = tf.exp(tf.minimum(m @ tf.cast(query, tf.float16), 11.0))
        attention = e / tf.reduce_sum(e, 1, keepdims=True)
        pooled = tf.cast(tf.reduce_sum(attention * m, 1), tf.float32)
        loss = tf.reduce_mean(tf.square(pooled @ w + b - y[i]))
    opt.apply(tape.gradient(loss, params), params)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
