"""Keras models of three kinds, each with a batch of made-up data."""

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


MODELS: dict[str, Callable[[], tuple[Any, Any]]] = {
    "MLP": mlp,
    "CNN": cnn,
    "transformer": transformer,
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
