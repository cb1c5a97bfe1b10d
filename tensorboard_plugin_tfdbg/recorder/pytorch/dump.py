"""The run that a PyTorch program writes. It knows which rank of a job this process is."""

from __future__ import annotations

import hashlib
import os

from ...dialects.pytorch import op_kinds
from ...dialects.pytorch.dialect import PYTORCH
from ...formats.side_file import Header
from ...store.discovery.cluster_tasks import Task, device_on
from ..core.dump import Dump
from ..core.events import Event
from .internals import torch


class PyTorchDump(Dump):
    dialect = PYTORCH

    def __init__(self, folder: str, header: Header) -> None:
        self._task: Task | None = None
        super().__init__(folder, header)

    def is_training(self, event: Event) -> bool:
        return event.op_type == op_kinds.READ or event.site.in_gradient

    def introduce_worker(self) -> None:
        if self._task is None and not self._devices and (size := _world_size()) > 1:
            is_joined = torch.distributed.is_initialized()
            self._task = Task("rank", torch.distributed.get_rank() if is_joined else int(os.environ["RANK"]))
            address = [os.environ.get(name) for name in ("MASTER_ADDR", "MASTER_PORT")]
            digest = hashlib.sha256(repr((address, size)).encode()).hexdigest()[:16]
            self.device_id(self.device_name("cpu"), cluster_id=digest, cluster_jobs=["rank"], cluster_sizes=[size])

    def device_name(self, device: str) -> str:
        kind, _, index = device.partition(":")
        return device_on(self._task, f"device:{kind.upper()}:{index or 0}") if self._task else device


def _world_size() -> int:
    if not torch.distributed.is_available():
        return 1
    if torch.distributed.is_initialized():
        return int(torch.distributed.get_world_size())
    size = os.environ.get("WORLD_SIZE", "")
    return int(size) if size.isdecimal() and os.environ.get("RANK", "").isdecimal() else 1
