"""For each tensor that ever held NaN or Inf: when it first did, and how often."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...diagnosis.navigator import Navigator
from ...formats import health
from .filters import text_matcher
from .makers import Makers
from .order import Order
from .replies import AlertRow
from .states import State, States

_KINDS = (health.NAN, health.NEG_INF, health.POS_INF, health.BAD)
SORT_KEYS: dict[str, Callable[[AlertRow], Any]] = {
    "first": lambda row: row.position,
    "tensor": lambda row: row.tensor.casefold(),
    "device": lambda row: row.device,
    "nan": lambda row: row.nan,
    "neg_inf": lambda row: row.neg_inf,
    "pos_inf": lambda row: row.pos_inf,
    "events": lambda row: row.events,
}


def alert_rows(navigator: Navigator, order: Order, makers: Makers, states: States) -> list[AlertRow]:
    """The earliest first. Counts are of events, not of elements."""
    counts, harms = np.zeros((len(_KINDS), len(makers)), np.int64), np.zeros(len(makers), np.int64)
    firsts: dict[int, int] = {}
    for begin, end in order.chunks():
        flags = order.flags(begin, end)
        if not len(alerts := np.flatnonzero(flags & health.BAD)):
            continue
        everyone = makers.between(begin, end)
        made_by, flags = makers.canonical[everyone[alerts]], flags[alerts]
        new = np.flatnonzero(counts[-1][made_by] == 0)
        numbers, places = np.unique(made_by[new], return_index=True)
        firsts.update(zip(numbers.tolist(), (begin + alerts[new[places]]).tolist(), strict=True))
        for row, kind in enumerate(_KINDS):
            counts[row] += np.bincount(made_by[flags & kind != 0], minlength=len(makers))
        is_harmful = states.between(begin, end, everyone)[alerts] > State.HARMLESS
        harms += np.bincount(made_by[is_harmful], minlength=len(makers))
    rows = []
    for number, position in sorted(firsts.items(), key=lambda first: first[1]):
        maker, ref = makers.all[number], order.ref(position)
        nan, neg_inf, pos_inf, events = counts[:, number].tolist()
        rows.append(
            AlertRow(
                ref=str(ref),
                position=position,
                tensor=makers.tensor_name(maker),
                op_type=maker.op_type,
                device=maker.device,
                wall_time=navigator.time(ref),
                step=navigator.step(ref),
                nan=nan,
                neg_inf=neg_inf,
                pos_inf=pos_inf,
                events=events,
                harmless=not harms[number],
            )
        )
    return rows


def chosen_rows(rows: list[AlertRow], tensor: str, device: str, sort: str, descending: bool) -> list[AlertRow]:
    found = text_matcher(tensor, "tensor")
    passing = (row for row in rows if device in ("", row.device) and (found(row.tensor) or found(row.op_type)))
    return sorted(passing, key=SORT_KEYS[sort], reverse=descending)
