"""Reading a logdir from Python."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping

from msgspec.structs import replace

from .analysis import Analysis
from .comparison.results import Comparison
from .diagnosis.results import Diagnosis
from .store.discovery.run_finder import Found, RunLocation, find_runs_in
from .store.discovery.scripts import Scripts
from .store.discovery.titles import with_titles
from .structure.navigator import Navigator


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


def compare(run_a: Run | str | os.PathLike[str], run_b: Run | str | os.PathLike[str]) -> Comparison:
    """Finds the first tensor at which two runs differ by more than rounding explains.

    A path must hold just one run, or it raises `ValueError`. It raises `OSError` if it cannot be listed.
    """
    from .comparison.comparer import compare_runs  # Few callers need it.

    (name_a, a), (name_b, b) = _analysed(run_a), _analysed(run_b)
    return replace(compare_runs(a, b), name_a=name_a, name_b=name_b)


def label_of(path: str, run_name: str) -> str:
    """What to call a run beside one from another folder. Each may be named "."."""
    return path if run_name == "." else f"{path.rstrip('/')}/{run_name}"


def _analysed(run: Run | str | os.PathLike[str]) -> tuple[str, Navigator]:
    if isinstance(run, Run):
        name = run.title
    else:
        path, runs = os.fspath(run), open_logdir(run)
        if len(runs) != 1:
            advice = f"Choose one of {list(runs)} with open_logdir(path)[name]." if runs else "Record one first."
            raise ValueError(f"{path} holds {len(runs):,} runs. {advice}")
        (run,) = runs.values()
        name = label_of(path, run.name)
    run.diagnose()
    assert run._analysis.navigator is not None
    return name, run._analysis.navigator
