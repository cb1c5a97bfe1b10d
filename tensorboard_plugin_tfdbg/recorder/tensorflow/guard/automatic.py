"""`tfdbg run --guard`: guards every Keras loop, every function that writes variables, and eager training loops."""

from __future__ import annotations

import functools
import itertools
import os
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from types import ModuleType
from typing import Any

from ...core.call_sites import CallSite
from ...core.exit_handlers import at_exit
from ...core.import_hook import when_imported
from ...core.notices import reason_of, show
from ...core.patches import Patch
from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check, end_runs
from ...guard.interface import Batch, Step
from ...guard.step_guard import Settings, StepGuard
from .. import hooks, internals
from ..call_sites import current_site
from ..instrument.probe_selection import FLOATS
from ..internals import Function, tf
from . import unsupported, variable_tracking
from .adapter import TensorFlowAdapter, run_in
from .eager_loop import EagerLoop
from .keras_steps import KerasGuard
from .private_apis import owner_of, tape_patches
from .variable_state import VariableState

_CALLBACK_LISTS = ("keras.src.callbacks.callback_list", "keras.src.callbacks", "tf_keras.src.callbacks")
_SET_UP = ("initialize_variables", "__traced_restore", "tf_function_restore")
_PREDICTING = ("predict", "predict_on_batch")
_NOT_ONLY_IN_TRAINING = ("AssignVariableOp", "AssignAddVariableOp")  # Metrics and schedules use them too.


