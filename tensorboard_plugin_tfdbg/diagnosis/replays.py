"""Adds to a diagnosis what the guard learned by replaying the failing step."""

from __future__ import annotations

import msgspec

from ..formats.guarding import Replay
from .navigator import Navigator
from .results import Finding


def with_replays(navigator: Navigator, findings: list[Finding]) -> tuple[list[Finding], list[str], list[str]]:
    """The findings, the guard's notes, and the files that it saved."""
    recording = navigator.recording
    for replay in recording.annotations.guard.replays[:1]:
        last = f"e{len(recording.executions) - 1}" if len(recording.executions) else ""
        return _with_replay(findings, replay, last), replay.notes, replay.files
    return findings, [], []


def _with_replay(findings: list[Finding], replay: Replay, ref: str) -> list[Finding]:
    """The guard saw the failure itself, so the run is harmful even if the replay shows nothing."""
    if findings and findings[0].harmful:
        return [msgspec.structs.replace(findings[0], element=replay.element), *findings[1:]]
    return [without_origin(replay, ref), *findings]


def without_origin(replay: Replay, ref: str) -> Finding:
    count = len(replay.variables)
    reached = f"{count:,} variables" if count > 1 else f"the variable {replay.variables[0]}" if count else ""
    return Finding(
        harmful=True,
        certain=False,
        step=replay.step,
        phase=None,
        op_type=None,
        op_name=None,
        file=None,
        line=None,
        code=None,
        cause="origin_not_recorded",
        explanation=f"The step made {replay.kinds}, but its replay did not reproduce the fault.",
        consequence=f"It reached {reached or 'the result of the step'}.",
        suggestion="Record the run itself, with tfdbg run or tfdbg.record(logdir).",
        doubt="The op that made it is not known.",
        count=1,
        last_step=replay.step,
        variables=tuple(replay.variables),
        ref=ref,
        path=(),
    )
