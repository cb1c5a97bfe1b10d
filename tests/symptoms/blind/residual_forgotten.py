"""Each block scales its branch by 0.1 but the skip connection was left out, so the gradient loses a factor of ten per block.

expect: ok symptom=vanishing_gradient
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(5)
rng = np.random.default_rng(5)

x = rng.normal(size=(1024, 16)).astype("float32")
y = (x @ rng.normal(size=(16, 3))).argmax(1)
blocks = [layers.Dense(32, activation="elu", bias_initializer="random_normal") for _ in range(8)]
head = layers.Dense(3)
opt = keras.optimizers.SGD(0.1)

losses = []
for _ in range(120):
    i = rng.integers(0, 1024, 64)
    with tf.GradientTape() as tape:
        h = x[i]
        for block in blocks:
            h = 0.1 * block(h)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[i], head(h)))
    params = [v for layer in blocks + [head] for v in layer.trainable_variables]
    grads = tape.gradient(loss, params)
    opt.apply(grads, params)
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