class AutomaticGuard:
    def __init__(
        self,
        folder: str,
        settings: Settings,
        on_stop: Callable[[], None],
        may_idle: Callable[[], bool] = lambda: False,
    ) -> None:
        self._folder, self._settings, self._on_stop, self._may_idle = folder, settings, on_stop, may_idle
        self._process, self._keras = os.getpid(), KerasGuard(folder, settings)
        self._guards: weakref.WeakValueDictionary[Hashable, StepGuard] = weakref.WeakValueDictionary()
        self._owned: weakref.WeakKeyDictionary[Any, dict[Hashable, tuple[StepGuard, object]]] = (
            weakref.WeakKeyDictionary()
        )
        self._steps: Counter[Hashable] = Counter()
        self._loops: dict[threading.Thread, EagerLoop] = {}
        self._has_steps = False
        run_in(folder).open()
        variable_tracking.follow(self)
        for patch in (internals.session_patch(self._on_session), *tape_patches(self._on_tape, self._on_gradient)):
            patch.apply()
        for name in _CALLBACK_LISTS:
            when_imported(name, self._patch_callbacks)
        self._first_loop = self._loop()
        self._first_loop.listen()
        at_exit(self._end)

    @property
    def _is_active(self) -> bool:
        """Not in a forked process, nor in what another guard runs."""
        return self._process == os.getpid() and not hooks.is_inside_guard()

    def before_step(self) -> None:
        self._has_steps = True
        self._pause_loops()

    def _pause_loops(self) -> None:
        if (loop := self._loops.get(threading.current_thread())) is not None:
            loop.pause()
        if not self._first_loop.is_training:
            self._first_loop.pause()
        self._end_loops(lambda thread: not thread.is_alive())

    def _end_loops(self, is_over: Callable[[threading.Thread], bool]) -> None:
        """Their last steps have yet to be checked, and there is nobody left to raise an error to."""
        for thread in filter(is_over, list(self._loops)):
            try:
                if (loop := self._loops.pop(thread, None)) is not None:
                    loop.pause()
            except NonFiniteError as error:
                show(["", str(error), ""])

    def _stop(self) -> None:
        end_runs()
        self._on_stop()

    def _end(self) -> None:
        if self._process != os.getpid():
            return
        self._on_stop, run = lambda: None, run_in(self._folder)
        self._end_loops(lambda thread: True)
        why_idle = "no Keras fit, tf.function or eager loop updated a variable of TensorFlow's"
        run.say_what_was_missed(why_idle, "TensorFlow", self._may_idle)
        run.end()

    # Functions.

    def on_call(self, function: Function, inputs: Sequence[Any], call: Callable[..., Any]) -> Any:
        try:
            found = self._step_for(function, inputs, call)
        except NonFiniteError:
            raise
        except Exception as error:
            found = None
            run_in(self._folder).say_unguarded(cannot_check(f"{function.graph.name} ({reason_of(error)})"))
        if found is None:
            return call(*inputs)
        guard, step, counted_as = found
        try:
            results = guard.run(step)
        finally:
            self._steps[counted_as] += step.count
        if guard.reaction.has_stopped:
            self._stop()
        return results

    def _step_for(
        self, function: Function, inputs: Sequence[Any], call: Callable[..., Any]
    ) -> tuple[StepGuard, Step, Hashable] | None:
        """None for a call that is no step of its own."""
        resources, site = internals.resources_of(function), current_site()
        handles = (inputs[position] for position in itertools.compress(resources.positions, resources.written))
        written = [handle for handle in handles if internals.variable_dtype(handle)]
        if site.keras_method in _PREDICTING:
            if not self._loop().is_training:
                self._pause_loops()
            return None
        if not written or function.graph.name in _SET_UP or internals.is_taping():
            return None
        if site.in_optimizer:
            self._loop().start()
        if site.in_optimizer or self._loop().takes_call(function):
            return None
        ids = frozenset(map(internals.tensor_id, written))
        guard = self._guard_for(function, written, (function.graph.name, ids, threading.get_ident()))
        names = internals.argument_names(function)
        batch = {name: value for name, value in zip(names, inputs, strict=False) if value.dtype != tf.resource}
        given = [
            weakref.ref(one) if one.dtype == tf.resource else name for name, one in zip(names, inputs, strict=False)
        ]
        counted_as = function.graph.name, min(ids)
        run = functools.partial(_call, call, given, inputs[len(names) :])
        return guard, Step(self._steps[counted_as], batch, run), counted_as

    def _guard_for(self, function: Function, written: list[Any], key: Hashable) -> StepGuard:
        """It lives as long as some trace of the function does, and the variables that it was given."""
        owned = self._owned.setdefault(owner_of(function), {})
        if key not in owned:
            if (guard := self._guards.get(key)) is None:
                guard = self._guards[key] = StepGuard(TensorFlowAdapter(self._settings), self._folder, self._settings)
                guard.disable(unsupported.obstacle_on({handle.device for handle in written}))
            newest = max(written, key=internals.tensor_id)
            owned[key] = guard, weakref.ref(newest, lambda _: owned.pop(key, None))
        return owned[key][0]

    # Eager loops.

    def _loop(self) -> EagerLoop:
        thread = threading.current_thread()
        if thread not in self._loops:
            self._end_loops(lambda other: not other.is_alive())
            self._loops[thread] = EagerLoop(self._folder, self._settings, self._stop)
        return self._loops[thread]

    def _heard_loop(self) -> EagerLoop | None:
        """A replica's thread is part of the loop that runs its strategy."""
        if internals.is_replica_thread(threading.current_thread()):
            return next((one for one in hooks.listeners() if isinstance(one, EagerLoop)), None)
        return self._loops.get(threading.current_thread())

    def loop_state(self) -> VariableState | None:
        loop = self._heard_loop()
        return loop.state if loop is not None and loop.is_training else None

    def after_write(self, op_type: str, handle: Any, site: CallSite, is_repeat: bool) -> None:
        is_update = op_type not in _NOT_ONLY_IN_TRAINING or (is_repeat and not self._has_steps)
        if is_update and site.keras_method is None and internals.variable_dtype(handle) in FLOATS:
            (self._heard_loop() or self._loop()).start(handle)

    def _on_tape(self) -> None:
        if self._is_active:
            (self._heard_loop() or self._loop()).on_tape()

    def _on_gradient(self, targets: Sequence[Any]) -> None:
        if self._is_active and (loop := self._heard_loop()) is not None:
            loop.on_gradient(targets)

    # Keras, and sessions.

    def _patch_callbacks(self, module: ModuleType) -> None:
        """Their list, and not `fit`, so that the program's callbacks and the stack of Keras's warnings stay its own."""
        kind = vars(module).get("CallbackList")
        if kind is not None and kind.__module__ == module.__name__:
            for mode in ("train", "test"):
                Patch(kind, f"on_{mode}_begin", self._on_keras_begin).apply()
                Patch(kind, f"on_{mode}_batch_begin", self._on_keras_batch).apply()
                Patch(kind, f"on_{mode}_end", self._on_keras_end).apply()

    def _on_keras_begin(self, original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        if self._is_active:
            self.before_step()
            self._keras.begin()
        original(*args, **kwargs)

    def _on_keras_batch(
        self, original: Callable[..., None], callbacks: Any, batch: int, *args: Any, **kwargs: Any
    ) -> None:
        original(callbacks, batch, *args, **kwargs)
        if self._is_active:
            self._keras.before_batch(batch)

    def _on_keras_end(self, original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        if self._is_active and self._keras.end():
            self._stop()

    def _on_session(self, session: Any, targets: Any, fetches: Any, fed: Any, run: Callable[..., Any]) -> Any:
        if self._is_active:
            self._pause_loops()
            run_in(self._folder).say_unguarded(cannot_check("a TF1 session"))
        return run(targets, fetches, True)


def _call(call: Callable[..., Any], given: Sequence[Any], captured: Sequence[Any], batch: Batch) -> Any:
    """An argument is the name of a part of the batch, or a weak reference to a resource."""
    return call(*(batch[one] if isinstance(one, str) else _resource(one()) for one in given), *captured)


def _resource(handle: Any) -> Any:
    """One that is gone was an iterator, whose elements a replay gets from elsewhere."""
    if handle is not None:
        return handle
    with hooks.heard_only_by():
        return tf.raw_ops.AnonymousIteratorV3(output_types=[tf.float32], output_shapes=[None])
