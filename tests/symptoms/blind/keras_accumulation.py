"""The optimizer accumulates eight batches per update and keeps an average of the weights.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(79)
rng = np.random.default_rng(79)

x = rng.normal(size=(2048, 10)).astype("float32")
y = (x @ rng.normal(size=(10, 4))).argmax(1)
model = keras.Sequential(
    [
        keras.Input((10,)),
        layers.Dense(48, activation="relu"),
        layers.Dropout(0.3),
        layers.Dense(4, activation="softmax"),
    ]
)
opt = keras.optimizers.AdamW(2e-2, gradient_accumulation_steps=8, use_ema=True, ema_momentum=0.9)
model.compile(opt, "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=16, epochs=4, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
