"""What the guard raises."""

from __future__ import annotations

from typing import Any

from ...diagnosis.results import Diagnosis


class NonFiniteError(FloatingPointError):
    """A guarded step left NaN or Inf in its results or its variables. The message is the verdict."""

    def __init__(self, message: str, step: int, diagnosis: Diagnosis, folder: str | None) -> None:
        super().__init__(message)
        self.step = step
        self.diagnosis = diagnosis
        self.folder = folder  # With the batch, the weights and the values. None if it could not be written.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.step, self.diagnosis, self.folder)
