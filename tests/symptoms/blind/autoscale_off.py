"""Loss scaling is switched off for a many-output float16 regression with a small loss weight, so the gradient rounds to 0 at the cast.

expect: ok symptom=gradient_underflow
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(21)
rng = np.random.default_rng(21)

keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.normal(size=(2048, 10)).astype("float32")
y = (0.1 * x @ rng.normal(size=(10, 256))).astype("float32")
model = keras.Sequential(
    [
        keras.Input((10,)),
        layers.Dense(24, activation="relu"),
        layers.Dense(256),
        layers.Activation("linear", dtype="float32"),
    ]
)
model.compile(keras.optimizers.Adam(3e-3, epsilon=1e-12), "mse", loss_weights=[1e-4], auto_scale_loss=False)
history = model.fit(x, y, batch_size=128, epochs=10, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
