"""Trainings for the health view."""

from .dumps import copy_of, file_of, payloads, rewrite

DEAD_LAYER = """\
import keras
import numpy as np

keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(400, 4)).astype("float32")
y = x[:, :1] * 3
far_below = keras.initializers.Constant(-20)
model = keras.Sequential([keras.Input((4,))])
model.add(keras.layers.Dense(8, "relu", name="hidden_1"))
model.add(keras.layers.Dense(8, "relu", name="hidden_2", bias_initializer=far_below))
model.add(keras.layers.Dense(1, name="head"))
model.compile("sgd", "mse")
history = model.fit(x, y, batch_size=4, shuffle=False, verbose=0)
"""
DEAD_THEN_NAN = DEAD_LAYER + "model.fit(x[:4], y[:4] * np.nan, batch_size=4, verbose=0)\n"

IN_FLOAT32 = """\
import keras
import numpy as np

keras.utils.set_random_seed(0)
keras.mixed_precision.set_global_policy("float32")
x = np.random.default_rng(0).normal(size=(768, 8)).astype("float32")
y = (x[:, 0] > 0).astype("int32")
x[256:] *= 2000


class Normalize(keras.layers.Layer):
    def call(self, hidden):
        power = keras.ops.mean(hidden * hidden, -1, keepdims=True)
        return hidden / keras.ops.sqrt(power + 1e-3)


model = keras.Sequential([keras.Input((8,))])
model.add(keras.layers.Dense(16, name="embed"))
model.add(Normalize(name="norm"))
model.add(keras.layers.Dense(16, "tanh", name="hidden"))
model.add(keras.layers.Dense(2, dtype="float32", name="head"))
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(keras.optimizers.Adam(0.01), loss)
model.fit(x, y, batch_size=8, shuffle=False, verbose=0)
"""
IN_MIXED_PRECISION = IN_FLOAT32.replace('policy("float32")', 'policy("mixed_float16")')

SHALLOW_AND_DEEP = """\
import tensorflow as tf

def trainer(name, depth):
    weights = [tf.Variable(tf.eye(2), name=f"{name}_{i}") for i in range(depth)]

    @tf.function
    def step(hidden):
        with tf.GradientTape() as tape:
            for weight in weights:
                hidden = hidden @ weight
            loss = tf.reduce_mean(hidden**2)
        for weight, gradient in zip(weights, tape.gradient(loss, weights)):
            weight.assign_sub(1e-4 * gradient)
        return loss

    return step

for step in trainer("shallow", 2), trainer("deep", 90):
    for _ in range(20):
        step(tf.ones((1, 2)))
"""
MARKUP = "<img id>"  # As long as the name that it replaces.


def copy_health_dumps(record, logdir):
    sources = {
        "dead": DEAD_LAYER,
        "markup": DEAD_LAYER,
        "then NaN": DEAD_THEN_NAN,
        "float32": IN_FLOAT32,
        "mixed": IN_MIXED_PRECISION,
        "two": SHALLOW_AND_DEEP,
    }
    for name, source in sources.items():
        copy_of(record.own(source), logdir / name)
    copy_of(record.program(DEAD_LAYER, None, recorder="guard"), logdir / "guarded training")
    # No framework allows such a name, but a dump may come from anyone.
    file = file_of(logdir / "markup", "annotations")
    rewrite(file, [payload.replace(b"hidden_2", MARKUP.encode()) for payload in payloads(file)])
