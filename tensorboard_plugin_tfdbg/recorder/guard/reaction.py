"""Does what the user chose when a step fails."""

from __future__ import annotations

from typing import Literal

from ..messages import show
from .errors import NonFiniteError
from .report import Outcome

OnFailure = Literal["raise", "stop", "skip"]


class Reaction:
    """Of one model or step function."""

    def __init__(self, on_failure: OnFailure, max_skips: int) -> None:
        self._on_failure, self._max_skips = on_failure, max_skips
        self._skips = 0
        self.has_stopped = False

    @property
    def may_skip(self) -> bool:
        return self._on_failure == "skip" and self._skips < self._max_skips

    def to(self, outcome: Outcome, *, can_go_back: bool) -> bool:
        """True if the batch is to be skipped."""
        if self.may_skip and can_go_back:
            self._skips += 1
            left = self._max_skips - self._skips
            show(["", *outcome.lines, f"  The batch is skipped, and training goes on ({left} more may be).", ""])
            return True
        if self._on_failure == "stop":
            self.has_stopped = True
            show(["", *outcome.lines, "  Training is stopped.", ""])
            return False
        lines = list(outcome.lines)
        if self.may_skip:
            lines.append("  The batch cannot be skipped, since there are no good weights to go back to.")
        elif self._skips:
            lines.append(f"  {self._skips} batches were skipped before, which is the limit.")
        raise NonFiniteError("\n".join(lines), outcome.step, outcome.diagnosis, outcome.folder)
