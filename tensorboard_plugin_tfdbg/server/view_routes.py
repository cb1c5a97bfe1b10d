"""The routes under `views/`, which serve the page alone. Each turns its parameters into one query."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Callable
from typing import cast

from werkzeug.wrappers import Response

from ..queries.errors import NotFound, QueryError, quoted
from ..queries.indexes.filters import Filter
from ..queries.run_indexes import RunIndexes
from ..queries.view_replies import (
    AlertTable,
    BadElement,
    Cells,
    ComparedRuns,
    HealthMap,
    LayerMeasure,
    Layers,
    Located,
    Neighbourhood,
)
from ..queries.views import (
    event_table,
    health_map,
    layer_heatmap,
    seeking,
    slices,
    source_lines,
    tensor_history,
    trainings,
)
from ..queries.views.alert_table import SORT_KEYS, alert_table
from ..queries.views.compared_runs import compared_runs
from ..queries.views.jumps import jumps
from ..queries.views.neighbourhood import MAX_NODES, Side, neighbourhood
from ..queries.views.stored_values import StoredValues, Tensor
from ..queries.views.tracks import tracks
from ..store.index.columns import Array
from .request_params import Params, Route

_OPENING = re.compile(r"(\w{1,64}):(inputs|consumers)", re.ASCII)
_ViewRoute = Callable[[RunIndexes, Params], object]


def _pick(run: RunIndexes, params: Params) -> Located:
    span = params.span()
    return seeking.at_click(run, span, params.optional("lane"), params.integer("near", span.start))


def _step(run: RunIndexes, params: Params) -> Located:
    return seeking.at_step(run, params.integer("step", least=0), params.ref(run) if params.optional("ref") else None)


def _nearest(run: RunIndexes, params: Params) -> Located:
    step, direction = params.integer("step", least=0), params.integer("direction", 0, least=-1, most=1)
    if not params.optional("maker"):
        return seeking.same_tensor(run, params.ref(run), step, direction)
    group = params.integer("maker", least=0, most=len(run.groups) - 1)
    return seeking.locate(run, tensor_history.nearest_event(run, group, step, direction))


def _filter(params: Params) -> Filter:
    texts = map(params.optional, ("text", "type", "step", "device", "line"))
    kind = params.choice("kind", ("trace", "execution")) if params.optional("kind") else ""
    return Filter._make((*texts, kind, params.flag("bad")))


def _alerts(run: RunIndexes, params: Params) -> AlertTable:
    sort, descending = params.choice("sort", list(SORT_KEYS), "role"), params.flag("descending")
    return alert_table(run, params.optional("tensor"), params.optional("device"), sort, descending, params.span())


def _neighbourhood(run: RunIndexes, params: Params) -> Neighbourhood:
    opened = Counter[tuple[str, Side]]()
    for text in filter(None, params.optional("opened").split(",")[:MAX_NODES]):
        if not (match := _OPENING.fullmatch(text)):
            raise QueryError(f"The opened parameter must list nodes, as in t12:inputs, not {quoted(text)}.")
        opened[match[1], "inputs" if match[2] == "inputs" else "consumers"] += 1
    finding = params.integer("finding", len(run.diagnosis.findings), least=0)
    return neighbourhood(run, params.ref(run), finding, opened)


def _layers(run: RunIndexes, params: Params) -> Layers:
    if params.optional("ref"):
        return layer_heatmap.layers_around(run, params.ref(run))
    return layer_heatmap.layers_of(run, params.integer("sheet", least=0, most=max(len(run.tables.all) - 1, 0)))


def _training(run: RunIndexes, params: Params) -> int:
    if not run.trainings:
        raise NotFound("This run has no record of a training.")
    return params.integer("training", 0, least=0, most=len(run.trainings) - 1)


def _health(run: RunIndexes, params: Params) -> HealthMap:
    training, measure = _training(run, params), params.choice("measure", trainings.MEASURES)
    others = params.indexes("against").trainings if params.optional("against") else []
    against = others[training] if training < len(others) else None
    return health_map.health_map(run, training, cast(LayerMeasure, measure), params.span(), against)


def _signal(run: RunIndexes, params: Params) -> Located | None:
    table = run.trainings[_training(run, params)]
    signal = params.integer("signal", least=0, most=len(table.record.signals) - 1)
    return trainings.nearest_to_signal(run, table, signal, params.integer("step", least=0))


def _comparison(run: RunIndexes, params: Params) -> ComparedRuns:
    other = params.indexes("against")
    return run.recent((compared_runs, params.run("against").state.revision), lambda: compared_runs(run, other))


def _values(run: RunIndexes, params: Params) -> StoredValues:
    file_set = params.run().location.file_sets[0]
    return run.kept(StoredValues, lambda: StoredValues(run.navigator, run.diagnosis, file_set))


def _tensor(run: RunIndexes, params: Params) -> Tensor:
    return _values(run, params).load(params.text("tensor"))


def _element(run: RunIndexes, params: Params) -> tuple[Array, tuple[int, ...]]:
    elements = _tensor(run, params).elements
    return elements, slices.parse_index(params.optional("at"), elements.shape)


def _plane(run: RunIndexes, params: Params) -> Array:
    elements, at = _element(run, params)
    return slices.plane(elements, at, params.integer("row_axis", least=-1), params.integer("column_axis", least=-1))


def _cells(run: RunIndexes, params: Params) -> Cells:
    row, rows, column, columns = (params.integer(name, least=0) for name in ("row", "rows", "column", "columns"))
    return slices.cells(_plane(run, params), range(row, row + rows), range(column, column + columns))


def _bad_element(run: RunIndexes, params: Params) -> BadElement:
    return BadElement(at=slices.bad_element(*_element(run, params), backwards=params.flag("backwards")))


def _npy(run: RunIndexes, params: Params) -> Response:
    name = re.sub(r"[^A-Za-z0-9]+", "_", params.optional("name") or params.text("tensor")).strip("_")[-100:] or "tensor"
    headers = {"Content-Disposition": f'attachment; filename="{name}.npy"', "X-Content-Type-Options": "nosniff"}
    data = slices.npy_bytes(_tensor(run, params).elements)
    return Response(data, headers=headers, mimetype="application/octet-stream")


_BY_NAME: dict[str, _ViewRoute] = {
    "tracks": lambda run, params: tracks(run, params.span(), params.integer("bucket", least=1, most=1 << 40)),
    "pick": _pick,
    "locate": lambda run, params: seeking.locate(run, params.ref(run)),
    "step": _step,
    "nearest": _nearest,
    "rows": lambda run, params: event_table.rows(run, _filter(params), params.span()),
    "row_of": lambda run, params: event_table.row_of(
        run, _filter(params), params.ref(run), params.integer("reach", 0, least=0)
    ),
    "facets": lambda run, _: event_table.facets(run),
    "alerts": _alerts,
    "neighbourhood": _neighbourhood,
    "jumps": lambda run, params: jumps(run, params.ref(run)),
    "history": lambda run, params: tensor_history.history(run, params.ref(run)),
    "layers": _layers,
    "trainings": lambda run, _: trainings.trainings(run),
    "health": _health,
    "signal": _signal,
    "comparison": _comparison,
    "tensors": lambda run, params: _values(run, params).kept_for(params.ref(run)),
    "tensor": lambda run, params: slices.summary(_tensor(run, params)),
    "heatmap": lambda run, params: slices.heatmap(_plane(run, params)),
    "cells": _cells,
    "bad_element": _bad_element,
    "npy": _npy,
    "files": lambda run, _: source_lines.source_files(run),
    "line_marks": lambda run, params: source_lines.line_marks(run, params.integer("file", least=0), params.ref(run)),
    "line_ops": lambda run, params: source_lines.line_ops(
        run, params.integer("file", least=0), params.integer("line", least=1), params.ref(run)
    ),
}


def _answer(route: _ViewRoute, params: Params) -> object:
    return route(params.indexes(), params)


ROUTES: dict[str, Route] = {f"/views/{name}": functools.partial(_answer, route) for name, route in _BY_NAME.items()}
