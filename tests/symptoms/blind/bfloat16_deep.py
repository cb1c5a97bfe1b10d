"""A ten-layer pre-norm residual network trains in bfloat16.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(89)
rng = np.random.default_rng(89)

keras.mixed_precision.set_global_policy("mixed_bfloat16")
x = rng.normal(size=(1024, 12)).astype("float32")
y = (x[:, 0] * x[:, 1] > 0).astype("float32")
inputs = keras.Input((12,))
h = layers.Dense(24)(inputs)
for _ in range(5):
    h = h + layers.Dense(24)(layers.Dense(32, activation="silu")(layers.LayerNormalization()(h)))
model = keras.Model(inputs, layers.Dense(1, dtype="float32")(h))
model.compile(keras.optimizers.Adam(3e-3), keras.losses.BinaryCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=64, epochs=14, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
