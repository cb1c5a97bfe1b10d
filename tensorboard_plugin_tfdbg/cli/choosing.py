"""Which of a logdir's runs a command is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..render.terminal import shell_quoted
from .console import CommandError

if TYPE_CHECKING:
    from ..store.discovery.run_locations import RunLocation

_RUNS_LISTED = 30


def run_named(name: str, runs: Sequence[RunLocation]) -> RunLocation:
    """By its name or its title, or by its script or its start if no other run has the same."""
    ways = (
        lambda run: run.name == name,
        lambda run: run.title == name,
        lambda run: run.name == name.replace("\\", "/").removeprefix("./").rstrip("/"),
        lambda run: name in _parts_of_title(run),
    )
    found = next(filter(None, ([run for run in runs if matches(run)] for matches in ways)), [])
    if len(found) == 1:
        return found[0]
    if found:
        raise CommandError(f'--run "{name}" fits {len(found):,} runs. Choose one:', _choices(found))
    raise CommandError(f'There is no run named "{name}". Choose one of these:', _choices(_nearest(name, runs)))


def only_run(path: str, runs: Sequence[RunLocation]) -> RunLocation:
    if len(runs) > 1:
        raise CommandError(f"{path} holds {len(runs):,} runs. Choose one:", _choices(runs))
    return runs[0]


def _parts_of_title(run: RunLocation) -> list[str]:
    from ..store.discovery.titles import spell_time

    start = spell_time(run.start_time)
    place = run.title.rpartition(f" ({start})")[0]
    return list(filter(None, (place, place.rpartition("/")[2], start, start.partition(" ")[2])))


def _nearest(name: str, runs: Sequence[RunLocation]) -> list[RunLocation]:
    from difflib import SequenceMatcher

    def likeness(run: RunLocation) -> float:
        return max(SequenceMatcher(None, name, known).ratio() for known in (run.name, run.title))

    return sorted(runs, key=likeness, reverse=True) if len(runs) > _RUNS_LISTED else list(runs)


def _choices(runs: Sequence[RunLocation]) -> list[str]:
    flags = {run: f"--run {shell_quoted(run.name)}" for run in runs[:_RUNS_LISTED]}
    width = max(map(len, flags.values()))
    lines = [flag if run.title == run.name else f"{flag:{width}}  {run.title}" for run, flag in flags.items()]
    return lines + [f"and {len(runs) - len(flags):,} more"] * (len(runs) > len(flags))
