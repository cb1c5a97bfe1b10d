"""Finds the op, the line and the step at which a TensorFlow run went NaN."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .diagnosis.results import Diagnosis, Finding
    from .logdir import Logdir, Run, open_logdir

__all__ = ["Diagnosis", "Finding", "Logdir", "Run", "open_logdir"]

# TensorBoard imports this package as it starts, and an import error here would stop it altogether.
_HOMES = {
    "Diagnosis": ".diagnosis.results",
    "Finding": ".diagnosis.results",
    "Logdir": ".logdir",
    "Run": ".logdir",
    "open_logdir": ".logdir",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
