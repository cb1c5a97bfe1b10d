"""The parameters of a request. A bad one is refused by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from ..queries.errors import NotFound, QueryError, quoted
from ..queries.run_indexes import RunIndexes
from ..store.model.refs import Ref, parse_ref
from .run_loader import RunLoader
from .served_run import ServedRun

_INTEGER = re.compile(r"\s*[+-]?\d{1,18}\s*", re.ASCII)


class Params:
    def __init__(self, arguments: Mapping[str, str], loader: RunLoader) -> None:
        self._arguments = arguments
        self.loader = loader

    def __contains__(self, name: str) -> bool:
        return name in self._arguments

    def optional(self, name: str) -> str:
        return self._arguments.get(name, "")

    def flag(self, name: str) -> bool:
        return bool(self.integer(name, 0))

    def text(self, name: str) -> str:
        if not self._arguments.get(name):
            raise QueryError(f"The {name} parameter is {'empty' if name in self else 'missing'}.")
        return self._arguments[name]

    def integer(
        self, name: str, default: int | None = None, *, least: int | None = None, most: int | None = None
    ) -> int:
        if name not in self and default is not None:
            return default
        text = self.text(name)
        if not _INTEGER.fullmatch(text):
            raise QueryError(f"The {name} parameter must be an integer of at most 18 digits, not {quoted(text)}.")
        number = int(text)
        if least is not None and number < least:
            raise QueryError(f"The {name} parameter must be at least {least}, not {number}.")
        if most is not None and number > most:
            raise QueryError(f"The {name} parameter must be at most {most}, not {number}.")
        return number

    def choice(self, name: str, choices: Sequence[str], default: str | None = None) -> str:
        text = default if name not in self and default else self.text(name)
        if text not in choices:
            raise QueryError(f"The {name} parameter must be {' or '.join(choices)}, not {quoted(text)}.")
        return text

    def run(self, parameter: str = "run") -> ServedRun:
        name = self.text(parameter)
        self.loader.on_request(name, search=name not in self.loader.runs)
        run = self.loader.runs.get(name)
        if run is None:
            raise NotFound(f"The {parameter} parameter names no run: {quoted(name)}.")
        return run

    def indexes(self, parameter: str = "run") -> RunIndexes:
        indexes = self.run(parameter).state.indexes
        if indexes is None:
            raise NotFound("None of this run has been read yet.")
        return indexes

    def ref(self, indexes: RunIndexes | None) -> Ref:
        text = self.text("ref")
        ref = parse_ref(text)
        if ref is None:
            raise QueryError(f"The ref parameter is not a reference to an event: {quoted(text)}.")
        if indexes is None or not indexes.navigator.exists(ref):
            raise NotFound(f"The ref parameter names no event that has been read: {quoted(text)}.")
        return ref

    def span(self) -> slice:
        """`begin` and `end`, either of which may lie past the last row."""
        begin = self.integer("begin", 0, least=0)
        return slice(begin, self.integer("end", least=begin) if "end" in self else None)


Route = Callable[[Params], object]
