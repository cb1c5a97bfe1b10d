"""The symptoms of a job, from those of its workers. They train one model, so most have the same."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import get_args

from ..phrases import base_name
from ..results import Diagnosis, Finding, Symptom, SymptomKind

_KINDS: tuple[SymptomKind, ...] = get_args(SymptomKind)


def merged_symptoms(by_worker: Sequence[Sequence[Symptom]], findings: Sequence[Finding]) -> tuple[Symptom, ...]:
    """Each once, as the worker that had it first tells it."""
    # A worker that the NaN never reached goes on to list what came after it.
    harm = min(
        (one.training_step for one in findings if one.harmful and one.training_step is not None), default=math.inf
    )
    groups: dict[Hashable, list[tuple[int, Symptom]]] = defaultdict(list)
    for own in by_worker:
        repeats: Counter[Hashable] = Counter()  # What one worker tells apart stays apart.
        for rank, symptom in enumerate(one for one in own if (one.step or 0) <= harm):
            # Hosts may keep the program in different folders.
            place = symptom.kind, symptom.model, symptom.layer, base_name(symptom.file or ""), symptom.line
            repeats[place] += 1
            groups[place, repeats[place]].append((rank, symptom))
    firsts = (min(group, key=lambda one: math.inf if one[1].step is None else one[1].step) for group in groups.values())
    return tuple(symptom for _, symptom in sorted(firsts, key=lambda one: (one[0], _KINDS.index(one[1].kind))))


def unchecked_symptoms(diagnoses: Sequence[Diagnosis]) -> tuple[SymptomKind, ...]:
    """Those that some worker could have had unseen."""
    return tuple(kind for kind in _KINDS if any(kind in own.unchecked_symptoms for own in diagnoses))
