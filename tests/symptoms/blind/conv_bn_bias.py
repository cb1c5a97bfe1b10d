"""A conv net keeps its redundant biases in front of batch norm and is checked on validation data.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(92)
rng = np.random.default_rng(92)

y = rng.integers(0, 4, 1024)
x = (rng.normal(size=(4, 10, 10, 1))[y] + 1.5 * rng.normal(size=(1024, 10, 10, 1))).astype("float32")
model = keras.Sequential(
    [
        keras.Input((10, 10, 1)),
        layers.Conv2D(8, 3),
        layers.BatchNormalization(momentum=0.9),
        layers.ReLU(),
        layers.MaxPooling2D(),
        layers.Conv2D(16, 3),
        layers.BatchNormalization(momentum=0.9),
        layers.ReLU(),
        layers.Flatten(),
        layers.Dense(4, activation="softmax"),
    ]
)
model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
history = model.fit(x, y, batch_size=32, epochs=7, validation_split=0.125, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
