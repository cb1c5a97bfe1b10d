"""Shows a verdict: as a card under the running cell of a notebook, and elsewhere on standard error."""

from __future__ import annotations

import contextlib
import functools
import multiprocessing
import traceback
from collections.abc import Hashable
from pathlib import Path

from msgspec.structs import replace

from ...diagnosis.phrases import spell_place
from ...diagnosis.results import Diagnosis, Symptom
from ...dialects.code_owners import Owner
from ...render.announcement import Announcement
from ...render.terminal import plain
from .library_folders import owner_of_file
from .notebook_cells import cell_of, running_shell, without_timing
from .notices import show


def announce(announcement: Announcement, *, colours: bool = False) -> None:
    if _shows_cards():
        _display(announcement)
    else:
        show(["", *announcement.lines(colours=colours), ""])


class SymptomAnnouncer:
    """Tells of each kind of symptom once for a model. Models that one line makes, as in a search, count as one."""

    def __init__(self, folder: str) -> None:
        self._folder, self._by_model, self._by_line = folder, set[Hashable](), set[Hashable]()

    def end_cell(self) -> None:
        """Running a cell again clears what it was told before."""
        self._by_line.clear()

    def take_untold(self, diagnosis: Diagnosis) -> tuple[Symptom, ...]:
        """From now on they count as told."""
        untold = []
        for symptom in diagnosis.symptoms:
            model, line = (symptom.kind, symptom.model), (symptom.kind, symptom.file, symptom.line)
            if model not in self._by_model:
                untold += [symptom] * (line not in self._by_line)
                self._by_model.add(model)
                self._by_line.add(line)
        return tuple(untold)

    def tell(self, diagnosis: Diagnosis) -> None:
        for symptom in self.take_untold(diagnosis):
            shown = replace(diagnosis, findings=(), notes=(), warnings=(), symptoms=(symptom,))
            announce(Announcement("tfdbg: The training shows a symptom.", shown, self._folder), colours=True)


def announce_error(announcement: Announcement, error: Exception) -> None:
    """The error's message is the verdict, which is all that a terminal needs. Under a card it would be a repeat."""
    if _shows_cards():
        _display(announcement)
        vars(error)["_render_traceback_"] = functools.partial(_brief_traceback, error, announcement.heading)


def _shows_cards() -> bool:
    """Not in IPython's terminal, nor in a fork of a kernel, which can only print."""
    return hasattr(running_shell(), "kernel") and multiprocessing.parent_process() is None


def _display(announcement: Announcement) -> None:
    if announcement.logdir:  # Notebooks are shared, and a whole path names a home folder.
        with contextlib.suppress(ValueError, OSError):
            announcement = announcement._replace(logdir=Path(announcement.logdir).relative_to(Path.cwd()).as_posix())
    bundle = {"text/html": announcement.card(), "text/plain": "\n".join(announcement.lines(in_notebook=True))}
    with contextlib.suppress(Exception):  # The kernel may be shutting down.
        running_shell().display_pub.publish(bundle)


def _brief_traceback(error: Exception, sentence: str) -> list[str]:
    frames = [(one.filename, one.lineno or 0, one.name) for one in traceback.extract_tb(error.__traceback__)]
    lines = [f"{type(error).__name__}: {sentence}"]
    for file, line, function in without_timing(frames):
        if owner_of_file(file) == Owner.USER:
            cell = cell_of(file)
            place = spell_place(file, line + cell.offset, cell.number) if cell else spell_place(file, line, None)
            lines.append(f"  {place}" + f", in {function}" * (not function.startswith("<")))
    return list(map(plain, lines))
