"""Drop-ins for TensorFlow's `enable_dump_debug_info` and `disable_dump_debug_info`."""

from __future__ import annotations

import atexit
import dataclasses
import functools
import math
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from ..diagnosis import op_kinds
from ..formats.annotations import End, Gap, Header
from ..formats.health import Health
from ..formats.messages import Mode
from . import hooks, internals
from .events import Event, Listener, Trace
from .instrument.copies import Copies
from .instrument.queued import Payload
from .instrument.selection import FLOATS
from .internals import tf
from .output.dump import Dump
from .output.folders import report_failure, resolved
from .output.summaries import revealed, summary_proto
from .steps import StepCounter

_NOT_IMPLEMENTED = ("UNSPECIFIED", "FULL_NUMERICS", "REDUCE_INF_NAN_THREE_SLOTS")
# As in TensorFlow's dumps, these leave no values and, run eagerly, no record.
_UNTRACED = op_kinds.names(
    "Identity IdentityN Enter Exit Merge Switch NextIteration LoopCond If StatelessIf While StatelessWhile "
    "DestroyResourceOp DebugIdentityV2 DebugNumericSummaryV2"
)
_WHOLE_DTYPES = FLOATS | {tf.string, tf.bool}
_FLUSH_SECONDS = 0.5


@dataclasses.dataclass(frozen=True, eq=False)
class _Settings:
    mode: Mode
    buffer_size: int
    op_regex: re.Pattern[str] | None
    dtypes: Sequence[Any] | Callable[[Any], bool] | None

    def passes(self, op_type: str, dtype: Any) -> bool:
        if self.op_regex is not None and not self.op_regex.match(op_type):
            return False
        return not self.dtypes or bool(self.dtypes(dtype) if callable(self.dtypes) else dtype in self.dtypes)

    def payload(self, op_type: str, dtype: Any) -> Payload | None:
        if op_type in _UNTRACED or not (dtype in _WHOLE_DTYPES or (dtype.is_integer and dtype.size)):
            return None
        if dtype.name in ("int2", "uint2", "int4", "uint4") or not self.passes(op_type, dtype):
            return None
        if self.mode in (Mode.NO_TENSOR, Mode.SHAPE):
            return None if self.mode == Mode.SHAPE and dtype == tf.string else Payload.SHAPE
        if self.mode == Mode.FULL_TENSOR:
            return Payload.TENSOR
        return Payload.COUNTS if dtype in FLOATS else None

    def shared_payload(self, op_type: str, dtype: Any) -> Payload | None:
        own = self.payload(op_type, dtype)
        return Payload.COUNTS if dtype in FLOATS and op_type not in _UNTRACED and own != Payload.TENSOR else own


class DumpWriter:
    """What `enable_dump_debug_info` returns."""

    def __init__(self, dumper: _Dumper) -> None:
        self._dumper = dumper

    @property
    def dump_root(self) -> str:
        return self._dumper.folder

    def FlushNonExecutionFiles(self) -> None:
        """Writes graphs, stack frames and source files."""
        self._dumper.flush(events=False)

    def FlushExecutionFiles(self) -> None:
        """Writes executions and traces, which empties the circular buffer."""
        self._dumper.flush(events=True)


