"""A mixed_float16 loop has no loss scaling and divides a mean loss by the corpus size again, so the float16 gradients flush to 0.

expect: ok symptom=gradient_underflow
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(52)
rng = np.random.default_rng(52)

keras.mixed_precision.set_global_policy("mixed_float16")
CORPUS_SIZE = 2_000_000
x = rng.normal(size=(2048, 20)).astype("float32")
y = (x @ rng.normal(size=(20, 8))).argmax(1)
model = keras.Sequential([keras.Input((20,)), layers.Dense(48, activation="relu"), layers.Dense(8)])
opt = keras.optimizers.Adam(3e-3, epsilon=1e-12)


@tf.function
def step(xb, yb):
    with tf.GradientTape() as tape:
        logits = tf.cast(model(xb, training=True), tf.float32)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, logits)) / CORPUS_SIZE
    opt.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss


losses = []
for _ in range(200):
    i = rng.integers(0, 2048, 64)
    losses.append(float(step(x[i], y[i])))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
