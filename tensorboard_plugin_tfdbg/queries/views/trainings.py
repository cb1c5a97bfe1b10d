"""What the health view can show of a run, and where its symptoms and its events lie in that."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import get_args

from ...diagnosis.explain.names import place_of
from ...diagnosis.results import Symptom, SymptomKind
from ...formats.training_records import Measure, Signal
from ...store.index.trainings import TrainingTable
from ..run_indexes import RunIndexes
from ..view_replies import LayerMeasure, Located, Spot, TrainingEntry, Trainings
from .seeking import locate
from .tensor_history import nearest_event

MEASURES: tuple[LayerMeasure, ...] = get_args(LayerMeasure)
_SHOWN_BY_GRADIENTS: tuple[SymptomKind, ...] = (
    "gradient_underflow",
    "no_gradient",
    "vanishing_gradient",
    "loss_scale_collapse",
)


def trainings(run: RunIndexes) -> Trainings:
    tables = run.trainings
    names = [_title(run, table) for table in tables]
    repeats, seen, entries = Counter(names), Counter[str](), []
    for name, table in zip(names, tables, strict=True):
        seen[name] += 1
        entries.append(TrainingEntry(title=name + f" #{seen[name]}" * (repeats[name] > 1), measures=_measures(table)))
    return Trainings(trainings=entries, symptoms=[_of_symptom(run, one) for one in run.diagnosis.symptoms if tables])


def shared_scope(table: TrainingTable, measure: Measure) -> str:
    """Such as "generator/", if the names of all those layers begin so."""
    paths = [table.record.signals[column].layer.split("/")[:-1] for column in table.columns(measure)]
    shared = itertools.takewhile(lambda scopes: len(set(scopes)) == 1, zip(*paths, strict=False))
    return "".join(f"{scopes[0]}/" for scopes in shared)


def spot_of(
    run: RunIndexes,
    measure: LayerMeasure,
    layer: str | None,
    model: str | None,
    step: int | None,
    weight: str | None = None,
) -> Spot:
    """In the training that has that layer, that model and that step, or else the most of them."""

    def fit(number: int) -> tuple[bool, ...]:
        table = run.trainings[number]
        has_step = step is not None and table.first_steps[0] <= step <= table.last_steps[-1]
        return bool(_rows_of(table, layer, weight)), table.record.model == model, bool(has_step)

    training = max(range(len(run.trainings)), key=fit)
    rows = _rows_of(run.trainings[training], layer, weight)
    shown = [one for one in _measures(run.trainings[training]) if one in rows or not rows]
    return Spot(training=training, measure=measure if measure in shown or not shown else shown[0], rows=rows, step=step)


def nearest_to_signal(run: RunIndexes, table: TrainingTable, signal: int, step: int) -> Located | None:
    """An event of that tensor or, if none was kept, of another in its layer."""
    own = table.record.signals[signal]
    for one in (own, *(other for other in table.record.signals if other.layer == own.layer and own.layer)):
        if (group := _group_of(run, one)) >= 0:
            return locate(run, nearest_event(run, group, step))
    return None


def _title(run: RunIndexes, table: TrainingTable) -> str:
    """A GAN is one model, so what tells its trainings apart is whose weights they train, or the line of the loss."""
    loss = next((table.record.signals[column].code_location for column in table.columns("loss")), b"")
    place = place_of(run.recording.stacks.resolve(loss))
    return (
        shared_scope(table, "update").rstrip("/") or table.record.model or (f"Loss at {place}" if place else "Training")
    )


def _group_of(run: RunIndexes, signal: Signal) -> int:
    return run.groups.of_tensor(signal.graph_id, signal.op_name or signal.name, signal.slot, signal.code_location)


def _measures(table: TrainingTable) -> list[LayerMeasure]:
    return [measure for measure in MEASURES if table.columns(measure)]


def _rows_of(table: TrainingTable, layer: str | None, weight: str | None) -> dict[str, int]:
    """By measure, the row of that weight, or else the first of that layer."""
    rows: dict[str, int] = {}
    for measure in MEASURES:
        signals = [table.record.signals[column] for column in table.columns(measure)]
        fits = [(one.name == weight, one.layer == layer, _end_alike(one.layer, layer)) for one in signals]
        if any(best := max(fits, default=(False, False, False))):
            rows[measure] = fits.index(best)
    return rows


def _end_alike(name: str, other: str | None) -> bool:
    """One of two names for a layer may have its model's in front."""
    return bool(name and other) and (f"/{name}".endswith(f"/{other}") or f"/{other}".endswith(f"/{name}"))


def _of_symptom(run: RunIndexes, symptom: Symptom) -> Spot:
    measure: LayerMeasure = "gradient" if symptom.kind in _SHOWN_BY_GRADIENTS else "activation"
    return spot_of(run, measure, symptom.layer, symptom.model, symptom.step)
