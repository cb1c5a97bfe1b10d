"""A fault in following a training costs the symptoms, and never the recording or the guard."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ..notices import reason_of, warn

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")
_reasons: list[str] = []


def has_failed() -> bool:
    return bool(_reasons)


def contained(action: Callable[_Given, _Result]) -> Callable[_Given, _Result | None]:
    """After a fault, none of the functions that are marked so runs any more. A full disk is not theirs to hide."""

    @functools.wraps(action)
    def run(*args: _Given.args, **kwargs: _Given.kwargs) -> _Result | None:
        try:
            return None if _reasons else action(*args, **kwargs)
        except OSError:
            raise
        except Exception as error:
            _reasons.append(reason_of(error))
            warn(f"Symptoms are no longer looked for, after a fault in tfdbg ({_reasons[0]}). NaN and Inf still are.")
            return None

    return run
