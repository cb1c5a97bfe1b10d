"""Ten sigmoid convolutions without normalisation pass almost no gradient back to the first.

expect: ok symptom=vanishing_gradient
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(75)
rng = np.random.default_rng(75)

y = rng.integers(0, 4, 1024)
x = (rng.normal(size=(4, 16, 2))[y] + rng.normal(size=(1024, 16, 2))).astype("float32")
inputs = h = keras.Input((16, 2))
for _ in range(10):
    h = layers.Conv1D(12, 3, padding="same", activation="sigmoid")(h)
outputs = layers.Dense(4, activation="softmax")(layers.Flatten()(h))

model = keras.Model(inputs, outputs)
model.compile(keras.optimizers.SGD(0.02, momentum=0.9), "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=32, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
