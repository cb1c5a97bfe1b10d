"""`tfdbg.guard`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from ....formats.progress_records import Position
from ...core import blind_spots
from ...core.call_sites import CallSite
from ...guard.guard_run import cannot_check
from ...guard.step_function import StepFunction
from ...guard.step_guard import Settings
from .. import hooks, internals
from ..call_sites import current_site
from ..identities import new_id
from ..programs import Program
from ..tracing.bodies import is_float
from ..tracing.state import path_name
from .adapter import FlatStep, JaxAdapter, run_in
from .jitted_steps import JittedSteps
from .state import copied


class _InnerSteps(JittedSteps):
    """The whole steps that the function calls, or is."""

    is_off = False

    def on_call(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        return super().on_call(program, arguments, site) if program.is_step and not self.is_off else None


class GuardedStep(StepFunction):
    """Call it as you would the step function."""

    def __init__(self, step_fn: Callable[..., Any], folder: str, settings: Settings) -> None:
        inner = _InnerSteps(folder, settings, lambda model: None)
        super().__init__(step_fn, folder, inner.reaction)
        self._inner = inner
        self._adapter = JaxAdapter(folder, settings, self._inner.reaction)  # If the function itself has to be guarded.
        self._handle_ids: dict[str, int] = {}
        self._updates: dict[str, str] | None = None  # For the name of each array of its state, that of the result.
        blind_spots.followed.add("jax")
        hooks.keep_intercepting_for(self._inner)
        run_in(folder).try_folder()

    def __getattr__(self, name: str) -> Any:
        """Such as `lower`."""
        return getattr(vars(self).get("_step_fn"), name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.stopped:
            return self._last_results
        if internals.is_tracing():
            obstacle = cannot_check(
                "a step inside jit, scan or another transformation", "Guard the outer call instead."
            )
            run_in(self._folder).say_unguarded(obstacle)
            return self._step_fn(*args, **kwargs)
        with hooks.guarded_by(self._inner):
            results = self._step_fn(*args, **kwargs) if self._inner.steps else self._call_as_a_whole(args, kwargs)
        return self._returned(results)

    def _call_as_a_whole(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Its first call shows whether it holds a whole jitted step and, if not, what its state is."""
        named, call = self._by_name(args, kwargs)
        names, arguments, tree = _flattened(named)
        if self._updates is None:
            with hooks.heard_only_by():
                before = copied(arguments)
            returned = self._step_fn(*args, **kwargs)
            if self._inner.steps:
                return returned
            self._inner.is_off, self._updates = True, dict(_state_in(named, returned))
            if any(one is not other for one, other in zip(arguments, _flattened(named)[1], strict=False)):
                self._adapter.guard.disable(cannot_check("a step that changes a module in place, outside nnx.jit"))
            arguments = before
        else:
            returned = None
        outcome = [] if returned is None else [returned]

        def run(*_: Any) -> Sequence[Any]:
            outcome[:] = outcome or [self._step_fn(*args, **kwargs)]
            flat.result_names, results, _ = _flattened({"result": outcome[0]})
            flat.updates = {place: flat.result_names.index(updates[names[place]]) for place in flat.handles}
            return results

        def repeat(*leaves: Any) -> Any:
            return jax.tree.leaves(call(jax.tree.unflatten(tree, leaves)))

        updates = self._updates
        handles = {
            place: self._handle_ids.setdefault(name, new_id()) for place, name in enumerate(names) if name in updates
        }
        flat = FlatStep(names, (), handles, {}, list(handles), current_site(), repeat)
        first = next(iter(updates), "").partition("/")[0]  # The optimizer's state usually follows the weights.
        flat.weights = [one for one in handles if names[one].partition("/")[0] == first and _is_float(arguments[one])]
        position = Position(training_step=self._adapter.steps, stage="training" if handles else None)
        results = self._adapter.call(flat, arguments, position, run)
        return (
            jax.tree.unflatten(jax.tree.structure(outcome[0]), results)
            if self._adapter.guard.has_skipped
            else outcome[0]
        )


def _flattened(tree: Any) -> tuple[list[str], list[Any], Any]:
    pairs, structure = jax.tree.flatten_with_path(tree)
    return [path_name(jax.tree_util.keystr(path)) for path, _ in pairs], [leaf for _, leaf in pairs], structure


def _is_float(leaf: Any) -> bool:
    return is_float(getattr(leaf, "dtype", None))


def _state_in(arguments: dict[str, Any], returned: Any) -> Iterator[tuple[str, str]]:
    """An argument is state if the function returns a tree just like it."""

    def form(tree: Any) -> Any:
        return jax.tree.structure(tree), [np.shape(leaf) for leaf in jax.tree.leaves(tree)]

    parts = (
        returned.items() if type(returned) is dict else enumerate(returned) if type(returned) in (tuple, list) else ()
    )
    free = [{"result": returned}, *({"result": {key: part}} for key, part in parts)]
    forms = [form(returned), *(form(next(iter(one["result"].values()))) for one in free[1:])]
    for name, argument in arguments.items():
        if any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(argument)) and form(argument) in forms:
            place = forms.index(form(argument))
            forms[place] = None
            yield from zip(_flattened({name: argument})[0], _flattened(free[place])[0], strict=True)
