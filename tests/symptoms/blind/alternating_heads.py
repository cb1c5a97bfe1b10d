"""Two tasks take turns, so on each step one head has no gradient while the other learns.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(49)
rng = np.random.default_rng(49)

trunk = keras.Sequential([keras.Input((10,)), layers.Dense(32, activation="relu")])
heads = [keras.Sequential([keras.Input((32,)), layers.Dense(3)]) for _ in range(2)]
rules = rng.normal(size=(2, 10, 3))
params = trunk.trainable_variables + [v for head in heads for v in head.trainable_variables]
opt = keras.optimizers.Adam(1e-2)
opt.build(params)

losses = []
for n in range(200):
    task = n % 2
    xb = rng.normal(size=(64, 10)).astype("float32")
    yb = (xb @ rules[task]).argmax(1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(yb, heads[task](trunk(xb))))
    opt.apply_gradients([(g, v) for g, v in zip(tape.gradient(loss, params), params) if g is not None])
    losses.append(float(loss))

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
