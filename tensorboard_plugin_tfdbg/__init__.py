"""Finds the op, the line and the step at which a training run went NaN."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .comparison.results import Comparison
    from .diagnosis.results import Diagnosis, Finding, Symptom
    from .logdir import Logdir, Run, compare, open_logdir
    from .recorder.guard.errors import NonFiniteError as NonFiniteError
    from .recorder.guarding import guard as guard
    from .recorder.record import record as record
    from .recorder.tensorflow.check_numerics import check_numerics as check_numerics
    from .recorder.tensorflow.drop_in import disable_dump_debug_info as disable_dump_debug_info
    from .recorder.tensorflow.drop_in import enable_dump_debug_info as enable_dump_debug_info
    from .recorder.tensorflow.guard.keras_callback import GuardCallback as GuardCallback
    from .recorder.tensorflow.op_callback import op_callback as op_callback

# Those that need a framework are left out, so that `import *` works without one.
__all__ = ["Comparison", "Diagnosis", "Finding", "Logdir", "Run", "Symptom", "compare", "open_logdir"]

# TensorBoard imports this package as it starts, and an import error here would stop it altogether.
_HOMES = {
    "Comparison": ".comparison.results",
    "Diagnosis": ".diagnosis.results",
    "Finding": ".diagnosis.results",
    "Symptom": ".diagnosis.results",
    "Logdir": ".logdir",
    "Run": ".logdir",
    "compare": ".logdir",
    "open_logdir": ".logdir",
    "GuardCallback": ".recorder.guarding",
    "NonFiniteError": ".recorder.guard.errors",
    "guard": ".recorder.guarding",
    "check_numerics": ".recorder.tensorflow.check_numerics",
    "disable_dump_debug_info": ".recorder.tensorflow.drop_in",
    "enable_dump_debug_info": ".recorder.tensorflow.drop_in",
    "op_callback": ".recorder.tensorflow.op_callback",
    "record": ".recorder.record",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return list(_HOMES)
