"""The programs that the Graph, History and Tensor views are tested on."""

# The gradient of a square root fails in the fifth of twelve timesteps, in step 1.
LSTM_GRADIENT = """
import keras, numpy as np, tensorflow as tf

def activation(value):
    return tf.sqrt(tf.abs(value))

keras.utils.set_random_seed(0)
x = np.random.rand(16, 12, 3).astype("float32") + 0.1
x[10, :5] = 0
lstm = keras.layers.LSTM(4, activation=activation, use_bias=False)
model = keras.Sequential([keras.Input((12, 3)), lstm, keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(x, np.random.rand(16, 1), batch_size=8, shuffle=False, verbose=0)
"""

# A loop in a loop, in a loop of steps. Each root is that of its own number, and its gradient is 0.5 over the root.
NUMBERED_ROOTS = """
import tensorflow as tf

w = tf.Variable(1.0)

@tf.function
def train():
    for step in tf.range(2.0):
        with tf.GradientTape() as tape:
            total = 0.0
            for row in tf.range(2.0):
                for column in tf.range(COLUMNS + row):
                    total += tf.sqrt(w * (1 + 10000 * step + 1000 * row + column))
        w.assign_sub(0 * tape.gradient(total, w))

train()
"""

# Epochs of four steps, of which the last has a short batch. Validation has two batches, of far larger values.
FIT_WITH_VALIDATION = """
import keras, numpy as np

keras.utils.set_random_seed(0)
x, y = np.random.rand(14, 2), np.random.rand(14)
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(x, y, batch_size=4, epochs=EPOCHS, validation_data=(1000 + x[:8], y[:8]), verbose=0)
"""

BAD_LABEL = """
import numpy as np, tensorflow as tf

w = tf.Variable(np.ones(40))

@tf.function
def train_step(features, mask, counts, labels):
    with tf.GradientTape() as tape:
        scores = tf.nn.softmax(features * w + mask)
        loss = tf.reduce_mean(tf.square(scores[:, 0] - labels))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss

features, mask = np.full((6, 40), 6.882974042501693e130), np.where(np.arange(40) < 30, 0, -np.inf)
for label in (1.0, np.nan):
    labels = np.array([1, 1, 1, 1, label, 1])
    train_step(*map(tf.constant, (features, mask, np.arange(-2, 4), labels)))
"""


def pane_dumps(record):
    return {
        "lstm": record.own(LSTM_GRADIENT),
        "stock lstm": record.program(LSTM_GRADIENT),
        "roots": record.own(NUMBERED_ROOTS.replace("COLUMNS", "50")),
        "stock roots": record.program(NUMBERED_ROOTS.replace("COLUMNS", "3"), "FULL_TENSOR"),
        "validation": record.own(FIT_WITH_VALIDATION.replace("EPOCHS", "30")),
        "bad label": record.program(BAD_LABEL, None, recorder="guard"),
    }
