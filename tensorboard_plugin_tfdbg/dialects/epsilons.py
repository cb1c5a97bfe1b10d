"""The small numbers of advice, fixes and trials. In a narrow dtype, the usual ones would be rounded away."""

from __future__ import annotations

from typing import NamedTuple


class Epsilons(NamedTuple):
    """As they are written in code."""

    epsilon: str = "1e-12"  # Under a root.
    least: str = "1e-7"  # Of what has to be positive.
    offset: str = "1e-6"  # Of what is squared next.
    margin: str = "1e-6"  # From a bound at 1.


_OF_NARROW = {"float16": Epsilons("1e-4", "1e-4", "1e-2", "1e-2"), "bfloat16": Epsilons(margin="1e-2")}


def epsilons_for(dtype: str | None) -> Epsilons:
    return _OF_NARROW.get(dtype or "", Epsilons())
