"""A 1-D ResNet starts the last batch norm of each block with gamma at zero.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(70)
rng = np.random.default_rng(70)

y = rng.integers(0, 5, 1024)
x = (rng.normal(size=(5, 16, 2))[y] + 1.5 * rng.normal(size=(1024, 16, 2))).astype("float32")
inputs = keras.Input((16, 2))
h = layers.Conv1D(12, 3, padding="same")(inputs)
for _ in range(3):
    r = layers.ReLU()(layers.BatchNormalization()(layers.Conv1D(12, 3, padding="same")(h)))
    r = layers.BatchNormalization(gamma_initializer="zeros")(layers.Conv1D(12, 3, padding="same")(r))
    h = layers.ReLU()(h + r)
model = keras.Model(inputs, layers.Dense(5, activation="softmax")(layers.Flatten()(h)))
model.compile(keras.optimizers.SGD(0.02, momentum=0.9), "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=32, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
