"""Reads the diagnoses in packs and the findings in side files, which were made while all events were still there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from ..store.jobs.job_recording import JobRecording
from ..store.model.recording import Recording
from ..store.model.refs import parse_ref
from ..structure.navigator import Navigator
from .results import REMARKS, Diagnosis, Finding, PathStep, Symptom

_Result = TypeVar("_Result", Diagnosis, Finding)


def stored_diagnosis(recording: Recording) -> Diagnosis | None:
    excerpt = recording.annotations.excerpt
    diagnosis = _decoded_diagnosis(excerpt.diagnosis) if excerpt and recording.complete else None
    return diagnosis and replace(diagnosis, name=recording.name, notes=(*diagnosis.notes, *_losses(recording)))


def stored_job_diagnosis(job: JobRecording) -> Diagnosis | None:
    """None unless the very workers that were packed are here."""
    recordings = [worker.recording for worker in job.workers]
    excerpt = recordings[0].annotations.excerpt
    is_intact = job.complete and all(own.annotations.excerpt for own in recordings)
    is_same_job = excerpt and is_intact and excerpt.workers == len(recordings)
    diagnosis = _decoded_diagnosis(excerpt.job_diagnosis) if excerpt and is_same_job else None
    if diagnosis is None:
        return None
    navigators = {str(number): Navigator(own) for number, own in enumerate(recordings)}

    def merged(text: str) -> str:
        worker, _, own = text.partition(":")
        ref = parse_ref(own)
        return (
            str(job.merged(int(worker), ref)) if ref and worker in navigators and navigators[worker].exists(ref) else ""
        )

    losses = dict.fromkeys(loss for own in recordings for loss in _losses(own))
    return replace(with_refs(diagnosis, merged), name=job.name, notes=(*diagnosis.notes, *losses))


def refs_in(result: Finding | Symptom) -> list[str]:
    if isinstance(result, Symptom):
        return [result.ref]
    return [result.ref, *(hop.ref for hop in result.path), *([result.root.ref] if result.root else [])]


def with_refs(diagnosis: Diagnosis, change: Callable[[str], str]) -> Diagnosis:
    findings = tuple(finding_with_refs(finding, change) for finding in diagnosis.findings)
    symptoms = tuple(replace(symptom, ref=change(symptom.ref)) for symptom in diagnosis.symptoms)
    return replace(diagnosis, findings=findings, symptoms=symptoms)


def finding_with_refs(finding: Finding, change: Callable[[str], str]) -> Finding:
    path = tuple(replace(step, ref=change(step.ref)) for step in finding.path)
    root = finding.root and replace(finding.root, ref=change(finding.root.ref))
    return replace(finding, ref=change(finding.ref), path=path, root=root)


def stored_finding(encoded: bytes) -> Finding | None:
    finding = _decoded(encoded, Finding)
    return finding and _migrated(finding)


def _decoded_diagnosis(encoded: bytes) -> Diagnosis | None:
    diagnosis = _decoded(encoded, Diagnosis)
    return diagnosis and replace(diagnosis, findings=tuple(map(_migrated, diagnosis.findings)))


def _decoded(encoded: bytes, result_type: type[_Result]) -> _Result | None:
    try:
        return msgspec.json.decode(encoded, type=result_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _migrated(finding: Finding) -> Finding:
    """Earlier versions stored a path's roles only as words."""

    def with_roles(step: PathStep) -> PathStep:
        parts = (step.remark or "").split(", ", 1)
        roles = (role for part in parts for role, words in REMARKS.items() if part.startswith(words))
        return replace(step, roles=step.roles or tuple(roles))

    return replace(finding, path=tuple(map(with_roles, finding.path)))


def _losses(recording: Recording) -> Iterator[str]:
    """Since it was packed."""
    yield from (loss for file in recording.files for loss in file.losses())
    excerpt = recording.annotations.excerpt
    if excerpt and (len(recording.executions), len(recording.traces)) != (excerpt.executions, excerpt.traces):
        yield "Some of the events that were packed are missing. The findings are those of the whole run."
