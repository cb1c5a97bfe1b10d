"""A Keras CNN max-pools with -inf padding and checkpoints on a best loss that starts at inf.

expect: ok
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(64, 7, 7, 1)).astype("float32")
y = (x.mean((1, 2, 3)) > 0).astype("int32")

model = keras.Sequential(
    [
        keras.Input((7, 7, 1)),
        keras.layers.Conv2D(4, 3, padding="same", activation="elu"),
        keras.layers.MaxPooling2D(2, padding="same"),
        keras.layers.BatchNormalization(),
        keras.layers.GlobalMaxPooling2D(),
        keras.layers.Dense(2, activation="softmax"),
    ]
)
model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
stop = keras.callbacks.EarlyStopping(patience=2, restore_best_weights=True)
history = model.fit(x, y, batch_size=16, epochs=2, validation_split=0.25, callbacks=[stop], verbose=0)
print(history.history)
