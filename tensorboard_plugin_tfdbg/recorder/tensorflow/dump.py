"""The run that a TensorFlow program writes. It knows which task of a cluster this process is."""

from __future__ import annotations

import hashlib

from ...dialects.tensorflow.dialect import TENSORFLOW
from ...formats.side_file import Header
from ...store.discovery.cluster_tasks import Task, device_on
from ..core.dump import Dump
from . import internals
from .internals import tf

_DEFAULT_DEVICE = "/job:localhost/replica:0/task:0/device:CPU:0"
_TRAINING_JOBS = ("chief", "worker")  # An evaluator takes no part in their collective ops.


class TensorFlowDump(Dump):
    dialect, waits_for_training = TENSORFLOW, False

    def __init__(self, folder: str, header: Header) -> None:
        self._task: Task | None = None
        super().__init__(folder, header, {"tensorflow_version": tf.__version__})

    def introduce_worker(self) -> None:
        if self._task is None and (server := internals.collective_server()) is not None:
            self._task = Task(server.job_name, server.task_index)
            jobs = {job.name: sorted(job.tasks.items()) for job in server.cluster.job}
            digest = hashlib.sha256(repr(sorted(jobs.items())).encode()).hexdigest()[:16]
            sizes = {name: len(tasks) for name, tasks in jobs.items() if name in (*_TRAINING_JOBS, server.job_name)}
            self.device_id(
                self.device_name(""), cluster_id=digest, cluster_jobs=sizes, cluster_sizes=list(sizes.values())
            )

    def device_name(self, device: str) -> str:
        return device_on(self._task, device) if self._task else device or _DEFAULT_DEVICE
