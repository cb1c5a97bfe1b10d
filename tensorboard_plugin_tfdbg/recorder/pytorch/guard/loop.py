"""Guards a training loop that has no step function: it tapes each step as it goes, and finds where that ends."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ....formats.health import NAN
from ...guard.errors import NonFiniteError
from ...guard.step_guard import Settings
from .. import internals
from ..internals import torch
from . import conditions, interception, nests, private_apis
from .interception import Kind
from .nests import Tensor
from .op_facts import Facts, facts_of
from .state import weights_of
from .step_check import flags_of
from .step_ends import StepEnds
from .tape import Call, Closure, Given, total_loss
from .taper import Taper
from .training import Training, reaction_for

_DATA_BYTES = 1 << 26  # An op on more data than this prepares a whole set, and is not taped.
_MOST_EFFECTS, _STEP_BYTES = 50_000, 1 << 31  # Of one tape. Gradients may be taken for ever with no update.
_EFFECTS = (Kind.UPDATE, Kind.ZERO_GRAD, Kind.CLIP, Kind.SCALER)
Parameter = torch.nn.Parameter
After = Callable[[Any], None]  # Is given the result of a call.


class Loop(interception.Follower):
    def __init__(
        self, folder: str, settings: Settings, on_stop: Callable[[], None], on_error: Callable[[], None] = lambda: None
    ) -> None:
        self._folder, self._settings, self._on_stop, self._on_error = folder, settings, on_stop, on_error
        self._steps = 0
        self._start()

    def _start(self) -> None:
        self.reaction = reaction_for(self._settings)
        self.training = Training(self._folder, self._settings, self.reaction, self._steps)
        self._taper, self._ends = Taper(self.training.state), StepEnds()
        self._losses: list[Any] = []
        self._bytes, self._most_bytes = 0, self._settings.memory_limit or min(_STEP_BYTES, self.training.state.room)
        self._unscaled: tuple[weakref.ref[Any], Any, Any] | None = None  # The scaled loss, its value and source.

    @property
    def _is_off(self) -> bool:
        return self.training.guard.is_disabled or self.reaction.has_stopped

    def finish(self, *, has_raised: bool = False) -> None:
        """The loop has ended, perhaps with a step that was yet to be checked."""
        try:
            if not self._is_off and self.training.step is not None:
                self._shielded(self._end_last_step, has_raised)
        finally:
            self.training.abandon()
            self._forget_step()
        self.training.guard.training.pause()

    def _end_last_step(self, has_raised: bool) -> None:
        """A program may give up at a NaN, by an assertion of its own or of a distribution's, before any update."""
        if not (self._losses or self._ends.has_updated):
            held = [one for one in self._taper.with_gradients() if has_raised or one.numel() == 1]
            for place in [place for place, flags in flags_of(dict(enumerate(held))).items() if flags & NAN][-1:]:
                self._losses.append(held[place].detach())
                self.training.tape.losses.append(self._taper.source_of(held[place]))
        if self._ends.has_updated or flags_of(dict(enumerate(self._losses))):
            self._end_step()

    # What the program calls.

    def on_op(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        facts = facts_of(function)
        if facts.is_ignored or self._is_off or torch.is_inference_mode_enabled():
            return function(*args, **kwargs)
        after = self._shielded(self._before_op, facts, function, args, kwargs)
        result = function(*args, **kwargs)
        if after is not None:
            self._shielded(after, result)
        return result

    def on_call(self, kind: Kind, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if kind is Kind.UNSEEN or self._is_off or (torch.is_inference_mode_enabled() and kind not in _EFFECTS):
            return function(*args, **kwargs)
        args = [list(one) if kind is Kind.CLIP and isinstance(one, Iterator) else one for one in args]
        kwargs = {
            key: list(one) if kind is Kind.CLIP and isinstance(one, Iterator) else one for key, one in kwargs.items()
        }
        after = self._shielded(self._before_call, kind, function, args, kwargs)
        result = function(*args, **kwargs)
        if after is not None:
            self._shielded(after, result)
        return result

    def on_inner_call(self, kind: Kind, subject: Any) -> None:
        is_news = id(subject) not in self.training.state.modules if kind is Kind.MODULE else kind in _EFFECTS
        if is_news and self.training.step is not None and not self._is_off:
            self._shielded(self.training.notice, kind, subject)
            if kind is Kind.UPDATE:
                self._ends.note_update(subject)

    def on_new_optimizer(self) -> None:
        """After some training, it is most likely another model's, as in a sweep."""
        if self._is_off or (self._ends.has_gradient and not self._ends.has_updated):
            return
        self.finish()
        self._steps = self.training.steps
        self._start()

    def _shielded(self, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return self.training.shielded(function, *args)
        except NonFiniteError as error:
            self._on_error()
            raise error.with_traceback(None) from None

    # Ops.

    def _before_op(self, facts: Facts, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> After | None:
        if not (tensors := nests.leaves((args, kwargs) if kwargs else args)):
            return None
        if facts.differentiates:
            return self._before_gradient(facts, function, args, kwargs)
        if facts.detaches and not (tensors[0].is_leaf or self._taper.tag_of(tensors[0])):
            return None  # Such as a hidden state of the step before, which is now data.
        is_forward = torch.is_grad_enabled() and any(one.requires_grad for one in tensors)
        if facts.writes or kwargs.get("inplace") or kwargs.get("out") is not None:
            targets = nests.leaves(kwargs["out"] if kwargs.get("out") is not None else args[:1] or tensors[:1])
            return self._before_write(facts, function, args, kwargs, tensors, targets, is_forward)
        if is_forward and not facts.shares_memory and self._ends.is_over_by_hand and self._is_model(tensors):
            self._end_step()
        taper = self._taper
        is_data = not any(map(taper.is_derived, tensors))
        may_fail = facts.is_risky or any(taper.tag_of(one) or one.dtype is torch.float16 for one in tensors)
        if is_data and not (
            (may_fail or conditions.autocast()) and sum(map(nests.size_in_bytes, tensors)) < _DATA_BYTES
        ):
            return None
        call = self._describe_op(facts, function, args, kwargs)

        def after(result: Any) -> None:
            made = [one for one in nests.leaves(result) if not any(one is given for given in tensors)]
            if is_data and facts.selects and any(one.shape[:1] != tensors[0].shape[:1] for one in made):
                return  # It takes a batch from a set.
            is_view = made and (facts.shares_memory or private_apis.base_of(made[0]) is not None)
            view_of = taper.variable_behind(tensors[0]) if is_view else None
            if made:
                is_gradient = view_of is not None and (facts.is_of_gradient or taper.is_gradient(tensors[0]))
                taper.note_results(call, nests.leaves(result), is_data, view_of, is_gradient)

        return after

    def _is_model(self, tensors: Sequence[Any]) -> bool:
        """Unlike a look at the last step's loss."""
        return any(one.requires_grad and one.is_leaf for one in tensors)

    def _describe_op(self, facts: Facts, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Call:
        call = self._taper.describe(function, args, kwargs)
        if facts.is_random:
            call.random_state = conditions.random_state(self.training.state.devices, of_python=False)
            if (generator := kwargs.get("generator")) is not None:
                call.generator = generator, generator.get_state()
        return call

    def _before_write(
        self,
        facts: Facts,
        function: Any,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        tensors: Sequence[Any],
        targets: Sequence[Any],
        is_forward: bool,
    ) -> After | None:
        taper, state = self._taper, self.training.state
        if written := [one for one in map(taper.variable_behind, targets) if one is not None]:
            if self._ends.has_gradient:
                # Beside an optimizer, a plain tensor is rather an input, such as an adversarial example.
                self._adopt(one for one in written if isinstance(one, Parameter) or not interception.optimizers)
                if not (facts.is_of_gradient or any(map(taper.is_gradient, targets))):
                    self._ends.note_write(written)
            elif not any(map(state.holds, written)):
                return None  # It is being initialised.
            self.training.begin()
            call = self._describe_op(facts, function, args, kwargs)
            return lambda _: self._add_effect(call)
        is_data = not any(map(taper.is_derived, tensors))
        is_store = facts.name in ("__setitem__", "copy_") or sum(map(nests.size_in_bytes, targets)) > _DATA_BYTES
        if not (is_forward or any(map(taper.tag_of, targets))) and (is_store or (is_data and not facts.is_risky)):
            return None
        sources, call = list(map(taper.source_of, targets)), self._describe_op(facts, function, args, kwargs)

        def after(_: Any) -> None:
            for target, source in zip(targets, sources, strict=True):
                taper.note_write(call, target, source, is_data=is_data)

        return after

    def _adopt(self, weights: Iterable[Any]) -> None:
        for weight in weights:
            self._taper.take_for_weight(weight)
            self.training.state.adopt(weight)

    def _before_gradient(self, facts: Facts, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> After:
        self.training.begin()
        call, tape = self._taper.describe(function, args, kwargs), self.training.tape
        is_final, within = facts.name == "backward" or not kwargs.get("create_graph"), self._taper.within
        if is_final and not self._ends.has_gradient and not self._ends.has_zeroed and facts.name == "backward":
            state = self.training.state
            weights = (one for key, one in state.tensors() if key in state.weights)
            state.keeps_gradients = state.keeps_gradients or any(one.grad is not None for one in weights)
        for root in nests.leaves(args[:1]) if is_final and not (within and within[1]) else ():
            if self._unscaled is not None and self._unscaled[0]() is root:
                self._losses.append(self._unscaled[1])
                tape.losses.append(self._unscaled[2])
            elif root.numel() == 1:
                self._losses.append(root.detach())
                tape.losses.append(self._taper.source_of(root))

        def after(result: Any) -> None:
            self._taper.note_results(call, nests.leaves(result))
            if is_final:
                self._add_effect(call)
                self._ends.note_gradient()

        return after

    def _add_effect(self, call: Call) -> None:
        tape = self.training.tape
        tape.effects.append(call)
        self._bytes += self._taper.take_bytes()
        if tape.is_cut or len(tape.effects) > _MOST_EFFECTS or self._bytes > self._most_bytes:
            tape.is_cut, tape.effects, tape.losses = True, [], []
            self._losses = list(total_loss(self._losses).values())

    # Opaque calls.

    def _before_call(self, kind: Kind, function: Any, args: list[Any], kwargs: dict[str, Any]) -> After | None:
        subject, is_recording = args[0] if args else None, torch.is_grad_enabled()
        if kind is Kind.SETTER:
            if self.training.step is None:
                return None
            self.training.state.changed_keys()
            return lambda _: self.training.take_changes()
        if kind not in _EFFECTS and is_recording and self._ends.is_over_by_hand:
            self._end_step()
        training, taper, ends = self.training, self._taper, self._ends
        if kind in _EFFECTS or is_recording or (training.steps and getattr(subject, "training", True)):
            if kind is Kind.COMPILED:
                training.search(interception.optimizers)
            training.begin()
        if kind in (Kind.UPDATE, Kind.SCALER) and not training.state.optimizers:
            plain = (
                one for own in interception.optimizers for one in weights_of(own) if not isinstance(one, Parameter)
            )
            self._adopt(plain)
        if training.step is not None or interception.optimizers:
            training.notice(kind, subject)
        if kind is Kind.UPDATE or (kind is Kind.SCALER and function.__name__ == "step"):
            training.before_update(self._losses)
        call = taper.describe(function, args, kwargs)
        if kind is Kind.FUNCTION and private_apis.is_compiled_graph(subject):
            call.sources.append(Given(None))  # It is a piece of a compiled function that was not seen as a whole.
        self._note_conditions(call, kind, subject, args)
        if kind is Kind.UPDATE:
            self._tape_closure(call, args, kwargs)
        elif kind is Kind.MODULE and is_recording:
            ends.note_forward(subject)
        elif kind is Kind.ZERO_GRAD and ends.note_zeroing():
            self._losses, training.tape.losses = [], []
        first_node, versions = internals.next_node_number(), self._versions() if kind is Kind.COMPILED else {}

        def after(result: Any) -> None:
            taper.note_results(call, nests.leaves(result))
            taper.note_opaque(call, first_node)
            if kind is Kind.COMPILED:
                self._after_compiled(call, result, versions)
            elif kind is Kind.UPDATE:
                ends.note_update(subject)
            elif kind is Kind.SCALER:
                self._after_scaler(function.__name__, args, result)
            is_update = ends.take_news()
            if kind in _EFFECTS or is_update:
                self._add_effect(call)
            is_last = function.__name__ == "update" if kind is Kind.SCALER else is_update and not ends.is_scaling
            if is_last and taper.within is None and ends.is_over():
                self._end_step()

        return after

    def _note_conditions(self, call: Call, kind: Kind, subject: Any, args: Sequence[Any]) -> None:
        if kind in (Kind.MODULE, Kind.FUNCTION, Kind.COMPILED, Kind.UPDATE):
            is_own_code = kind is not Kind.UPDATE and not (kind is Kind.MODULE and _is_built_in(subject))
            call.random_state = conditions.random_state(self.training.state.devices, of_python=is_own_code)
        if kind is Kind.MODULE:
            call.is_training = subject.training
        elif kind is Kind.COMPILED:
            call.settings = conditions.settings_of(interception.optimizers, interception.schedulers)
        elif kind in (Kind.UPDATE, Kind.SCALER):
            call.settings = conditions.settings_of(one for one in args[:2] if isinstance(one, torch.optim.Optimizer))

    def _versions(self) -> dict[Any, list[int]]:
        return {one: list(map(internals.version_of, weights_of(one))) for one in interception.optimizers}

    def _after_compiled(self, call: Call, result: Any, versions: dict[Any, list[int]]) -> None:
        """It may have taken a whole step, whose loss it then returns."""
        updated = [one for one, now in self._versions().items() if versions.get(one, now) != now]
        for optimizer in updated:
            self.training.notice(Kind.UPDATE, optimizer)
            self._ends.note_update(optimizer)
        scalars = [one for one in nests.leaves(result) if one.numel() == 1 and one.is_floating_point()]
        if updated and scalars and not self._losses:
            self._losses.append(scalars[0].detach())
            self.training.tape.losses.append(self._taper.source_of(scalars[0]))

    def _after_scaler(self, method: str, args: Sequence[Any], result: Any) -> None:
        self._ends.is_scaling = method != "update"
        if method == "step":  # It counts even if it was skipped.
            self._ends.note_update(args[1])
        elif method == "scale" and isinstance(result, Tensor) and result.numel() == 1 and len(args) > 1:
            self._unscaled = weakref.ref(result), args[1].detach(), self._taper.source_of(args[1])

    def _tape_closure(self, call: Call, args: list[Any], kwargs: dict[str, Any]) -> None:
        """Puts one that is followed in its place."""
        given, taped, key = (args, call.arguments[0], 1) if len(args) > 1 else (kwargs, call.arguments[1], "closure")
        if callable(original := args[1] if len(args) > 1 else kwargs.get("closure")):
            call.sources.append(closure := Closure())
            given[key], taped[key] = functools.partial(self._evaluate, original, closure), closure  # type: ignore[index]

    def _evaluate(self, original: Callable[[], Any], closure: Closure) -> Any:
        taper = self._taper
        outer, taper.within = taper.within, (closure, len(closure.results))
        try:
            with interception.following(self, at_top=True):
                result = original()
        finally:
            taper.within = outer
        closure.results.append(self._shielded(nests.mapped, result, taper.source_of))
        self._shielded(self.training.before_update, self._losses)
        return result

    # The end of a step.

    def _forget_step(self) -> None:
        self._losses, self._unscaled, self._bytes = [], None, 0
        self._taper.clear()
        self._ends.begin()

    def _end_step(self) -> None:
        results, count = total_loss(self._losses), self._ends.count
        self._forget_step()
        if self.training.step is not None:
            self.training.end(results, count)
        if self.reaction.has_stopped:
            self._on_stop()


def _is_built_in(module: Any) -> bool:
    """Then it draws no random numbers of Python's or NumPy's, whose states are slow to keep."""
    return type(module).__module__.startswith("torch.nn.") and next(module.children(), None) is None
