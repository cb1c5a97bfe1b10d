"""JAX, as the recorder's core sees it."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ...dialects.jax.dialect import JAX
from ...formats.progress_records import MetricVariables
from ...formats.side_file import Header
from ...store.index.columns import Array
from ..core.dump import Dump
from ..core.events import Event
from ..core.framework import Framework, RateSource
from ..core.stated_clock import StatedClock
from . import hooks, libraries, programs, weights


def create() -> JaxFramework:
    hooks.restart_clock()
    return JaxFramework()


class JaxDump(Dump):
    dialect = JAX

    def is_training(self, event: Event) -> bool:
        return event.model is not None or event.site.in_gradient


class JaxInputs:
    dialect = JAX

    def size_in_bytes(self, tensor: Any) -> int | None:
        dtype = getattr(tensor, "dtype", bool)
        is_number = jnp.issubdtype(dtype, jnp.floating) or jnp.issubdtype(dtype, jnp.integer)
        return math.prod(np.shape(tensor)) * np.dtype(dtype).itemsize if is_number else None

    def as_array(self, tensor: Any) -> Array:
        array = np.asarray(tensor)
        return array if array.dtype.kind in "iuf" and array.dtype.isbuiltin != 2 else array.astype(np.float32)

    def sample_of_weight(self, handle: Any, most: int) -> Array:
        """Of a sharded one, only the first shard is fetched."""
        array = np.ravel(handle.addressable_data(0) if isinstance(handle, jax.Array) else handle)
        return np.array(
            array[:: -(-array.size // most) | 1].real, np.float64
        )  # An even stride might keep to one column.

    def rate_source(self, handle_ids: Collection[int]) -> RateSource | None:
        known = [one for one in list(programs.functions.values()) if one.rate is not None]
        used = [one for one in known if any(key in handle_ids for key in one.handle_ids.values())] or known
        if len(used) != 1 or (rate := used[0].rate) is None:
            return None
        if not callable(schedule := rate.value):
            return None if math.isnan(schedule) else RateSource(schedule, rate.default, rate.handle_id)

        def before(steps: int) -> float:
            return float(schedule(max(0, used[0].count - steps)))

        return RateSource(before(0), rate.default, schedule=before)


class JaxFramework(Framework):
    dialect, events, inputs = JAX, hooks, JaxInputs()

    def open_dump(self, folder: str, header: Header) -> Dump:
        return JaxDump(folder, header)

    def trackers(self) -> tuple[StatedClock, StatedClock]:
        clock = StatedClock()
        return clock, clock

    def is_whole_step(self, call: Event) -> bool:
        return call.moment is not None and call.moment.reached.position.stage == "training" and not call.taped

    def variable_names(self) -> dict[int, str]:
        return variable_names()

    known_variable_names = variable_names

    def metric_variables(self) -> MetricVariables:
        return MetricVariables(dict(libraries.metric_names))


def variable_names() -> dict[int, str]:
    names = {key: name for function in list(programs.functions.values()) for name, key in function.handle_ids.items()}
    names.update({key: name for name, key in weights.handle_ids.items()})
    return {**names, **libraries.variable_names}
