"""What the frames of Keras say of an op, on every backend."""

from __future__ import annotations

import functools
import re

from ..formats.progress_records import Stage
from .code_owners import FrameworkCode, Owner, owner_of_path
from .kinds import FrameKind

KERAS_CODE = FrameworkCode(packages="keras|tf_keras", source=r"/(tf_)?keras/src/")
KERAS_STAGES: dict[str, Stage] = {
    **{"fit": "training", "evaluate": "validation", "predict": "prediction"},
    **{"train_on_batch": "training", "test_on_batch": "validation", "predict_on_batch": "prediction"},
}
KERAS_METHODS = tuple(KERAS_STAGES)
_SETS_WEIGHTS = ("set_weights", "load_weights", "load_model", "restore", "batch_set_value", "assign")
_RATE_SCHEDULES = ("_get_current_learning_rate", "_update_learning_rate", "_decayed_lr")
_SMOOTH_ACTIVATIONS = ("swish", "silu", "gelu", "mish", "hard_s")
_OPTIMIZER = re.compile(r"/(tf_)?keras/(?!.*-packages/).*optimizer")
_METRIC = re.compile(r"/(tf_)?keras/src/(metrics/|utils/metrics_utils)")
_CALLBACK = re.compile(r"/(tf_)?keras/(src/)?callbacks(/|\.py)")


@functools.lru_cache(maxsize=4096)
def is_keras_optimizer_code(path: str) -> bool:
    return owner_of_path(KERAS_CODE, path) == Owner.FRAMEWORK and bool(_OPTIMIZER.search(path.replace("\\", "/")))


@functools.lru_cache(maxsize=4096)
def is_keras_metric_code(path: str) -> bool:
    return bool(_METRIC.search(path.replace("\\", "/")))


@functools.lru_cache(maxsize=4096)
def is_keras_callback_code(path: str) -> bool:
    return bool(_CALLBACK.search(path.replace("\\", "/")))


def classify_keras_frame(path: str, function: str) -> FrameKind:
    return FrameKind(
        stage=KERAS_STAGES.get(function),
        in_optimizer=is_keras_optimizer_code(path),
        in_metric=is_keras_metric_code(path),
        in_callback=is_keras_callback_code(path),
        in_loss_scaling=path.endswith("loss_scale_optimizer.py"),
        in_rate_schedule=function in _RATE_SCHEDULES,
        in_smooth_activation=function.removeprefix("_").startswith(_SMOOTH_ACTIVATIONS),
        sets_weights=function in _SETS_WEIGHTS and (function != "assign" or "keras" in path),
    )
