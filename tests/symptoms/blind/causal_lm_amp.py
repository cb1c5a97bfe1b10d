"""A causal transformer language model trains in mixed float16 with its large negative attention mask.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(11)
rng = np.random.default_rng(11)

keras.mixed_precision.set_global_policy("mixed_float16")
seq = (rng.integers(0, 16, (512, 1)) + np.arange(9) * rng.integers(1, 4, (512, 1))) % 16
x, y = seq[:, :-1], seq[:, 1:]
tokens = keras.Input((8,), dtype="int32")
h = layers.Embedding(16, 16)(tokens)
n = layers.LayerNormalization()(h)
h = h + layers.MultiHeadAttention(2, 8)(n, n, use_causal_mask=True)
h = h + layers.Dense(16)(layers.Dense(32, activation="relu")(layers.LayerNormalization()(h)))
model = keras.Model(tokens, layers.Dense(16, dtype="float32")(h))
model.compile(keras.optimizers.Adam(1e-2), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=16, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
