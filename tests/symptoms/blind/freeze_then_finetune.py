"""A head is trained on a frozen base, then the base is unfrozen and fine-tuned.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(96)
rng = np.random.default_rng(96)

x = rng.normal(size=(2048, 16)).astype("float32")
y = (x @ rng.normal(size=(16, 4))).argmax(1)
base = keras.Sequential([keras.Input((16,)), layers.Dense(64, activation="relu"), layers.Dense(48, activation="relu")])
model = keras.Sequential([keras.Input((16,)), base, layers.Dense(4, activation="softmax")])

losses = []
for trainable, lr in [(False, 1e-2), (True, 1e-3)]:
    base.trainable = trainable
    model.compile(keras.optimizers.Adam(lr), "sparse_categorical_crossentropy")
    losses += model.fit(x, y, batch_size=64, epochs=5, verbose=0).history["loss"]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
