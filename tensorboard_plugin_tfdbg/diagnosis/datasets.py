"""The functions of `tf.data`, which run ahead of the training step and in parallel.

Their traces cannot be matched up by order. So each tensor is represented by its first bad value, or
if it has had none by a finite one, and those are followed as if they were one call.
"""

from __future__ import annotations

import functools

import numpy as np

from ..store.columns import Array
from ..store.window import Window
from .flow import Flow
from .navigator import Navigator


class Pipelines:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._traces = navigator.recording.traces
        self._in_dataset = navigator.recording.site_in_dataset
        self._first_bad = self._first_of_each_site(self._traces.alerts)
        self._flow = functools.cache(self._build_flow)

    def until(self, time: float) -> tuple[Window, Flow] | None:
        count = int(np.count_nonzero(self._traces.time[self._first_bad] <= time))
        return self._flow(count) if count else None

    def _first_of_each_site(self, traces: Array) -> Array:
        traces = traces[self._in_dataset[self._traces.site[traces]]]
        firsts: Array = traces[np.unique(self._traces.site[traces], return_index=True)[1]]
        return firsts[np.argsort(self._traces.time[firsts], kind="stable")]

    @functools.cached_property
    def _first(self) -> Array:
        return self._first_of_each_site(np.flatnonzero(self._in_dataset[self._traces.site]))

    def _build_flow(self, count: int) -> tuple[Window, Flow]:
        bad = self._first_bad[:count]
        finite = self._first[~np.isin(self._traces.site[self._first], self._traces.site[bad])]
        finite = finite[~np.isin(finite, self._first_bad)]
        window = Window(self._navigator.recording, np.sort(np.concatenate([bad, finite])))
        return window, Flow(window, None, self._navigator.wiring, self._navigator.leaves)
