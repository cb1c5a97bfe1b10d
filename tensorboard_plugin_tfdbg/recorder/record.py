"""`tfdbg.record`."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable

from .core import blind_spots
from .core.dump import Dump
from .core.empty_runs import write_empty_run
from .core.exit_handlers import after_success, at_exit
from .core.folders import resolved
from .core.import_hook import when_imported
from .core.notebook_cells import after_each_cell
from .core.notices import warn
from .core.recorder import Recorder
from .frameworks import FRAMEWORKS, NONE_INSTALLED, Supported, installed

_recorders: dict[tuple[str, Supported], Recorder] = {}  # The latest for each folder and framework.
_wanted: set[str] = set()  # The folders that `record` is on for.


class Recording:
    """What `record` returns. As a context manager, it records until the block ends."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._was_on = self._is_on

    @property
    def _is_on(self) -> bool:
        own = _recorders_of(self._folder)
        return any(recorder.is_on for recorder in own) or (not own and self._folder in _wanted)

    def start(self) -> None:
        """Turns recording on again. The same run goes on, unless it has already gone NaN."""
        if not (candidates := installed()):
            raise ModuleNotFoundError(NONE_INSTALLED)
        for framework in [one for one in candidates if one.is_imported] or candidates[: len(candidates) == 1]:
            if framework.refuses:
                framework.load("framework")
            start_recording(self._folder, framework)
        _wanted.add(self._folder)
        _await_frameworks()

    def stop(self) -> None:
        """Turns recording off, and writes the last steps. It also happens when Python exits."""
        _wanted.discard(self._folder)
        _stop(self._folder)

    def __repr__(self) -> str:
        """A notebook shows it under `tfdbg.record(...)`."""
        return f"<Recording to {self._folder!r}: {'on' if self._is_on else 'off'}>"

    def __enter__(self) -> Recording:
        if not (self._is_on or any(recorder.has_failed for recorder in _recorders_of(self._folder))):
            self.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._was_on:
            self.stop()


def record(logdir: str | os.PathLike[str]) -> Recording:
    """Records every op from now on, in whichever framework the program uses, and keeps what explains a NaN."""
    recording = Recording(resolved(logdir))
    recording.start()
    return recording


def start_recording(folder: str, framework: Supported, on_harm: Callable[[Recorder], None] | None = None) -> bool:
    """False if the framework's version is not supported, which is then told."""
    try:
        recorder = recorder_for(folder, framework)
    except ImportError as error:
        say_unsupported(folder, framework, error)
        return False
    if on_harm is not None:
        recorder.on_harm = functools.partial(on_harm, recorder)
        after_success.append(lambda: _recorders[folder, framework].catch_up())
    recorder.start()
    return True


def say_unsupported(folder: str, framework: Supported, error: ImportError) -> None:
    """Beside another framework it may only have been imported, so it is told of once it trains, as a blind spot."""
    is_alone = not any(one.is_imported for one in FRAMEWORKS if one != framework)
    if (is_alone or framework.refuses) and framework.module not in blind_spots.followed:
        blind_spots.followed.add(framework.module)  # Or its training would be told of as well.
        warn(f"{error} The program goes on, unrecorded.")
        write_empty_run(folder, [str(error)])


def recorder_for(folder: str, framework: Supported) -> Recorder:
    """After harm the program has likely been changed, as when a cell is run again, so what follows is another run."""
    after_each_cell(_end_cell)
    key = folder, framework
    earlier = _recorders.get(key)
    if earlier is not None and earlier.is_on and earlier.has_found_harm():
        earlier.stop()
    if earlier is None or not (earlier.is_on or earlier.can_resume):
        _recorders[key] = Recorder(folder, framework.load("framework").create())
        _recorders[key].on_harm = earlier.on_harm if earlier and not earlier.has_failed else None
    blind_spots.followed.add(framework.module)
    return _recorders[key]


@functools.cache
def _await_frameworks() -> None:
    def start(framework: Supported, _: object) -> None:
        for folder in list(_wanted):
            if (folder, framework) not in _recorders:
                start_recording(folder, framework)

    for framework in (one for one in FRAMEWORKS if not one.is_imported):
        when_imported(framework.module, functools.partial(start, framework))


def _recorders_of(folder: str) -> list[Recorder]:
    return [recorder for (own, _), recorder in list(_recorders.items()) if own == folder]


def _stop(folder: str) -> None:
    for recorder in _recorders_of(folder):
        recorder.stop()
    Dump.keep_those_that_matter(folder)


def _end_cell(result: object) -> None:
    for recorder in list(_recorders.values()):
        recorder.end_cell()


@at_exit
def _stop_all() -> None:
    for recorder in list(_recorders.values()):
        recorder.on_harm = None
    for folder in {folder for folder, _ in _recorders}:
        _stop(folder)
