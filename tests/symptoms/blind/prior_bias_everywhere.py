"""The focal-loss prior bias meant for the output layer is given to the hidden conv layers too, so their ReLUs never fire.

expect: ok symptom=dead_units
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(34)
rng = np.random.default_rng(34)

x = rng.random((768, 10, 10, 1)).astype("float32") * 0.5
y = (rng.random(768) < 0.3).astype("float32")
x[y == 1, 3:6, 3:6] += 0.5
prior = keras.initializers.Constant(-np.log(99.0))
model = keras.Sequential(
    [
        keras.Input((10, 10, 1)),
        layers.Conv2D(16, 3, activation="relu", bias_initializer=prior),
        layers.Conv2D(16, 3, activation="relu", bias_initializer=prior),
        layers.GlobalMaxPooling2D(),
        layers.Dense(1, bias_initializer=prior),
    ]
)
model.compile("adam", keras.losses.BinaryFocalCrossentropy(from_logits=True), steps_per_execution=4)
history = model.fit(x, y, batch_size=32, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
