"""The run that this process writes: it turns the recorder's events into the writer's."""

from __future__ import annotations

import contextlib
import functools
import os
import time
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from ...dialects.dialect import Dialect
from ...formats import side_file
from ...formats.guard_records import Checked, Replay
from ...formats.input_records import StepInputs
from ...formats.side_file import Annotation, Header
from ...formats.training_records import LayerOfOp
from ...store.discovery.run_finder import FileSet, RunLocation
from ...writing.descriptions import Site
from ...writing.file_set import KINDS, TRACES, FileSetWriter
from ...writing.magnitude_series import Series
from ...writing.run_writer import RunWriter
from . import blind_spots, folders
from .events import Event, is_bad
from .exit_handlers import cover_worker
from .library_folders import with_layer_line
from .magnitude_history import EagerResult
from .script import running_script
from .source_code import ProgramSources


class Dump(RunWriter):
    """Each framework has a subclass. Any thread may call `remark`."""

    files: FileSetWriter
    sources: ProgramSources
    dialect: ClassVar[Dialect]
    # A program may import a framework only for its data loader. Such a dump gets files once it holds training or NaN.
    waits_for_training: ClassVar[bool] = True
    _all: ClassVar[weakref.WeakSet[Dump]] = weakref.WeakSet()

    def __init__(self, folder: str, header: Header, metadata: Mapping[str, str] | None = None) -> None:
        sources, start_time = ProgramSources(functools.partial(self.annotate, lasting=True)), time.time()
        self._folder, self._header, self._pid = folder, header, os.getpid()
        self._is_open = self._has_content = self._has_trained = self._has_bad_values = False
        is_second = any(one._folder == folder and one._is_open and type(one) is not type(self) for one in self._all)
        is_deferred = folder in folders.deferred or self.waits_for_training or is_second
        # A name that is only promised could be taken by another process that shares the folder.
        name = f"{sources.host}-{self._pid}" if is_deferred and folder not in folders.deferred else sources.host
        files = FileSetWriter(folder, name, start_time, deferred=is_deferred)
        header.script, header.dialect = running_script(), self.dialect.name
        super().__init__(files, header, start_time, sources, metadata)
        self.location = RunLocation(".", (FileSet(start_time, files.prefix, sources.host, self.run_id, "."),))
        self._set_open(True)
        self.flush()
        self._all.add(self)

    @classmethod
    def delete_empty(cls, folder: str, is_needless: Callable[[], bool]) -> None:
        """Those that `tfdbg run` began in this process, and that have come to hold nothing."""
        for dump in list(cls._all):
            is_empty = dump._folder == folder and dump._header.recorder == "record" and not dump._has_content
            if is_empty and is_needless():
                with contextlib.suppress(OSError):
                    dump.delete()

    @classmethod
    def keep_those_that_matter(cls, folder: str) -> None:
        """Once recording has stopped. A process gets one run, unless it has trained in several frameworks."""
        dumps = [one for one in list(cls._all) if one._folder == folder and one._pid == os.getpid() and one.exists]
        trained = {type(one) for one in dumps if one._has_trained}
        with contextlib.suppress(OSError):
            for dump in dumps:
                if trained and type(dump) not in trained and not dump._has_bad_values and dump.files.is_created:
                    dump.delete()
            if dumps and folder not in folders.deferred and not any(one.files.is_created for one in dumps):
                dumps[0].files.create()
                dumps[0].flush()

    @property
    def exists(self) -> bool:
        return not self.files.is_created or os.path.exists(f"{self.files.prefix}.metadata")

    def is_training(self, event: Event) -> bool:
        """Or else any use of a model."""
        is_write = self.dialect.op_kind(event.op_type or "").variables_written > 0
        return is_write or event.model is not None or event.fetches is not None

    def write_event(self, event: Event, step: int) -> None:
        """`step` is the first that it takes."""
        traces = list(event.all_traces())
        *times, end = self.times(event.begin, event.end, len(traces))
        for trace, wall_time in zip(traces, times, strict=True):
            self.write_trace(trace.site, trace.health, step + trace.step, wall_time, trace.iteration, trace.tensor)
        self.write_without_traces(event, step, end)

    def write_without_traces(
        self, event: Event, step: int, wall_time: float, entries: Sequence[bytes] | None = None
    ) -> None:
        self._has_trained = self._has_trained or self.is_training(event)
        self._has_bad_values = self._has_bad_values or event.is_bad
        self._has_content |= self._has_trained or self._has_bad_values or not self.waits_for_training
        if event.overflowed:
            self.annotate(side_file.Gap("dropped", wall_time))
        if event.error is not None:
            self.annotate(side_file.Raised(wall_time, step, event.function or "Session.run", event.error))
        if event.note is not None:
            self.annotate(side_file.Remark(side_file.Note(event.note)))
        if event.layer[0] is not None and event.is_bad and not any(map(is_bad, event.arguments)):
            self.annotate(LayerOfOp(wall_time, event.layer[0]))
        if event.op_type is not None:
            self.introduce_worker()
            self.write_execution(
                event.op_type,
                with_layer_line(event.site.frames, event.layer_line),
                event.input_ids,
                event.outputs,
                step,
                wall_time,
                graph=event.graph,
                arguments=event.arguments,
                forward_tensor_id=event.forward_tensor_id,
                entries=entries,
            )
        elif event.traces and event.fetches is not None:
            self.details.add_session_run(wall_time, step)

    def write_history(self, all_series: Iterable[Series[Any]]) -> None:
        for series in all_series:
            self.annotate(series.record(max(time.time(), self.time), self._watched))

    def write_inputs(self, records: Iterable[StepInputs]) -> None:
        for record in records:
            self.annotate(replace(record, time=self.time))

    def code_location(self, frames: tuple[Hashable, ...], host: str | None = None) -> bytes:
        self.sources.renumber_cells()
        return super().code_location(frames, host)

    def annotate(self, annotation: Annotation, *, lasting: bool = False) -> None:
        self._set_open(not isinstance(annotation, side_file.End))
        is_guarded = isinstance(annotation, Replay) or (isinstance(annotation, Checked) and annotation != Checked(0))
        self._has_trained |= is_guarded
        self._has_content |= is_guarded or (isinstance(annotation, side_file.Remark) and annotation.note.blind)
        super().annotate(annotation, lasting=lasting)

    def remark(self, text: str, *, blind: bool) -> None:
        """It goes to disk at once, since nothing else may for a long time."""
        with self._lock, contextlib.suppress(OSError):  # The owner will meet that error too, and tell of it.
            self._has_content |= blind
            self._write_annotation(side_file.Remark(side_file.Note(text, blind)), lasting=True)
            self._flush([side_file.KIND] if self.files.is_created else KINDS)

    def delete(self) -> None:
        blind_spots.unsubscribe(self, heed_weak_signs=False)
        self._all.discard(self)  # Or one that never had files could still be given some.
        self.files.delete()

    def mark_failed(self) -> None:
        blind_spots.unsubscribe(self, heed_weak_signs=False)
        with contextlib.suppress(OSError):
            self._header.failed = True
            if not self.files.is_created:
                self.files.create()
                self.files.flush()
            self.files.replace_first(side_file.KIND, side_file.encode(self._header))

    def _flush(self, kinds: Sequence[str]) -> None:
        self._has_content |= self.files.sizes[TRACES] > 0 and not self.waits_for_training
        if self._has_content and not self.files.is_created:
            self.files.create()
        cover_worker()
        super()._flush(kinds)

    def _set_open(self, is_open: bool) -> None:
        was_open, self._is_open = self._is_open, is_open
        if is_open and not was_open:
            blind_spots.subscribe(self)
        elif was_open and not is_open:
            blind_spots.unsubscribe(self, heed_weak_signs=self.files.is_created and not self._has_trained)

    def _watched(self, tensor: Site | EagerResult, dtype: str) -> side_file.Watched:
        if isinstance(tensor, EagerResult):
            location = self.code_location(tensor.site.frames)
            return side_file.Watched("", tensor.op_type, tensor.slot, dtype, location)
        self.write_graph(tensor.graph)
        return side_file.Watched(tensor.graph.id, tensor.op.name, tensor.slot, dtype)
