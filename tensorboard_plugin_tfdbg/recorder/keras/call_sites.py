"""What a stack tells of where in Keras an op ran."""

from __future__ import annotations

from ...dialects.keras_frames import KERAS_METHODS, is_keras_metric_code, is_keras_optimizer_code
from ...writing.descriptions import Frame
from ..core.call_sites import CallSite
from .internals import MODEL_METHODS


def site_in_keras(frames: tuple[Frame, ...]) -> CallSite:
    of_keras = [function for file, _, function in frames if "keras" in file]
    return CallSite(
        frames,
        keras_method=next((function for function in reversed(of_keras) if function in KERAS_METHODS), None),
        in_optimizer=any(is_keras_optimizer_code(file) for file, _, _ in frames),
        in_metric=any(is_keras_metric_code(file) for file, _, _ in frames),
        in_layer=any(function == "__call__" and file.endswith("layer.py") for file, _, function in frames),
        in_model_method=not MODEL_METHODS.isdisjoint(of_keras),
    )
