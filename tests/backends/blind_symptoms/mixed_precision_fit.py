"""Trains a classifier under the mixed_float16 policy with Keras's automatic loss scaling.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

SEED = 34
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(48, activation="relu"),
        layers.Dropout(0.2),
        layers.Dense(32, activation="relu"),
        layers.Dense(4),
        layers.Activation("softmax", dtype="float32"),
    ]
)
model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
losses = model.fit(x, y, batch_size=64, epochs=12, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
