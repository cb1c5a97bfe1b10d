"""Runs a function's logged copy in its place and, once the log has come, tells what it saw."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...dialects.jax.primitives import WRITE
from ...writing.descriptions import Output
from ..core.call_sites import CallSite
from ..core.events import Event, Listener, Moment, is_bad
from ..core.log_layout import is_bad_log
from .identities import id_of, identify, identity_of
from .instrument import keys
from .instrument.stepwise import can_be_read
from .programs import Program
from .reruns import Account, Reruns, health_between, plain_account


def write_event(handle_id: int, array: Any, site: CallSite, moment: Moment | None) -> Event:
    """For an array that has come to be a variable's value in another way than as the result of a step."""
    now, tensor_id = time.time(), id_of(array)
    identify(array, handle_id, tensor_id)
    return Event(WRITE, site, now, now, (handle_id, tensor_id), input_tensors=(None, array), moment=moment)


class Call:
    is_large = True

    def __init__(self, program: Program, arguments: Sequence[Any], site: CallSite, *, is_repeat: bool = False) -> None:
        """`is_repeat`: it is the guard's, which goes on using the arguments."""
        self._program, self._site, self._begin = program, site, time.time()
        self.moment: Moment | None = None
        self.is_taped = False
        self._given = arguments
        # The program may fill the same NumPy array with its next batch.
        self._inputs = [one.copy() if isinstance(one, np.ndarray) else one for one in arguments]
        returned = (program.repeat_logged if is_repeat else program.run_logged)(*arguments)
        count = len(program.body.results)
        self.results, self._log = returned[:count], returned[count]
        for place, held in zip(program.donated, returned[count + 1 :], strict=False):
            self._inputs[place] = held
        self._has_inputs = is_repeat or program.holds_inputs or not program.donated

    def is_ready(self) -> bool:
        return bool(self._log.is_ready())

    def needs(self) -> Sequence[Any]:
        """The arrays that must not be donated before it is heard."""
        return self._inputs

    def events(self, audience: Sequence[Listener]) -> Iterator[Event]:
        program, signature, log = self._program, self._program.signature, keys.numbers_of(self._log)
        has_trouble, needs_detail = is_bad_log(log), any(one.wants_every_probe for one in audience)
        if has_trouble or needs_detail:
            reruns = program.reruns.setdefault(audience[0], Reruns(program))
            account = reruns.account_of(log, self._given, self._inputs, needs_detail=needs_detail)
        else:
            account = plain_account(program.plan, log, program.returned)
        if has_trouble:
            self._note_count()
            yield from self._writes_from_outside(account)
        ids = [signature.handles.get(place) or id_of(self._given[place]) for place in program.arguments]
        event = Event(program.name, self._site, self._begin, time.time(), ids, moment=self.moment, note=account.note)
        event.outputs, event.tensors = self._outputs(account, has_trouble)
        event.function, event.graph, event.layout, event.log = program.name, program.graph, account.layout, account.log
        event.model, event.taped = min(signature.handles.values(), default=None), self.is_taped
        event.has_few_probes = program.holds_inputs and not account.is_detailed
        event.forward_tensor_id = -1 if self._site.in_gradient else 0
        if self._has_inputs:
            event.input_tensors = [self._inputs[place] for place in program.arguments]
            event.argument_names = [signature.names[place] for place in signature.data if program.step_loop is None]
        program.function.count += program.steps
        yield event

    def _outputs(self, account: Account, has_trouble: bool) -> tuple[list[Output], list[Any]]:
        """The state is among them only if it may be bad, so that whatever takes it can be traced to this call."""
        program, signature = self._program, self._program.signature
        written = {slot: signature.handles[place] for place, slot in signature.updates.items()}
        slots = [*program.own_results, *(program.other_results if has_trouble or signature.saved else ())]
        outputs, arrays = [], [self.results[slot] for slot in slots]
        for slot, array in zip(slots, arrays, strict=True):
            value = program.body.results[slot]
            health, tensor_id = account.healths.get(value), identify(array, written.get(slot))
            if health is None and account.follows_harm and value.is_measurable and can_be_read(array):
                elements = np.abs(np.asarray(array)) if value.aval.dtype.kind == "c" else np.asarray(array)
                health = health_between(value, elements.min(), elements.max())
            outputs.append(Output(tensor_id, program.device, health))
        return ([], []) if account.is_repeat else (outputs, arrays)

    def _note_count(self) -> None:
        """Only for a troubled call, since it has to be fetched."""
        program = self._program
        if program.counter is not None and self._has_inputs:
            count = program.function.count = int(self._inputs[program.counter])
            if self.moment is not None:
                position = replace(self.moment.reached.position, iteration=count)
                self.moment = self.moment._replace(reached=replace(self.moment.reached, position=position))

    def _writes_from_outside(self, account: Account) -> Iterator[Event]:
        for place, handle_id in self._program.signature.handles.items():
            known, health = identity_of(self._given[place]), account.healths.get(self._program.body.parameters[place])
            if is_bad(health) and not (known and known.handle_id == handle_id):
                yield write_event(handle_id, self._given[place], self._site, self.moment)
