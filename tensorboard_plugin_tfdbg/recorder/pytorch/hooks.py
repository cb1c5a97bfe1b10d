"""Turns what PyTorch does into events, for whoever is listening. With no listener, nothing is hooked."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ...dialects.pytorch import op_kinds
from ..core import blind_spots
from ..core.events import Listener
from ..core.patches import Patch
from ..keras import layer_lines
from ..keras.internals import running_loop
from . import call_sites, compiled_graphs, internals, variables
from .gradients import Gradients
from .internals import torch
from .op_table import Way, facts_of
from .storages import Contents, set_contents
from .tracer import Tracer

_MOST_QUEUED, _MOST_QUEUED_IN_A_STEP = 2000, 100_000
_OTHER_THREAD = (
    "The program trains with PyTorch in another thread than the one that began the recording, so a NaN there is not "
    "seen. Call tfdbg.record in that thread instead."
)
_SHARDED = (
    "The program trains weights that are sharded, as by FSDP, or of a tensor subclass. The recorder cannot follow "
    "those, so a NaN is not seen from here on."
)


class Session:
    """The ops that one audience hears."""

    def __init__(self, audience: Sequence[Listener]) -> None:
        self.audience, self.tracer = tuple(audience), Tracer()
        self.gradients, self.tracer.on_step_begin = Gradients(self.tracer), self._begin_step
        self.thread = threading.current_thread()
        self.is_busy = False  # With ops that are none of the program's, or that it must not look into.

    def handle(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        facts, tracer, call = facts_of(op), self.tracer, None
        if facts.way is Way.IGNORED:
            return op(*args, **kwargs)
        if facts.way in (Way.VIEWS, Way.ALLOCATES):
            result = op(*args, **kwargs)
            try:
                if facts.way is Way.VIEWS:
                    tracer.note_view(facts, args[0], result)
                elif internals.dense_part(result) is result:
                    set_contents(result, Contents(is_unset=True))
            except Exception as error:
                self.fail(error)
            return result
        try:
            call = tracer.before(facts, args, kwargs, sys._getframe(3).f_code)
        except Exception as error:
            self.fail(error)
        result = op(*args, **kwargs)
        try:
            if call is not None:
                tracer.after(call, result)
            if facts.name.startswith("_amp_"):
                self.gradients.is_checked = True
                if facts.name == "_amp_update_scale_":  # A step that the scaler has skipped counts too.
                    tracer.clock.end_step()
        except Exception as error:
            self.fail(error)
        if len(tracer.queue.items) > (_MOST_QUEUED_IN_A_STEP if tracer.clock.is_training else _MOST_QUEUED):
            self.flush()
            tracer.clock.next_cycle() if not tracer.clock.is_training else None
        return result

    @contextlib.contextmanager
    def shielded(self) -> Iterator[None]:
        """A fault of ours ends the recording, and never the program."""
        try:
            with internals.unseen():
                yield
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        for listener in self.audience:
            listener.fail(error)

    def flush(self) -> None:
        tracer = self.tracer
        with self.shielded():
            if tracer.updates:
                tracer.finish_updates()
        if torch.utils.data.get_worker_info() is not None:  # What it loads is checked when a model takes it.
            self.audience = ()
        with internals.unseen():
            tracer.queue.tell(self.audience, self.fail)
        tracer.wants_every_probe = any(one.wants_every_probe or not one.watches_training for one in self.audience)

    def close_step(self) -> None:
        self.flush()
        queue = self.tracer.queue
        with self.shielded():
            bad_values, queue.bad_values = queue.bad_values, []
            self.gradients.close_step(bad_values)
        self.flush()

    def _begin_step(self) -> None:
        with self.shielded():
            if (
                (loop := running_loop())
                and loop.stage == "training"
                and (keras := getattr(loop.model, "optimizer", None))
            ):
                self.note_rate(getattr(keras, "inner_optimizer", keras), keras.learning_rate, "learning_rate")
                variables.name_keras_variables([*keras.variables, *loop.model.metrics_variables])
        self.close_step()
        self.tracer.forget_forward_ops()
        self.tracer.clock.begin_step()

    def tell_of_writes(self, tensors: Iterable[Any]) -> None:
        """That the guard has made unseen. Only NaN or Inf makes one matter."""
        tracer = self.tracer
        with self.shielded():
            for tensor in tensors:
                variable = None if tensor is None else variables.variable_of(tensor)
                if variable is not None and not tensor.isfinite().all():
                    written = variable.handle, tracer.dataflow.measured(tensor)
                    tracer.queue.add(op_kinds.WRITE, tracer.context(None, False), written, [])
        self.flush()

    def note_optimized(self, weights: list[Any]) -> None:
        if any(map(internals.is_sharded, weights)):
            self.is_busy = True
            self.tracer.queue.items.clear()
            blind_spots.notice(_SHARDED)
        else:
            variables.note_optimized(weights)

    def note_rate(self, optimizer: Any, rate: Any, name: str) -> None:
        """One on an accelerator is left out, since the host would have to wait for it."""
        rate = getattr(rate, "value", rate)
        if isinstance(rate, int | float) or (isinstance(rate, torch.Tensor) and rate.is_cpu):
            self.tracer.clock.note_rate(float(rate), default_rate(optimizer.__class__, name))


@functools.cache
def default_rate(kind: type, name: str) -> float | None:
    """Plain descent has no rate that suits most models, whatever its default is."""
    default = getattr(inspect.signature(kind).parameters.get(name), "default", None)
    return max(default, 0.01 * (kind.__name__ == "SGD")) if isinstance(default, float) else None


session: Session | None = None
_recording: Session | None = None  # It outlasts a pause, so that steps are counted on.
_handles: list[Any] = []


def _on_op(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if session is None or session.is_busy or not session.audience:
        return op(*args, **kwargs)
    return session.handle(op, args, kwargs)


_mode = internals.dispatch_mode(_on_op)


def attach(listener: Listener, *, everywhere: bool = False) -> None:
    """To this thread, and to those that run its backward passes."""
    global session, _recording
    if _recording is None or (not _recording.audience and getattr(listener, "folder", None) != _last_folder[0]):
        _recording = Session(())
    _last_folder[0] = getattr(listener, "folder", None)
    session, _recording.audience = _recording, (*_recording.audience, listener)
    _apply_hooks()


_last_folder: list[object] = [None]


def detach(listener: Listener) -> None:
    if _recording is not None:
        _recording.audience = tuple(other for other in _recording.audience if other is not listener)
    _apply_hooks()


def collect_from_pipelines() -> None:
    """Tells of the ops that are still queued."""
    if _recording is not None and _recording.audience:
        _recording.close_step() if _recording.tracer.clock.is_over else _recording.flush()


@contextlib.contextmanager
def heard_only_by(*audience: Listener) -> Iterator[None]:
    """For what the guard runs itself, which is no part of the program."""
    global session
    before, session = session, Session(audience)
    session.tracer.wants_every_probe = True
    _apply_hooks()
    try:
        yield
        if audience:
            session.close_step()
    finally:
        session = before
        _apply_hooks()


def _apply_hooks() -> None:
    is_needed = session is not None and bool(session.audience)
    is_recording = _recording is not None and bool(_recording.audience)
    if is_needed and not internals.is_active(_mode):
        _mode.__enter__()
    elif not (is_needed or is_recording):
        internals.leave(_mode)  # If it has to stay, it hands each op on.
    for patch in _PATCHES:
        patch.apply() if is_needed or is_recording else patch.undo()
    layer_lines.watch_layers("pytorch", is_needed or is_recording)
    if (is_needed or is_recording) and not _handles:
        hooks = sys.modules["torch.optim.optimizer"]
        _handles.append(hooks.register_optimizer_step_pre_hook(_before_update))
        _handles.append(hooks.register_optimizer_step_post_hook(_after_update))
    while _handles and not (is_needed or is_recording):
        _handles.pop().remove()


def listening() -> Session | None:
    """The session, if it hears this thread now."""
    is_heard = session is not None and bool(session.audience) and not session.is_busy and internals.is_active(_mode)
    return session if is_heard else None


def _on_backward(run: Callable[[], Any], roots: Sequence[Any], accumulates: bool) -> Any:
    if (own := listening()) is None or internals.running_node() is not None:
        if session is not None and session.audience and session.thread is not threading.current_thread():
            blind_spots.notice(_OTHER_THREAD) if internals.running_node() is None else None
        return run()
    tracer, loss = own.tracer, None
    try:
        context = tracer.context(None, True)
        with internals.unseen():
            tracer.backward_place, tracer.clock.has_gradient = context.place, True
            if accumulates and isinstance(roots[0], torch.Tensor):
                loss = tracer.value_of(roots[0], context)
    except Exception as error:
        own.fail(error)
    result = run()
    if loss is not None:
        with own.shielded():
            place = context.place._replace(site=call_sites.variant(context.place.site, in_gradient=True))
            own.gradients.after_backward(loss, type(context)(place, context.moment, forward_id=-1))
    return result


def _before_update(optimizer: Any, *_: object) -> None:
    if not torch.compiler.is_compiling() and (own := listening()) is not None:
        own.tracer.in_optimizer = True
        with own.shielded():
            own.note_optimized([one for group in optimizer.param_groups for one in group["params"]])
            own.note_rate(optimizer, optimizer.param_groups[0].get("lr"), "lr")


def _after_update(optimizer: Any, *_: object) -> None:
    if not torch.compiler.is_compiling() and (own := listening()) is not None:
        own.tracer.in_optimizer = False
        own.tracer.clock.end_step()
        own.flush()
        with own.shielded():
            own.gradients.look_at_state(optimizer)


def _add_parameters(original: Callable[..., None], optimizer: Any, group: dict[str, Any]) -> None:
    original(optimizer, group)
    if (own := listening()) is not None:
        with own.shielded():
            own.note_optimized(group["params"])
            if len(optimizer.param_groups) == 1:
                own.tracer.clock.note_new_optimizer()


def _forget_all() -> None:
    """A forked process must not write to its parent's files."""
    global session, _recording
    for listener in _recording.audience if _recording else ():
        listener.abandon()
    session = _recording = None


_PATCHES = [
    internals.backward_patch(_on_backward),
    Patch(torch.optim.Optimizer, "add_param_group", _add_parameters),
    call_sites.CONSTRUCTION_PATCH,
]
internals.never_compile(_before_update, _after_update, _add_parameters)
internals.wrap_compiled_graphs(functools.partial(compiled_graphs.wrap, listening))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
