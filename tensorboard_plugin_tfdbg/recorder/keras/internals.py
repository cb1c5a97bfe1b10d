"""Keras's private names, and the loop that its frames show. All of it holds on every backend."""

from __future__ import annotations

import functools
import sys
from types import FrameType
from typing import Any

import numpy as np

from ...dialects.code_owners import Owner
from ...dialects.keras_frames import KERAS_STAGES, is_keras_callback_code
from ..core.call_sites import Loop
from ..core.library_folders import owner_of_file

_KERAS_2 = ("keras", "tf_keras")  # With TensorFlow 2.15, and later.
# By module. Each class has a method that runs once, as an object is made.
# That of a layer is not `__init__`, whose warnings must go on naming the user's line.
LAYER_CONSTRUCTORS = {
    "keras.src.layers.layer": ("Layer", "_initialize_tracker"),
    **{f"{keras}.src.engine.base_layer": ("Layer", "_init_set_name") for keras in _KERAS_2},
}
OPTIMIZER_CONSTRUCTORS = {
    "keras.src.optimizers.base_optimizer": ("BaseOptimizer", "__init__"),
    **{f"{keras}.src.optimizers.optimizer": ("_BaseOptimizer", "__init__") for keras in _KERAS_2},
    **{f"{keras}.src.optimizers.legacy.optimizer_v2": ("OptimizerV2", "__init__") for keras in _KERAS_2},
}
COMPILE_CONSTRUCTORS = {
    "keras.src.trainers.compile_utils": ("CompileLoss CompileMetrics", "__init__"),
    **{f"{keras}.src.engine.compile_utils": ("Container", "__init__") for keras in _KERAS_2},
}
MODEL_METHODS = frozenset({*KERAS_STAGES, "set_weights", "load_weights"})
STEP_FUNCTIONS = ("one_step_on_data", "one_step_on_iterator", "multi_step_on_iterator", "train_function")
BATCH_PARTS = ("x", "y", "sample_weight")
MODEL_CLASSES = {"keras.src.models.model": "Model", **{f"{keras}.src.engine.training": "Model" for keras in _KERAS_2}}
METRIC_CLASSES = {
    "keras.src.metrics.metric": "Metric",
    **{f"{keras}.src.metrics.base_metric": "Metric" for keras in _KERAS_2},
}


def running_loop() -> Loop | None:
    """Read off the method's own variables, so that the program's callbacks stay as they are."""
    loop, epoch, in_callback = None, None, False
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if code.co_name in MODEL_METHODS and _is_keras_own(code.co_filename):
            local = frame.f_locals
            model = local.get("self")
            if loop is None and _is_layer(type(model)):
                stage = None if in_callback else KERAS_STAGES.get(code.co_name)
                loop = model, stage, _batch(code.co_name, local) if stage else None
            if code.co_name == "fit" and loop is not None and model is loop[0]:
                epoch = _from_one(local.get("epoch"))
                break
        elif is_keras_callback_code(code.co_filename):
            in_callback = True
        frame = frame.f_back
    return Loop(*loop, epoch) if loop is not None else None


@functools.cache
def _is_keras_own(path: str) -> bool:
    """A tuner, a wrapper or the program may have a `fit` too."""
    return owner_of_file(path) == Owner.FRAMEWORK


def _is_layer(kind: type) -> bool:
    return any(base.__module__ in LAYER_CONSTRUCTORS for base in kind.__mro__)


def _batch(method: str, local: dict[str, Any]) -> int | None:
    if method == "predict" and isinstance(data := local.get("data"), list) and len(data) > 1:
        return None  # They are unrolled into one call, whose ops do not tell which of them they belong to.
    return _from_one(local.get("begin_step", local.get("step")))


def _from_one(index: Any) -> int | None:
    return int(index) + 1 if isinstance(index, int | np.integer) else None
