"""Finds the op, the line and the step at which a TensorFlow run went NaN."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .diagnosis.results import Diagnosis, Finding
    from .logdir import Logdir, Run, open_logdir
    from .recorder.callbacks import op_callback as op_callback
    from .recorder.checks import check_numerics as check_numerics
    from .recorder.dumping import disable_dump_debug_info as disable_dump_debug_info
    from .recorder.dumping import enable_dump_debug_info as enable_dump_debug_info
    from .recorder.guard.errors import NonFiniteError as NonFiniteError
    from .recorder.guard.functions import guard as guard
    from .recorder.guard.keras_callback import GuardCallback as GuardCallback
    from .recorder.recording import record as record

# Those that need TensorFlow are left out, so that `import *` works without it.
__all__ = ["Diagnosis", "Finding", "Logdir", "Run", "open_logdir"]

# TensorBoard imports this package as it starts, and an import error here would stop it altogether.
_HOMES = {
    "Diagnosis": ".diagnosis.results",
    "Finding": ".diagnosis.results",
    "Logdir": ".logdir",
    "Run": ".logdir",
    "open_logdir": ".logdir",
    "GuardCallback": ".recorder.guard.keras_callback",
    "NonFiniteError": ".recorder.guard.errors",
    "guard": ".recorder.guard.functions",
    "check_numerics": ".recorder.checks",
    "disable_dump_debug_info": ".recorder.dumping",
    "enable_dump_debug_info": ".recorder.dumping",
    "op_callback": ".recorder.callbacks",
    "record": ".recorder.recording",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return list(_HOMES)
