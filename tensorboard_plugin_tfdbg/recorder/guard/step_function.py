"""What `tfdbg.guard` returns, as far as that is the same for every framework."""

from __future__ import annotations

import abc
import functools
import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any

from .reaction import Reaction


class StepFunction(abc.ABC):
    def __init__(self, step_fn: Callable[..., Any], folder: str, reaction: Reaction) -> None:
        functools.update_wrapper(self, step_fn, updated=())
        self._step_fn, self._folder, self._reaction = step_fn, folder, reaction
        self._last_results: Any = None
        try:
            parameters = list(inspect.signature(step_fn).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        self._names = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]

    @abc.abstractmethod
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    @property
    def stopped(self) -> bool:
        """With `on_failure="stop"`: a step has failed. Further calls do nothing, and return its results."""
        return self._reaction.has_stopped

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """So that it can stand in for a method."""
        return self if instance is None else types.MethodType(self, instance)

    def _by_name(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[dict[str, Any], Callable[[Mapping[str, Any]], Any]]:
        """The arguments of a call, and a function that makes the same call with other values for them."""
        names = [*self._names[: len(args)], *(f"argument_{i}" for i in range(len(self._names), len(args)))]
        call = functools.partial(_call, self._step_fn, names, list(kwargs))
        return {**dict(zip(names, args, strict=True)), **kwargs}, call

    def _returned(self, results: Any) -> Any:
        self._last_results = results if self.stopped else None
        return results


def _call(step_fn: Callable[..., Any], positional: list[str], keywords: list[str], given: Mapping[str, Any]) -> Any:
    return step_fn(*(given[name] for name in positional), **{name: given[name] for name in keywords})
