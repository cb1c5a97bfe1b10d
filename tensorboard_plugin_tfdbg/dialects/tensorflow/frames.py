"""Which files are TensorFlow's and Keras's, and what their frames say of an op."""

from __future__ import annotations

import functools
import re

from ..code_owners import FrameworkCode, Owner, owner_of_path
from ..keras_frames import KERAS_CODE, classify_keras_frame, is_keras_metric_code, is_keras_optimizer_code
from ..kinds import FrameKind

CODE = FrameworkCode(
    packages=f"tensorflow|{KERAS_CODE.packages}",
    source=rf"/tensorflow(_core|_estimator)?/python/|{KERAS_CODE.source}",
    generated="/__autograph_generated_file",
)
_GRADIENT_ENTRIES = ("imperative_grad", "_gradient_function", "_GradientsHelper")
_GRADIENT_CALLERS = ("_gradient_function", "_MaybeCompile", "<lambda>")
_OPTIMIZER = re.compile(r"/tensorflow/python/(?!.*-packages/).*optimizer")


@functools.lru_cache(maxsize=4096)
def is_optimizer_code(path: str) -> bool:
    is_own = owner_of_path(CODE, path) == Owner.FRAMEWORK and bool(_OPTIMIZER.search(path.replace("\\", "/")))
    return is_own or is_keras_optimizer_code(path)


@functools.lru_cache(maxsize=4096)
def is_metric_code(path: str) -> bool:
    return "/python/ops/metrics_impl" in path.replace("\\", "/") or is_keras_metric_code(path)


def classify_frame(path: str, function: str) -> FrameKind:
    return classify_keras_frame(path, function)._replace(
        takes_gradient=function in _GRADIENT_ENTRIES,
        calls_gradient_function=function in _GRADIENT_CALLERS,
        in_optimizer=is_optimizer_code(path),
        in_metric=is_metric_code(path),
        in_py_function=function == "__call__" and path.endswith("script_ops.py"),
    )
