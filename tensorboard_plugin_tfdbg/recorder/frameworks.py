"""The frameworks that can be recorded. Each has a package here, which is imported only after the framework is.

Such a package has a module `framework` with `create()`, and a package `guard` whose modules `automatic`,
`step_functions` and `keras_callback` serve `tfdbg run --guard`, `tfdbg.guard` and `tfdbg.GuardCallback`. To import
one raises `ImportError`, with the reason, if the framework's version is not supported.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from typing import Any, NamedTuple


class Supported(NamedTuple):
    module: str  # The framework's own. It is also Keras's name for the backend.
    package: str
    title: str
    refuses: bool = False  # `tfdbg.record` raises for a version that is not supported, as it always has.

    @property
    def is_imported(self) -> bool:
        return sys.modules.get(self.module) is not None

    @property
    def is_installed(self) -> bool:
        return self.is_imported or (
            self.module not in sys.modules and importlib.util.find_spec(self.module) is not None
        )

    def load(self, module: str) -> Any:
        return importlib.import_module(f"{__package__}.{self.package}.{module}")


FRAMEWORKS = (
    Supported("tensorflow", "tensorflow", "TensorFlow", refuses=True),
    Supported("torch", "pytorch", "PyTorch"),
    Supported("jax", "jax", "JAX"),
)
TITLES = f"{', '.join(one.title for one in FRAMEWORKS[:-1])} or {FRAMEWORKS[-1].title}"
NONE_INSTALLED = f"Recording needs {TITLES}. Run pip install torch, pip install jax or pip install tensorflow"


def installed() -> list[Supported]:
    """Those that the program has imported come first."""
    return sorted((one for one in FRAMEWORKS if one.is_installed), key=lambda one: not one.is_imported)
