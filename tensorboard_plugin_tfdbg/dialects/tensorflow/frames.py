"""Which files are TensorFlow's and Keras's, and what their frames say of an op."""

from __future__ import annotations

import functools
import re

from ...formats.progress_records import Stage
from ..code_owners import FrameworkCode, Owner, owner_of_path
from ..kinds import FrameKind

CODE = FrameworkCode(
    packages="tensorflow|keras|tf_keras",
    source=r"/tensorflow(_core|_estimator)?/python/|/(tf_)?keras/src/",
    generated="/__autograph_generated_file",
)
KERAS_STAGES: dict[str, Stage] = {
    **{"fit": "training", "evaluate": "validation", "predict": "prediction"},
    **{"train_on_batch": "training", "test_on_batch": "validation", "predict_on_batch": "prediction"},
}
KERAS_METHODS = tuple(KERAS_STAGES)
_SETS_WEIGHTS = ("set_weights", "load_weights", "load_model", "restore", "batch_set_value", "assign")
_RATE_SCHEDULES = ("_get_current_learning_rate", "_update_learning_rate", "_decayed_lr")
_GRADIENT_ENTRIES = ("imperative_grad", "_gradient_function", "_GradientsHelper")
_GRADIENT_CALLERS = ("_gradient_function", "_MaybeCompile", "<lambda>")
_SMOOTH_ACTIVATIONS = ("swish", "silu", "gelu", "mish", "hard_s")
_OPTIMIZER = re.compile(r"/((tf_)?keras|tensorflow/python)/(?!.*-packages/).*optimizer")
_METRIC = re.compile(r"/((tf_)?keras/src/metrics/|(tf_)?keras/src/utils/metrics_utils|python/ops/metrics_impl)")
_CALLBACK = re.compile(r"/(tf_)?keras/(src/)?callbacks(/|\.py)")


@functools.lru_cache(maxsize=4096)
def is_optimizer_code(path: str) -> bool:
    return owner_of_path(CODE, path) == Owner.FRAMEWORK and bool(_OPTIMIZER.search(path.replace("\\", "/")))


@functools.lru_cache(maxsize=4096)
def is_metric_code(path: str) -> bool:
    return bool(_METRIC.search(path.replace("\\", "/")))


@functools.lru_cache(maxsize=4096)
def is_keras_callback_code(path: str) -> bool:
    return bool(_CALLBACK.search(path.replace("\\", "/")))


def classify_frame(path: str, function: str) -> FrameKind:
    return FrameKind(
        stage=KERAS_STAGES.get(function),
        takes_gradient=function in _GRADIENT_ENTRIES,
        calls_gradient_function=function in _GRADIENT_CALLERS,
        in_optimizer=is_optimizer_code(path),
        in_metric=is_metric_code(path),
        in_callback=is_keras_callback_code(path),
        in_loss_scaling=path.endswith("loss_scale_optimizer.py"),
        in_rate_schedule=function in _RATE_SCHEDULES,
        in_py_function=function == "__call__" and path.endswith("script_ops.py"),
        in_smooth_activation=function.removeprefix("_").startswith(_SMOOTH_ACTIVATIONS),
        sets_weights=function in _SETS_WEIGHTS and (function != "assign" or "keras" in path),
    )
