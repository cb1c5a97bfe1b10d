"""Mixed precision starts from a very high loss scale, which settles after a few skipped updates.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(59)
rng = np.random.default_rng(59)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 20)).astype("float32")
y = (x @ rng.normal(size=(20, 5))).argmax(1)
model = keras.Sequential(
    [
        keras.Input((20,)),
        layers.Dense(48, activation="relu"),
        layers.Dense(48, activation="relu"),
        layers.Dense(5),
        layers.Activation("softmax", dtype="float32"),
    ]
)
opt = keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(2e-3), initial_scale=2.0**24)
model.compile(opt, "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=64, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
