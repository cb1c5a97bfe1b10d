"""Programs that the comparison's tests change in one way each."""

KERAS = """
import keras
import numpy as np

keras.mixed_precision.set_global_policy("float32")
keras.utils.set_random_seed(1)
data = np.random.default_rng(0)
x = data.normal(size=(640, 12)).astype("float32")
y = (x[:, :3].sum(axis=1) > 0).astype("int32")


class Scale(keras.layers.Layer):
    def call(self, h):
        h = h * 1.5
        return h * keras.ops.rsqrt(keras.ops.mean(keras.ops.square(h), axis=-1, keepdims=True) + 1e-3)


model = keras.Sequential([
    keras.Input((12,)),
    keras.layers.Dense(32, name="first"),
    keras.layers.BatchNormalization(),
    keras.layers.Activation("relu"),
    Scale(),
    keras.layers.Dense(16, activation="tanh", name="second"),
    keras.layers.Dense(2, dtype="float32"),
])
optimizer = keras.optimizers.Adam(0.003)
model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
model.fit(x, y, batch_size=32, epochs=2, shuffle=False, verbose=0)
"""

LOOP = """
import numpy as np
import tensorflow as tf

dtype = tf.float32
data, start = np.random.default_rng(0), np.random.default_rng(1)
w1 = tf.Variable(start.normal(size=(8, 16)) * 0.3, dtype=tf.float32, name="w1")
w2 = tf.Variable(start.normal(size=(16, 1)) * 0.3, dtype=tf.float32, name="w2")


@tf.function
def train(x, y):
    with tf.GradientTape() as tape:
        hidden = tf.matmul(tf.cast(x, dtype), tf.cast(w1, dtype))
        hidden = tf.tanh(hidden)
        out = tf.cast(tf.matmul(hidden, tf.cast(w2, dtype)), tf.float32)
        loss = tf.reduce_mean(tf.square(out - y)) * 1.0
    for w, gradient in zip([w1, w2], tape.gradient(loss, [w1, w2])):
        w.assign_sub(0.05 * gradient)
    return loss


for step in range(30):
    x = data.normal(size=(16, 8)).astype("float32")
    train(tf.constant(x), tf.constant(x[:, :1] - x[:, 1:2]))
"""
EAGER = LOOP.replace("@tf.function\n", "")

HALF = "dtype = tf.float32", "dtype = tf.float16"
MIXED = 'policy("float32")', 'policy("mixed_float16")'


def line_of(source, code):
    return next(number for number, line in enumerate(source.splitlines(), 1) if code in line)


def changed(source, *changes):
    """`changes` are old and new texts in turn."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source
