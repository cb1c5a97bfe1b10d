"""The guard in one of several ranks. A replay is this rank's alone, so it must never wait for another."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from ...core.patches import Patch
from .. import internals
from ..internals import torch
from . import private_apis

_BEGUN, _DONE = "tfdbg/reports_begun", "tfdbg/reports_done"
_GRACE_SECONDS = 3.0  # For the others to come to the end of the same step.
_POLL_SECONDS = 0.1
_WITHOUT_REDUCER = Patch(
    torch.nn.parallel.DistributedDataParallel, "forward", lambda _, own, *args, **kwargs: own.module(*args, **kwargs)
)


def count() -> int:
    is_joined = torch.distributed.is_available() and torch.distributed.is_initialized()
    return int(torch.distributed.get_world_size()) if is_joined else 1


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Gradients stay this rank's own."""
    if count() == 1:
        yield
        return
    _WITHOUT_REDUCER.apply()
    try:
        with internals.dispatch_mode(_refuse_collectives):
            yield
    finally:
        _WITHOUT_REDUCER.undo()


def _refuse_collectives(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if "c10d" in op.namespace:
        raise NotImplementedError("the step exchanges values with other ranks, which do not replay it with this one")
    return op(*args, **kwargs)


@contextlib.contextmanager
def reporting(most_seconds: float) -> Iterator[None]:
    """A launcher kills all ranks once one has failed, so each waits a while for those that are still reporting."""
    store, began = private_apis.default_store() if count() > 1 else None, time.monotonic()
    if store is None:
        yield
        return
    with contextlib.suppress(RuntimeError):  # The rank that holds the store may be gone.
        store.add(_BEGUN, 1)
    try:
        yield
    finally:
        with contextlib.suppress(RuntimeError):
            store.add(_DONE, 1)
            while (waited := time.monotonic() - began) < most_seconds:
                begun = store.add(_BEGUN, 0)
                if store.add(_DONE, 0) >= begun and (begun % count() == 0 or waited > _GRACE_SECONDS):
                    break
                time.sleep(_POLL_SECONDS)
