"""PyTorch, as the recorder's core sees it."""

from __future__ import annotations

from ...dialects.pytorch.dialect import PYTORCH
from ...formats.progress_records import MetricVariables
from ..core.framework import Framework
from ..core.stated_clock import StatedClock
from . import hooks, inputs, variables
from .dump import PyTorchDump


def create() -> Framework:
    return PyTorchFramework()


class PyTorchFramework(Framework):
    dialect, events, inputs, open_dump = PYTORCH, hooks, inputs, PyTorchDump
    variable_names = staticmethod(variables.names_of_variables)

    def trackers(self) -> tuple[StatedClock, StatedClock]:
        return (clock := StatedClock()), clock

    def metric_variables(self) -> MetricVariables:
        return MetricVariables(variables.metric_variables())
