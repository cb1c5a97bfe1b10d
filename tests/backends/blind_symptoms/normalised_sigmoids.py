"""Trains a stack of sigmoid layers on raw amounts, kept well-behaved by input and batch normalisation.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

SEED = 36
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
x = 40000 + 9000 * x
normalise = layers.Normalization(mean=x.mean(0), variance=x.var(0))
model = keras.Sequential([keras.Input((16,)), normalise])
for _ in range(5):
    model.add(layers.Dense(32))
    model.add(layers.BatchNormalization(momentum=0.9))
    model.add(layers.Activation("sigmoid"))
model.add(layers.Dense(4))
model.compile(keras.optimizers.Adam(5e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=12, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
