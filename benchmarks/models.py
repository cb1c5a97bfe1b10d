"""Keras models of several kinds and two TF1 graphs, each with a batch of made-up data."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

_CLASSES = 10


def mlp() -> tuple[Any, Any]:
    layers = [keras.layers.Dense(512, "relu") for _ in range(3)]
    model = keras.Sequential([keras.Input((784,)), *layers, keras.layers.Dense(_CLASSES)])
    return model, np.random.default_rng(0).normal(size=(256, 784)).astype("float32")


def tiny_mlp() -> tuple[Any, Any]:
    """Its step is nearly all fixed costs, so it shows what each call and each probe adds."""
    layers = [keras.layers.Dense(64, "relu") for _ in range(2)]
    model = keras.Sequential([keras.Input((64,)), *layers, keras.layers.Dense(_CLASSES)])
    return model, np.random.default_rng(0).normal(size=(32, 64)).astype("float32")


def cnn() -> tuple[Any, Any]:
    layers = []
    for filters in (32, 64, 128):
        layers += [keras.layers.Conv2D(filters, 3, padding="same", activation="relu"), keras.layers.MaxPool2D()]
    model = keras.Sequential([keras.Input((32, 32, 3)), *layers, keras.layers.Flatten(), keras.layers.Dense(_CLASSES)])
    return model, np.random.default_rng(0).normal(size=(64, 32, 32, 3)).astype("float32")


def transformer() -> tuple[Any, Any]:
    tokens = keras.Input((64,), dtype="int32")
    x = keras.layers.Embedding(1000, 128)(tokens)
    for _ in range(2):
        x = keras.layers.LayerNormalization()(x + keras.layers.MultiHeadAttention(4, 32)(x, x))
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(128)(keras.layers.Dense(512, "relu")(x)))
    model = keras.Model(tokens, keras.layers.Dense(_CLASSES)(keras.layers.GlobalAveragePooling1D()(x)))
    return model, np.random.default_rng(0).integers(0, 1000, (32, 64)).astype("int32")


def mobilenet() -> tuple[Any, Any]:
    """Its 11,000 small ops show a cost for each op, as a GPU would."""
    model = keras.applications.MobileNetV2((32, 32, 3), weights=None, classes=_CLASSES, classifier_activation=None)
    return model, np.random.default_rng(0).normal(size=(8, 32, 32, 3)).astype("float32")


MODELS: dict[str, Callable[[], tuple[Any, Any]]] = {
    "MLP": mlp,
    "CNN": cnn,
    "transformer": transformer,
    "MobileNetV2": mobilenet,
    "tiny MLP": tiny_mlp,
}


def compiled_model(name: str, *, xla: bool = False, eager: bool = False) -> tuple[Any, tuple[Any, Any]]:
    """A new model with Adam, and a batch for it."""
    keras.utils.set_random_seed(0)
    model, inputs = MODELS[name]()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(1e-4), loss, jit_compile=xla, run_eagerly=eager)
    model.optimizer.build(model.trainable_variables)
    return model, (tf.constant(inputs), tf.constant(np.arange(len(inputs)) % _CLASSES))


def training_step(name: str, *, xla: bool = False, eager: bool = False) -> Callable[[], float]:
    """Keras's own step, which is traced at its first call."""
    model, batch = compiled_model(name, xla=xla, eager=eager)
    step = model.train_step if eager else tf.function(model.train_step, jit_compile=xla)
    return lambda: float(step(batch)["loss"])


def session_step(name: str) -> Callable[[], float]:
    """The MLP or the CNN as a TF1 graph, with Adam."""
    v1 = tf.compat.v1
    v1.disable_v2_behavior()
    shape = (256, 784) if name == "MLP" else (64, 32, 32, 3)
    x = fed = v1.placeholder(tf.float32, (None, *shape[1:]))

    def weights(*dimensions: int) -> Any:
        return v1.Variable(v1.glorot_uniform_initializer(seed=0)(dimensions))

    for width in (512, 512, 512) if name == "MLP" else (32, 64, 128):
        if name == "MLP":
            x = tf.nn.relu(x @ weights(int(x.shape[-1]), width) + weights(width))
        else:
            x = tf.nn.conv2d(x, weights(3, 3, int(x.shape[-1]), width), 1, "SAME") + weights(width)
            x = tf.nn.max_pool2d(tf.nn.relu(x), 2, 2, "VALID")
    features = x.shape[1:].num_elements()
    logits = tf.reshape(x, (-1, features)) @ weights(features, _CLASSES) + weights(_CLASSES)
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(np.arange(shape[0]) % _CLASSES, logits))
    train, session = v1.train.AdamOptimizer(1e-4).minimize(loss), v1.Session()
    session.run(v1.global_variables_initializer())
    feed = {fed: np.random.default_rng(0).normal(size=shape).astype("float32")}
    return lambda: float(session.run([loss, train], feed)[0])
