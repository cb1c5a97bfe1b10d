"""Cosine warm restarts lift the learning rate again and again while the loss trends down.

expect: ok symptom=none
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(72)
rng = np.random.default_rng(72)

x = rng.normal(size=(2048, 8)).astype("float32")
y = np.sin(x[:, :1]) + x[:, 1:2] * x[:, 2:3]
model = keras.Sequential(
    [
        keras.Input((8,)),
        layers.Dense(48, activation="relu"),
        layers.Dense(48, activation="relu"),
        layers.Dense(1),
    ]
)
schedule = keras.optimizers.schedules.CosineDecayRestarts(0.05, 128, t_mul=1.0)
model.compile(keras.optimizers.SGD(schedule, momentum=0.9, global_clipnorm=1.0), "mse", steps_per_execution=16)
history = model.fit(x, y, batch_size=64, epochs=16, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
