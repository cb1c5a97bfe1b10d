"""Features are standardised in NumPy inside the tape, which cuts the backbone off from the loss.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(48)
rng = np.random.default_rng(48)

x = rng.normal(size=(1024, 30)).astype("float32")
y = (x @ rng.normal(size=(30, 4))).argmax(1)
backbone = keras.Sequential([keras.Input((30,)), layers.Dense(32, activation="relu"), layers.Dense(8)])
head = keras.Sequential([keras.Input((8,)), layers.Dense(4)])
params = backbone.trainable_variables + head.trainable_variables
opt = keras.optimizers.SGD(0.1)

losses = []
for _ in range(120):
    i = rng.integers(0, 1024, 64)
    with tf.GradientTape() as tape:
        f = backbone(x[i]).numpy()
        f = (f - f.mean(0)) / (f.std(0) + 1e-6)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[i], head(f)))
    grads = tape.gradient(loss, params)
    opt.apply_gradients(zip(grads, params))
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
