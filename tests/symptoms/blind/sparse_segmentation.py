"""A segmentation net finds one small object per image, so nearly all its output sigmoids are rightly near 0.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(13)
rng = np.random.default_rng(13)

y = np.zeros((512, 14, 14, 1), "float32")
for mask, (r, c) in zip(y, rng.integers(0, 12, (512, 2))):
    mask[r : r + 2, c : c + 2] = 1
x = (y + 0.15 * rng.normal(size=y.shape)).astype("float32")
model = keras.Sequential(
    [
        keras.Input((14, 14, 1)),
        layers.Conv2D(8, 3, padding="same", activation="relu"),
        layers.Conv2D(8, 3, padding="same", activation="relu"),
        layers.Conv2D(1, 1, activation="sigmoid", bias_initializer=keras.initializers.Constant(-4.0)),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "binary_crossentropy")
history = model.fit(x, y, batch_size=16, epochs=7, validation_split=0.125, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
