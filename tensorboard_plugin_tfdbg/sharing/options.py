"""What the one who shares a run has chosen to leave out, or to add."""

from __future__ import annotations

from typing import NamedTuple


class Options(NamedTuple):
    """Named as the command's flags and the routes' parameters are."""

    no_source: bool = False
    no_values: bool = False
    anonymize: bool = False
    with_batch: bool = False  # For a pack.