class _Dumper(Listener):
    follows_threads = True

    def __init__(self, folder: str, settings: _Settings) -> None:
        self.folder, self.writer = folder, DumpWriter(self)
        self.users: set[threading.Thread] = set()  # The threads that have enabled it.
        self.has_failed = False
        self._lock, self._steps, self._flushed = threading.RLock(), StepCounter(), 0.0
        self._dropped_until = 0.0
        self.configure(settings)
        try:
            self._dump = Dump(folder, Header(recorder="dump"), settings.mode)
        except OSError as error:
            self.has_failed = True
            report_failure(folder, error)

    def configure(self, settings: _Settings) -> None:
        self.settings, self.needs_values = settings, settings.mode not in (Mode.NO_TENSOR, Mode.SHAPE)
        self._payload = functools.cache(settings.payload)
        self._copies = {False: Copies(self._payload), True: Copies(settings.shared_payload)}
        limit = settings.buffer_size if settings.buffer_size > 0 else None
        self._executions: deque[tuple[Event, int, float, list[bytes]]] = deque(maxlen=limit)
        self._traces: deque[tuple[Trace, int, float]] = deque(maxlen=limit)

    def can_resume(self, settings: _Settings) -> bool:
        return not self.has_failed and self.settings.mode == settings.mode and self._dump.exists

    def copies(self, shared: bool) -> Copies:
        return self._copies[shared]

    def hear(self, event: Event) -> None:
        if event.op_type not in _UNTRACED:
            self._guarded(lambda: self._take(event))

    def fail(self, error: Exception) -> None:
        with self._lock:
            if not self.has_failed:
                self.has_failed = True
                hooks.detach(self)
                self._dump.mark_failed()
                report_failure(self.folder, error)

    def abandon(self) -> None:
        self.has_failed, self._lock = True, threading.RLock()

    def flush(self, *, events: bool) -> None:
        if events:
            hooks.collect_from_pipelines()
        self._guarded(lambda: self._flush(events))

    def close(self) -> None:
        self.flush(events=True)
        self.users.clear()
        hooks.detach(self)
        self._guarded(lambda: self._dump.annotate(End(time.time())))
        self.flush(events=False)

    def _guarded(self, action: Callable[[], None]) -> None:
        with self._lock:
            try:
                if not self.has_failed:
                    action()
            except Exception as error:
                self.fail(error)

    def _take(self, event: Event) -> None:
        step = self._steps.step_of(event)
        traces = [trace for trace in event.all_traces() if self._payload(trace.site.op.type, trace.site.dtype)]
        *times, end = self._dump.clock.times(event, len(traces))
        self._dump.write_context(event)
        for trace, wall_time in zip(traces, times, strict=True):
            self._dump.context.write_graph(trace.site.graph)
            self._hold(self._traces, (trace, step, wall_time))
        if event.op_type is not None or event.fetches is not None:
            self._dump.context.code_location(event.site.frames)
            kept, entries = self._filtered(event)
            self._hold(self._executions, (dataclasses.replace(kept, traces=traces[:1]), step, end, entries))
        is_due = event.graph is not None or event.is_bad or event.end > self._flushed + _FLUSH_SECONDS
        if is_due:
            self._flush(events=self.settings.buffer_size <= 0)

    def _hold(self, buffer: deque[Any], item: tuple[Any, ...]) -> None:
        if len(buffer) == buffer.maxlen:
            self._dropped_until = max(self._dropped_until, buffer[0][2])
        buffer.append(item)

    def _filtered(self, event: Event) -> tuple[Event, list[bytes]]:
        """As in TensorFlow, an output that is filtered out has no entry, and one that has no summary an empty one."""
        mode, op_type, outputs, entries = self.settings.mode, event.op_type or "", [], []
        for output, tensor in zip(event.outputs, event.tensors, strict=True):
            payload, health = self._payload(op_type, tensor.dtype), None
            if payload == Payload.SHAPE:
                shape = tuple(tensor.shape)
                health = Health(dtype=tensor.dtype.name, rank=len(shape), shape=shape, size=math.prod(shape))
            elif payload is not None:
                health = output.health
            outputs.append(output._replace(health=health))
            if payload == Payload.TENSOR:
                entries.append(tf.make_tensor_proto(internals.array_of(tensor), tensor.dtype).SerializeToString())
            elif (
                mode != Mode.NO_TENSOR
                and tensor.dtype.is_numpy_compatible
                and self.settings.passes(op_type, tensor.dtype)
            ):
                entries.append(summary_proto(revealed(health, mode), mode, -1))
        return dataclasses.replace(event, outputs=outputs, tensors=(), log=None), entries

    def _flush(self, events: bool) -> None:
        if events and self._dropped_until:
            self._dump.annotate(Gap("dropped", self._dropped_until))
            self._dropped_until = 0.0
        while events and self._traces:
            self._dump.write_trace(*self._traces.popleft())
        while events and self._executions:
            self._dump.write_execution(*self._executions.popleft())
        self._dump.flush()
        self._flushed = time.time()


