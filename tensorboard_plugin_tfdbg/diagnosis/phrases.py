"""The small phrases that explanations and their displays share."""

from __future__ import annotations

import re
from collections.abc import Sequence

_ROWS_SPOKEN = 4


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def spell_place(file: str, line: int | None, cell: int | None) -> str:
    """The name of a cell's file is a hash, which tells the user nothing."""
    return f"{file}:{line}" if cell is None else f"Cell {cell}, line {line}"


def base_name(path: str) -> str:
    return re.split(r"[\\/]", path)[-1]


def spell_number(number: float) -> str:
    return f"{number:.7g}".replace("inf", "Inf").replace("nan", "NaN")


def spell_rows(rows: Sequence[int], count: int = 0) -> str:
    """Such as "rows 2, 6 and 7". `count` says how many there are, if not all are given."""
    more = [f"{max(count, len(rows)) - _ROWS_SPOKEN:,} more"] * (len(rows) > _ROWS_SPOKEN)
    return f"{'row' if len(rows) == 1 else 'rows'} {joined([*map(str, rows[:_ROWS_SPOKEN]), *more])}"
