"""A weighted classifier for a 2% class has a jumpy loss, because many batches hold no positive at all.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(76)
rng = np.random.default_rng(76)

y = (rng.random(4096) < 0.02).astype("int32")
x = (rng.normal(size=(4096, 16)) + y[:, None] * rng.normal(size=16) * 0.8).astype("float32")
model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(32),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.Dropout(0.3),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(3e-3), "binary_crossentropy", metrics=[keras.metrics.AUC()])
history = model.fit(x, y, batch_size=32, epochs=5, class_weight={0: 1.0, 1: 30.0}, validation_split=0.125, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