_dumpers: dict[str, _Dumper] = {}  # The latest for each folder.
_enabled = threading.local()
_lock = threading.RLock()


def enable_dump_debug_info(
    dump_root: str | os.PathLike[str],
    tensor_debug_mode: str = "NO_TENSOR",
    circular_buffer_size: int = 1000,
    op_regex: str | None = None,
    tensor_dtypes: Sequence[Any] | Callable[[Any], bool] | None = None,
) -> DumpWriter:
    """Dumps every op, as TensorFlow's function of this name does, and also under XLA."""
    settings, folder = _settings(tensor_debug_mode, circular_buffer_size, op_regex, tensor_dtypes), resolved(dump_root)
    with _lock:
        current: _Dumper | None = getattr(_enabled, "dumper", None)
        if current is not None and current.users:
            _refuse_conflict(current, settings)
            if current.folder == folder:
                return current.writer
            settings = current.settings
            disable_dump_debug_info()
        dumper = _dumpers.get(folder)
        if dumper is None or not dumper.can_resume(settings):
            dumper = _dumpers[folder] = _Dumper(folder, settings)
        elif not dumper.users:
            dumper.configure(settings)
        for inherited in hooks.listeners():
            if isinstance(inherited, _Dumper):
                hooks.leave_thread(inherited)
        _enabled.dumper = dumper
        dumper.users.add(threading.current_thread())
        if not dumper.has_failed:
            hooks.attach(dumper)
        return dumper.writer


def disable_dump_debug_info() -> None:
    """Ends this thread's dumping, and writes what is buffered. It does nothing if there is none."""
    with _lock:
        dumper: _Dumper | None = vars(_enabled).pop("dumper", None)
        if dumper is None or not dumper.users:
            return
        dumper.users.discard(threading.current_thread())
        if any(thread.is_alive() for thread in dumper.users):
            dumper.flush(events=True)
            hooks.leave_thread(dumper)
        else:
            dumper.close()


@atexit.register
def _close_all() -> None:
    for dumper in _dumpers.values():
        if dumper.users:
            dumper.close()


def _settings(mode: str, buffer_size: int, op_regex: str | None, dtypes: Any) -> _Settings:
    if mode in _NOT_IMPLEMENTED:
        raise NotImplementedError(f"tfdbg dumping: support for tensor debug mode {mode} is not implemented yet")
    if not isinstance(mode, str) or mode not in Mode.__members__:
        raise ValueError(f"Invalid value in tensor_debug_mode ({mode!r}). Valid options are: {list(Mode.__members__)}")
    if isinstance(dtypes, list | tuple):
        dtypes = [tf.as_dtype(dtype) for dtype in dtypes]
    elif dtypes is not None and not callable(dtypes):
        raise ValueError(
            f"tensor_dtypes is expected to be a list, a tuple, or a callable of a DType, but received {dtypes!r}"
        )
    try:
        pattern = re.compile(op_regex) if op_regex else None
    except re.error as error:
        raise ValueError(f"op_regex ({op_regex!r}) is not a regular expression: {error}") from None
    return _Settings(Mode[mode], int(buffer_size), pattern, dtypes)


def _refuse_conflict(current: _Dumper, wanted: _Settings) -> None:
    had, advice = current.settings, "Call disable_dump_debug_info() first."
    if had.buffer_size != wanted.buffer_size:
        raise ValueError(
            f"There is already a dumping callback with a different circular-buffer size ({had.buffer_size}), "
            f"so {wanted.buffer_size} will not be honored. {advice}"
        )
    if had.mode != wanted.mode:
        raise ValueError(
            f"There is already a dumping callback for {current.folder} with a different tensor-debug mode "
            f"({had.mode.name}), so {wanted.mode.name} will not be honored. {advice}"
        )
