"""Hand-written causal attention masks with -Inf on purpose and learns to repeat the previous token.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(29)
rng = np.random.default_rng(29)

emb = tf.Variable(tf.random.normal((12, 24), stddev=0.5))
pos = tf.Variable(tf.random.normal((8, 24), stddev=0.5))
qkv = tf.Variable(tf.random.normal((24, 72), stddev=0.2))
out = tf.Variable(tf.random.normal((24, 12), stddev=0.2))
params = [emb, pos, qkv, out]
causal = np.tril(np.ones((8, 8), bool))
opt = keras.optimizers.Adam(5e-3)


@tf.function
def step(tokens):
    with tf.GradientTape() as tape:
        h = tf.gather(emb, tokens) + pos
        q, k, v = tf.split(h @ qkv, 3, -1)
        scores = tf.where(causal, tf.matmul(q, k, transpose_b=True) / 24**0.5, -np.inf)
        logits = (h + tf.nn.softmax(scores) @ v) @ out
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(tokens[:, :-1], logits[:, 1:]))
    opt.apply(tape.gradient(loss, params), params)
    return loss


losses = [float(step(rng.integers(0, 12, (32, 8)))) for _ in range(300)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
