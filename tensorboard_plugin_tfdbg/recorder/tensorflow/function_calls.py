"""Runs a function's instrumented copy in its place, and tells what it saw."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

from ...dialects.tensorflow.dialect import function_name
from ...store.index.columns import Array
from ..core.events import Event, Trace
from ..core.log_layout import is_bad_log
from ..core.notices import explaining_wait, reason_of, warn_once
from . import internals
from .eager_ops import measured_event
from .inputs import argument_names
from .instrument import mailbox, ordering
from .instrument.bodies import must_compile
from .instrument.copies import Copies, Copy
from .instrument.measuring import measure
from .instrument.nodes import SCOPE
from .instrument.training_probes import FORWARD_HALF
from .internals import Function, tf
from .rollback import SavedVariables, affects_only_variables, is_failed_check

Run = Callable[[bytes, Sequence[Any], int], Any]  # A function's name, its inputs, and how many more results it has.

# A mask, or weights that are spoiled, would have every call run twice. So the full copy takes over for a while.
_BAD_CALLS_BEFORE_SWITCH, _HEALTHY_CALLS_BEFORE_RETURN = 3, 32
_MOST_BYTES_HELD_FOR_CHECKS = 16 << 20  # They are read and copied for each call.


class Call:
    def __init__(
        self, function: Function, inputs: list[Any], run: Run, copies: Copies, *, may_rerun: bool = False
    ) -> None:
        self.needs_every_probe = False
        self._function, self._inputs, self._run, self._copies = function, inputs, run, copies
        self.copy = copies.of(function, inputs if may_rerun else None)  # The one that the log is of.
        self._rerun = self.copy.rerun if self.copy else None
        if self._rerun and self._rerun.full_calls_left:
            self.copy = self._rerun.full
        self._begin = time.time()
        self._outputs: Any = None
        self._log: Any = None
        self._held: Sequence[Any] = ()
        self._error: str | None = None
        self._note: str | None = None
        # If the program's own check raises, the call is made again, and some updates may have come before that.
        checks = self.copy is not None and self.copy.has_checks and self.copy.layout is not None
        self._before = SavedVariables(function, inputs, _MOST_BYTES_HELD_FOR_CHECKS, on_host=False) if checks else None

    def run(self, own_callback: Callable[..., Any]) -> Any:
        """Gives the function's own results."""
        copy = self.copy
        if copy is None:
            self._outputs = self._run(self._function.name, self._inputs, 0)
        elif internals.has_op_callbacks_besides(own_callback):  # They must see the call as the program made it.
            with internals.without_op_callbacks():
                self._run_copy(copy) if copy.has_run else self._run_first(copy)
            internals.announce_call(self._function.name, self._inputs, self._outputs or [])
        else:
            self._run_copy(copy) if copy.has_run else self._run_first(copy)
        return self._outputs

    def _run_copy(self, copy: Copy) -> None:
        results = self._run(copy.name, self._inputs, copy.extra_results)
        if copy.extra_results:
            self._log, *self._held = results[-copy.extra_results :]
            results = results[: -copy.extra_results] or None
        self._outputs, copy.has_run = results, True

    def _run_first(self, copy: Copy) -> None:
        """Our nodes may fail to be placed or compiled, or leave too little memory. Then the original runs."""
        saved = SavedVariables(self._function, self._inputs)
        try:
            with self._explaining_wait(copy) if copy.rerun is None else contextlib.nullcontext():
                self._run_copy(copy)
        except tf.errors.OpError as error:
            lacks_memory = isinstance(error, tf.errors.ResourceExhaustedError)
            if not lacks_memory and SCOPE not in error.message:
                raise
            self._copies.give_up(self._function, error)
            # A function is placed before any of its ops runs. One that it calls is compiled only when it is reached.
            may_have_run = lacks_memory or (copy.is_compiled and not must_compile(self._function.cached_definition))
            if may_have_run and not (saved.is_whole and affects_only_variables(copy.graph)):
                advice = "tfdbg's probes may have caused this, and the call cannot be undone. Try tfdbg run --guard."
                internals.set_message(error, f"{error.message}\n\n{advice}")
                raise
            saved.restore()
            self.copy, self._outputs = None, self._run(self._function.name, self._inputs, 0)

    def look_into(self, error: Any, without_checks: Copies) -> None:
        """A call that raises returns no log. If the program's own check of numerics raised, it is run without that."""
        assert self.copy is not None
        self._error = type(error).__name__
        if not is_failed_check(error) or not affects_only_variables(self.copy.graph):
            return
        saved, lenient = SavedVariables(self._function, self._inputs), without_checks.of(self._function)
        if lenient is not None and saved.is_whole and self._before is not None:
            if not self._before.is_whole:
                self._note = (
                    f"{self._function.graph.name} was run again with its variables as its failed call left them. If "
                    "that had updated any, the origin may differ from the one that is named."
                )
            try:
                self._before.restore()
                with contextlib.suppress(tf.errors.OpError), internals.without_op_callbacks():
                    *self._outputs, self._log = self._run(lenient.name, self._inputs, 1)
                    self.copy, self._error = lenient, None
            finally:
                saved.restore()

    def sent(self) -> tuple[list[Trace], bool]:
        """The traces that came by the mailbox, and whether any were lost."""
        assert self.copy is not None
        traces, overflowed = mailbox.collect([self.copy.box])
        return list(ordering.in_order(self.copy.graph, traces)), overflowed

    def event(self, needs_values: bool) -> Event:
        outputs, scratch = self._outputs or (), self.copy.scratch if self.copy else ()
        meaningful = [one if needs_values and slot not in scratch else None for slot, one in enumerate(outputs)]
        healths, log = measure(meaningful, self._log)
        log = None if log is None else self._detailed(log)
        name, copy, self._held = self._function.name.decode(), self.copy, ()
        event = measured_event(name, self._inputs, (), outputs, healths)
        event.begin, event.function, event.error = self._begin, function_name(name) or name, self._error
        event.note, event.model = self._note, internals.first_variable(self._function, self._inputs)
        event.argument_names, event.feeds_tape = argument_names(self._function), name.startswith(FORWARD_HALF)
        if copy is not None:
            event.graph, event.layout, event.variable_names = copy.graph, copy.layout, copy.variable_names
            event.log, event.reads_batch = log, copy.reads_batches
            event.has_few_probes = copy.rerun is not None
            if copy.layout is None:
                event.traces, event.overflowed = self.sent()
            elif log is not None and is_bad_log(log):
                given = zip(copy.graph.parameters, measure(self._inputs)[0], strict=True)
                event.counted = {name: health for name, health in given if health}
        return event

    def _detailed(self, log: Array) -> Array:
        """The log of every tensor, if it is asked for, or the few probes that ran have met NaN or Inf."""
        rerun, copy, is_bad = self._rerun, self.copy, is_bad_log(log)
        if rerun is None or copy is None:
            return log
        if copy is rerun.full:
            rerun.full_calls_left = _HEALTHY_CALLS_BEFORE_RETURN if is_bad else max(0, rerun.full_calls_left - 1)
            return log
        rerun.bad_calls = rerun.bad_calls + 1 if is_bad else 0
        if not (is_bad or self.needs_every_probe) or copy.rerun is None:
            return log
        try:
            with internals.without_op_callbacks(), internals.without_tape():
                full, detailed = self._run_again(copy)
        except tf.errors.OpError as error:
            return self._left_at(log, f"failed ({reason_of(error)})") if is_bad else log
        if rerun.can_switch and rerun.bad_calls >= _BAD_CALLS_BEFORE_SWITCH:
            rerun.full_calls_left = _HEALTHY_CALLS_BEFORE_RETURN
        assert copy.layout is not None
        if not is_bad_log(detailed) and is_bad_log(log[copy.layout.index.positions]):
            return self._left_at(log, "did not bring it back, as can happen if it depends on rounding")
        self.copy = full
        return detailed

    def _left_at(self, log: Array, outcome: str) -> Array:
        self._note = (
            f"A call of {self._function.graph.name} had NaN or Inf. To run it again with every probe {outcome}. "
            "So the origin may lie a few ops before the one that is named."
        )
        warn_once("rerun", self._note)
        return log

    def _run_again(self, copy: Copy) -> tuple[Copy, Array]:
        rerun, inputs = copy.rerun, list(self._inputs)
        assert rerun is not None
        given, scratch = len(self._held) - len(rerun.variables), dict[int, Any]()
        for position, value in zip(rerun.variables, self._held[given:], strict=True):
            scratch[internals.tensor_id(inputs[position])] = internals.scratch_variable(inputs[position], value)
        inputs = [scratch.get(internals.tensor_id(tensor), tensor) for tensor in inputs]
        with self._explaining_wait(copy) if rerun.full is None else contextlib.nullcontext():
            full = self._copies.prepare_rerun(self._function, self._inputs, copy)
            return full, internals.array_of(self._run(rerun.name, [*inputs, *self._held[:given]], 1)[-1])

    def _explaining_wait(self, copy: Copy) -> contextlib.AbstractContextManager[None]:
        if not copy.is_large:
            return contextlib.nullcontext()
        name = self._function.graph.name
        trouble = "lacks a gradient" if self.needs_every_probe else "had NaN or Inf"
        why = f"A call of {name} {trouble}, so it is run again" if self._rerun else f"{name} is being prepared"
        how_long = "XLA may take minutes to compile that" if copy.is_compiled else "That takes a while"
        return explaining_wait(f"{why} with a probe on every tensor. {how_long}, once.")
