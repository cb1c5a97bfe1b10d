"""The dialects that this version knows, by the name that a run gives."""

from __future__ import annotations

from .dialect import Dialect
from .jax.dialect import JAX
from .pytorch.dialect import PYTORCH
from .tensorflow.dialect import TENSORFLOW

DIALECTS: dict[str, Dialect] = {one.name: one for one in (TENSORFLOW, PYTORCH, JAX)}
DEFAULT: Dialect = TENSORFLOW  # Of a run that names none.
UNKNOWN = Dialect()  # It lets a run be looked at, but not diagnosed.
