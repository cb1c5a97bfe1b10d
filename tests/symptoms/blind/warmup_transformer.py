"""A transformer block with padding masks is warmed up from a learning rate of 0.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(33)
rng = np.random.default_rng(33)

x = rng.integers(1, 30, (1024, 12))
x[np.arange(12) >= rng.integers(4, 13, (1024, 1))] = 0
y = (x == 7).any(1).astype("float32")
tokens = keras.Input((12,), dtype="int32")
h = layers.Embedding(30, 16, mask_zero=True)(tokens)
h = layers.LayerNormalization()(h + layers.MultiHeadAttention(2, 8)(h, h))
h = layers.LayerNormalization()(h + layers.Dense(16)(layers.Dense(32, activation="gelu")(h)))
model = keras.Model(tokens, layers.Dense(1)(layers.GlobalAveragePooling1D()(h)))
schedule = keras.optimizers.schedules.CosineDecay(0.0, 160, warmup_target=3e-3, warmup_steps=40)
model.compile(keras.optimizers.AdamW(schedule), keras.losses.BinaryCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=32, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
