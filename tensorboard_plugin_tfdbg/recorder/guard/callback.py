"""The options of `tfdbg.GuardCallback`, which are the same for every framework."""

from __future__ import annotations

import os

from ..core.folders import resolved
from .reaction import OnFailure
from .step_guard import DISK_LIMIT, TRIAL_SECONDS, Settings


class Callback:
    def __init__(
        self,
        logdir: str | os.PathLike[str],
        *,
        on_failure: OnFailure = "raise",
        max_skips: int = 3,
        snapshot_every: int = 100,
        memory_limit: int | None = None,
        disk_limit: int = DISK_LIMIT,
        trial_seconds: float = TRIAL_SECONDS,
    ) -> None:
        super().__init__()  # That of Keras's callback, if this is one too.
        self._folder = resolved(logdir)
        self._set_up(Settings(on_failure, max_skips, snapshot_every, memory_limit, disk_limit, trial_seconds))

    def _set_up(self, settings: Settings) -> None:
        raise NotImplementedError
