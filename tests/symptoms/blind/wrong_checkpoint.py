"""A callback meant to restore the best weights restores the untrained ones at the start of the last epoch.

expect: ok symptom=spike symptom_step=224
"""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(78)
rng = np.random.default_rng(78)

x = rng.normal(size=(2048, 8)).astype("float32")
y = (2 * x @ rng.normal(size=(8, 2)) + 0.05 * rng.normal(size=(2048, 2))).astype("float32")


class RestoreBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.best, self.weights = 0.0, self.model.get_weights()

    def on_epoch_end(self, epoch, logs=None):
        if logs["loss"] < self.best:
            self.best, self.weights = logs["loss"], self.model.get_weights()
        if epoch == 6:
            self.model.set_weights(self.weights)
            self.model.optimizer.learning_rate = 1e-4


model = keras.Sequential([keras.Input((8,)), layers.Dense(32, activation="relu"), layers.Dense(2)])
model.compile(keras.optimizers.Adam(2e-2), "mse")
history = model.fit(x, y, batch_size=64, epochs=8, callbacks=[RestoreBest()], verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
