"""Decides what is told of a call whose few probes have met NaN or Inf. A pure function can simply be run again."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...formats.health import Health, health_from_extremes
from ...store.index.columns import Array
from ..core.events import is_bad
from ..core.log_layout import Layout, is_bad_log
from ..core.notices import explaining_wait, reason_of, warn_once
from . import internals
from .identities import identity_of
from .instrument import keys, stepwise
from .instrument.log_plan import LogPlan, without
from .programs import Program
from .tracing.bodies import Value

_MOST_RERUNS, _MOST_PATTERNS = 32, 1000
_UNSEEN = Health(finite=False)  # Of a value within a loop or a branch, which may have been bad.


class Account(NamedTuple):
    """What is told of one call."""

    layout: Layout
    log: Array
    healths: dict[Value, Health]  # Of some values of its outermost body.
    is_detailed: bool = False
    is_repeat: bool = False  # Of a fault that has been told, so its bad results are left out.
    follows_harm: bool = False  # It was given a state that an earlier call had left NaN in.
    note: str | None = None


class Reruns:
    """Those of one program for one listener. A pattern is which of the probes were bad."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._computed = [one for one in program.body.results if one.node is not None]
        self._counts = Counter[bytes]()
        self._harmless: dict[bytes, Layout] = {}
        self._reduced: dict[tuple[bytes, bool], Layout] = {}

    def account_of(self, log: Array, given: Sequence[Any], inputs: Sequence[Any], *, needs_detail: bool) -> Account:
        """`inputs` stand in for the arguments that were `given`, which may have been donated."""
        program, plan = self._program, self._program.plan
        if not program.holds_inputs:
            return plain_account(plan, log)
        if len(self._counts) > _MOST_PATTERNS:
            for table in (self._counts, self._harmless, self._reduced):
                table.clear()
        bad = ~(log < math.inf)
        pattern = np.packbits(bad).tobytes() + np.packbits(np.isnan(log)).tobytes()
        self._counts[pattern] += 1
        if not needs_detail and pattern in self._harmless:  # Such as a mask, which has been told of.
            return Account(self._harmless[pattern], np.where(bad, 0, log), healths_in(plan, log, program.returned))
        if not needs_detail and self._counts[pattern] > 1:
            follows_harm = self._follows_harm(log, given)
            # A series of skipped updates does harm only by its length, so each of them counts.
            if follows_harm or (self._counts[pattern] > _MOST_RERUNS and not program.tested_gradients):
                layout, healths = self._without_ops(pattern, bad, follows_harm), healths_in(plan, log, program.returned)
                return Account(layout, log, healths, is_repeat=not follows_harm, follows_harm=follows_harm)
        account = self._run_again(log, inputs)
        if account.is_detailed and bad.any() and self._is_without_effect(account.healths):
            self._harmless[pattern] = without(plan.layout, bad, still_watched=False)
        return account

    def _without_ops(self, pattern: bytes, bad: Array, keeps_arguments: bool) -> Layout:
        """A few bad values with gaps between them would each look like an origin."""
        plan = self._program.plan
        if (pattern, keeps_arguments) not in self._reduced:
            for probe in (plan.probes[one] for one in plan.body.parameters if keeps_arguments and one in plan.probes):
                bad[probe.low] = bad[probe.high] = False
            self._reduced[pattern, keeps_arguments] = without(plan.layout, bad, still_watched=True)
        return self._reduced[pattern, keeps_arguments]

    def _follows_harm(self, log: Array, given: Sequence[Any]) -> bool:
        """A metric's NaN does not count, since the weights may yet meet a fault of their own."""
        program = self._program
        healths = healths_in(program.plan, log, program.body.parameters)
        return any(
            ("nan" in health.holds or (health.nan and place in program.signature.gradients))
            and (known := identity_of(given[place])) is not None
            and known.handle_id is not None
            for place, value in enumerate(program.body.parameters)
            if (health := healths.get(value))
        )

    def _is_without_effect(self, healths: dict[Value, Health]) -> bool:
        """Its results are finite, no bad gradient was tested, and any Inf in its state was there before."""
        program, body = self._program, self._program.body
        for place, slot in program.signature.updates.items():
            before, after = healths.get(body.parameters[place]), healths.get(body.results[slot])
            if after is not None and is_bad(after) and (after.nan or not is_bad(before)):
                return False
        tested = (healths.get(value, _UNSEEN) for value in program.tested_gradients)
        return not any(map(is_bad, (*map(healths.get, program.returned), *tested)))

    def _run_again(self, log: Array, inputs: Sequence[Any]) -> Account:
        """Op by op, or else compiled with every probe, whichever ends as the call itself did."""
        program, outcome = self._program, "did not bring it back, as can happen if it depends on rounding"
        waiting = f"A call of {program.name} is run again, to look at every value. That takes a while, once."
        ends_badly = self._ends_badly(log)  # Or it is likely a mask, which is no reason to speak up.
        with explaining_wait(waiting) if ends_badly else contextlib.nullcontext(), internals.setting_of(program.params):
            for attempt in (self._op_by_op, self._compiled):
                try:
                    account = attempt(log, inputs)
                except Exception as error:
                    outcome = f"failed ({reason_of(error)})"
                    continue
                if ends_badly == any(is_bad(account.healths.get(value)) for value in self._computed):
                    return account._replace(is_detailed=True)
        if not is_bad_log(log):
            return plain_account(program.plan, log)
        note = (
            f"A call of {program.name} had NaN or Inf. To run it again with every probe {outcome}. "
            "So the origin may lie a few ops before the one that is named."
        )
        warn_once("rerun", note)
        return plain_account(program.plan, log)._replace(note=note)

    def _op_by_op(self, log: Array, inputs: Sequence[Any]) -> Account:
        return Account(*stepwise.run(stepwise.Guide(self._program.plan, log), inputs)[1:])

    def _compiled(self, log: Array, inputs: Sequence[Any]) -> Account:
        return plain_account(self._program.full_plan, keys.numbers_of(self._program.repeat_fully_logged(*inputs)[-1]))

    def _ends_badly(self, log: Array) -> bool:
        plan = self._program.plan
        return is_bad_log(log[plan.checks]) or any(map(is_bad, healths_in(plan, log, self._computed).values()))


def plain_account(plan: LogPlan, log: Array, values: Iterable[Value] | None = None) -> Account:
    return Account(plan.layout, log, healths_in(plan, log, plan.probes if values is None else values))


def healths_in(plan: LogPlan, log: Array, values: Iterable[Value]) -> dict[Value, Health]:
    probes = ((value, plan.probes[value]) for value in values if value in plan.probes)
    return {value: health_between(value, -log[one.low], log[one.high]) for value, one in probes}


def health_between(value: Value, low: Any, high: Any) -> Health:
    return health_from_extremes(value.aval.dtype.name, value.aval.shape, value.aval.size, float(low), float(high))
