"""Reading a logdir from Python."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping

from .analysis import Analysis
from .diagnosis.results import Diagnosis
from .store.discovery.run_finder import Found, RunLocation, find_runs_in
from .store.discovery.scripts import Scripts
from .store.discovery.titles import with_titles


class Run:
    """One execution of a program. Nothing but its metadata is read until it is diagnosed."""

    def __init__(self, location: RunLocation, titles: Callable[[], Mapping[str, str]] = dict) -> None:
        self._location, self._titles = location, titles
        self._analysis = Analysis(location)

    @property
    def name(self) -> str:
        return self._location.name

    @property
    def title(self) -> str:
        """Its name or, where that says too little, its script and its start."""
        return self._titles().get(self.name, self.name)

    @property
    def start_time(self) -> float:
        """In seconds since the epoch."""
        return self._location.start_time

    def diagnose(self, *, progress: Callable[[int, int], object] | None = None) -> Diagnosis:
        """Reads whatever is new in the run's files, and gives the verdict, the findings and the symptoms.

        `progress` is called now and then with the bytes read so far and the bytes in all.
        """
        return self._analysis.diagnose(progress)

    def __repr__(self) -> str:
        return f"<Run {self.name!r}>"


class Logdir(Mapping[str, Run]):
    """The runs below a folder by name, the oldest first."""

    def __init__(self, found: Found) -> None:
        @functools.cache  # It takes reading, so it waits until a title is asked for.
        def titles() -> dict[str, str]:
            return {run.name: run.title for run in with_titles(found.runs, Scripts())}

        self._runs = {location.name: Run(location, titles) for location in found.runs}
        self.notes = tuple(found.notes)  # Folders that could not be searched, and why.

    def __getitem__(self, name: str) -> Run:
        return self._runs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"<Logdir with runs {list(self)!r}>"


def open_logdir(path: str | os.PathLike[str]) -> Logdir:
    """Finds every run below a folder or a URL. Raises `OSError` if the folder itself cannot be listed."""
    return Logdir(find_runs_in(os.fspath(path)))
