"""A comparison of two runs, and where its first difference lies in the health view."""

from __future__ import annotations

from ...comparison.comparer import compare_runs
from ...comparison.results import Difference
from ..run_indexes import RunIndexes
from ..view_replies import ComparedRuns, LayerMeasure, Spot
from .trainings import spot_of


def compared_runs(run: RunIndexes, other: RunIndexes) -> ComparedRuns:
    comparison = compare_runs(other.navigator, run.navigator)
    first = comparison.first
    return ComparedRuns(comparison=comparison, spot=_spot(run, first) if first and run.trainings else None)


def _spot(run: RunIndexes, first: Difference) -> Spot:
    measure: LayerMeasure = "activation"
    if first.phase == "backward":
        measure = "gradient"
    elif first.phase == "update":
        measure = "update"
    elif first.variable:
        measure = "weight"
    return spot_of(run, measure, first.layer, None, first.step, first.variable)
