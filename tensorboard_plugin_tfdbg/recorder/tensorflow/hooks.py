"""Turns what TensorFlow does into events, for whoever is listening. With no listener, nothing is hooked."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...dialects.tensorflow import op_kinds
from ..core.events import Event, Listener, Trace, Watcher
from ..core.notices import warn_once
from ..core.patches import Patch
from ..core.training.faults import contained
from ..keras import layer_lines
from . import internals, provenance
from .call_sites import current_site
from .eager_ops import add_training_facts, eager_event
from .function_calls import Call, Run
from .instrument import mailbox, ordering, sessions
from .instrument.copies import Copies
from .instrument.fetch_probes import count_results_too, measure_floats
from .instrument.mailbox import Box
from .instrument.nodes import with_original_names
from .internals import Function, tf

_EVENTS_BETWEEN_COLLECTIONS = 1000
Caller = Callable[[Function, list[Any], Run], Any]


class _ThreadState(threading.local):
    listeners: tuple[Listener, ...] = ()
    only: tuple[Listener, ...] | None = None  # While it is set, nobody else hears or watches this thread.
    caller: Caller | None = None  # It makes the calls that nobody hears.

    def __init__(self) -> None:
        self.pipelines = Box()  # From those that it built while checking, which concern no other thread.


_thread = _ThreadState()
_everywhere: tuple[Listener, ...] = ()
_all: set[Listener] = set()
_watchers: tuple[Watcher, ...] = ()
_lock = threading.RLock()
_logged = Copies()
_with_few_probes, _without_checks = Copies(stages=_logged), Copies(without_checks=True)
_events_uncollected = 0
_period = object()  # Another one whenever a session may have run unheard.


def attach(listener: Listener, *, everywhere: bool = False) -> None:
    """To this thread or, with `everywhere`, to the calls of all threads and the eager ops of later ones too."""
    global _everywhere
    with _lock:
        _all.add(listener)
        if everywhere:
            _everywhere = tuple(dict.fromkeys((*_everywhere, listener)))
        else:
            _thread.listeners = tuple(dict.fromkeys((*_thread.listeners, listener)))
        _apply_patches()
    internals.add_op_callback(_on_op)


def watch(watcher: Watcher) -> None:
    """Stages of `tf.data` are instrumented for it too, since they cannot be replayed."""
    global _watchers
    with _lock:
        _watchers = (*_watchers, watcher)
        _apply_patches()
    watch_this_thread()


def watch_this_thread() -> None:
    internals.add_op_callback(_on_op)


def unwatch(watcher: Watcher) -> None:
    global _watchers
    with _lock:
        _watchers = tuple(other for other in _watchers if other is not watcher)
        _apply_patches()


def is_inside_guard() -> bool:
    return _thread.only is not None or any(watcher.is_stepping for watcher in _watchers)


@contextlib.contextmanager
def heard_only_by(*audience: Listener) -> Iterator[None]:
    """For what the guard runs itself, which is no part of the program. It needs a watcher to keep the hooks."""
    before, _thread.only = _thread.only, audience
    try:
        yield
    finally:
        _thread.only = before


@contextlib.contextmanager
def calls_made_by(caller: Caller) -> Iterator[None]:
    before, _thread.caller = _thread.caller, caller
    try:
        yield
    finally:
        _thread.caller = before


def unheard_pipeline_events() -> list[Event]:
    """What `tf.data` has sent, unless a listener is there to collect it."""
    return _events_of(*mailbox.collect([_logged.pipelines])) if _logged.uses_mailbox and not _all else []


def _apply_patches() -> None:
    """Or undoes them, if there is nobody left to tell."""
    is_needed = bool(_all or _watchers)
    for patch in _PATCHES:
        patch.apply() if is_needed else patch.undo()
    layer_lines.watch_layers("tensorflow", is_needed)
    if not is_needed:
        provenance.forget_taped()


def leave_thread(listener: Listener) -> None:
    _thread.listeners = tuple(other for other in _thread.listeners if other is not listener)


def detach(listener: Listener) -> None:
    global _everywhere, _period
    leave_thread(listener)
    with _lock:
        _all.discard(listener)
        _everywhere = tuple(other for other in _everywhere if other is not listener)
        if not _all:
            _period = object()
        _apply_patches()
    if not listeners() and not _watchers:
        internals.remove_op_callback(_on_op)


def listeners() -> list[Listener]:
    if _thread.only is not None:
        return list(_thread.only)
    return [*_everywhere, *(listener for listener in _thread.listeners if listener in _all)]


def collect_from_pipelines(listener: Listener | None = None) -> None:
    """Passes on what `tf.data` has sent, which is otherwise fetched only when a batch arrives.

    It goes to this thread's listeners, or to the given one if that belongs to another thread.
    """
    audience = listeners()
    audience = audience if listener is None or listener in audience else [listener]
    if _copies_for(audience).uses_mailbox and tf.executing_eagerly():
        _tell(audience, lambda: _pipeline_events(audience))


def _copies_for(audience: Sequence[Listener]) -> Copies:
    return next(filter(None, (listener.copies(shared=len(audience) > 1) for listener in audience)), _logged)


def _tell(audience: Sequence[Listener], describe: Callable[[], list[Event]]) -> None:
    """A listener catches its own faults, so what it raises is meant for the program."""
    try:
        events = describe()
    except Exception as error:
        for listener in audience:
            listener.fail(error)
        return
    raised = None
    for listener, event in itertools.product(audience, events):
        try:
            listener.hear(event)
        except BaseException as error:  # The others must still hear of the op that stops the program.
            raised = error
    for event in events:
        event.tensors = event.input_tensors = ()
    if raised is not None:
        raise raised


def _events_of(traces: list[Trace], overflowed: bool, now: float | None = None) -> list[Event]:
    """What `tf.data` sent is an event of its own, since it belongs to no call."""
    now, traces = now or time.time(), list(filter(ordering.is_real, traces))
    return [Event(None, current_site(), now, now, traces=traces, overflowed=overflowed)] if traces else []


def _pipeline_events(audience: Sequence[Listener], now: float | None = None, *, fetch: bool = True) -> list[Event]:
    own = (listener.copies(shared) for listener in audience for shared in (False, True))
    boxes = [copies.pipelines for copies in (*own, _logged if audience else None) if copies]
    if not audience or any(listener.is_strict for listener in audience):
        boxes.append(_thread.pipelines)
    return _events_of(*mailbox.collect(boxes, None if fetch else list), now)


def _with_pipeline_events(event: Event, audience: Sequence[Listener]) -> list[Event]:
    global _events_uncollected
    copies = _copies_for(audience)
    if not copies.uses_mailbox:
        return [event]
    _events_uncollected += 1
    has_fetched = event.graph is not None and event.layout is None
    is_awaited = copies.choose is not None or any(listener.is_strict for listener in audience)
    is_due = has_fetched or (event.reads_batch and (is_awaited or event.is_bad))
    if not is_due and _events_uncollected < _EVENTS_BETWEEN_COLLECTIONS:
        return [event]
    _events_uncollected = 0
    return [*_pipeline_events(audience, event.begin, fetch=not has_fetched), event]


def _on_op(
    op_type: str, inputs: Any, attrs: Any, outputs: Any, op_name: str | None = None, graph: Any = None
) -> Sequence[Any]:
    audience, op_type = listeners(), tf.compat.as_text(op_type)
    for watcher in _watchers if graph is None and _thread.only is None else ():
        watcher.after_op(op_type, inputs)
    if not audience and not _watchers:
        internals.remove_op_callback(_on_op)
    elif graph is not None:
        _tell(audience, lambda: _note_graph_op(graph, outputs))
    elif audience and internals.op_definition(op_type) is not None:  # Calls are seen by `_on_call`.

        def describe() -> list[Event]:
            event = eager_event(op_type, inputs, attrs, outputs or (), any(one.needs_values for one in audience))
            event.reads_batch = op_kinds.reads_dataset(op_type)
            if any(one.watches_training for one in audience):
                add_training_facts(event)
            return _with_pipeline_events(event, audience)

        try:
            _tell(audience, describe)
        except tf.errors.InvalidArgumentError:
            internals.call_later_callbacks(_on_op, op_type, inputs, attrs, outputs, op_name)
            raise
    return list(outputs or ())  # They replace the list that TensorFlow would have returned.


def _note_graph_op(graph: Any, outputs: Sequence[Any]) -> list[Event]:
    if outputs and tf.is_symbolic_tensor(outputs[0]):
        provenance.note_graph_op(graph, outputs[0].op.name)
    return []


@contained
def _on_gradients(target: Any, *sources_and_gradients: Sequence[Any]) -> None:
    is_traced, audience = tf.is_symbolic_tensor(target), [one for one in listeners() if one.watches_training]
    if is_traced or audience:
        asked, handles = provenance.differentiation(target, *sources_and_gradients)
        if asked.gradients and is_traced:
            provenance.notes_on(target.graph).differentiations.append(asked)
        for listener in audience if asked.gradients and not is_traced else ():
            listener.hear_gradients(asked, handles)


def _on_copy(tensor: Any, copy: Any) -> None:
    audience = listeners()
    if audience and tf.executing_eagerly():
        _tell(audience, lambda: [eager_event("Identity", (tensor,), (), (copy,), True)])


def _on_call(function: Function, inputs: list[Any], run: Run) -> Any:
    audience = listeners()
    for watcher in _watchers if _thread.only is None else ():
        watcher.before_call(function, inputs)
    if not audience:
        return run(function.name, inputs, 0) if _thread.caller is None else _thread.caller(function, inputs, run)
    copies = _copies_for(audience)
    if copies is _logged and _thread.only is None and not any(listener.is_strict for listener in audience):
        call = Call(function, inputs, run, _with_few_probes, may_rerun=True)
        call.needs_every_probe = any(listener.wants_every_probe for listener in audience)
    else:
        call = Call(function, inputs, run, copies)
    needs_values = any(listener.needs_values for listener in audience)
    try:
        outputs = call.run(_on_op)
    except tf.errors.OpError as error:
        internals.set_message(error, with_original_names(error.message))
        if call.copy is not None and call.copy.layout is None:  # What it computed before it failed.
            _tell(audience, lambda: _events_of(*call.sent()))
        elif call.copy is not None and not isinstance(error, tf.errors.OutOfRangeError):  # That is how data ends.
            call.look_into(error, _without_checks)
            _tell(audience, lambda: _with_pipeline_events(call.event(needs_values), audience))
        raise
    _tell(audience, lambda: _with_pipeline_events(call.event(needs_values), audience))
    return outputs


def _on_dataset_stage(function: Function) -> str | None:
    audience = listeners()
    box = _thread.pipelines if any(listener.is_strict for listener in audience) else None
    return _copies_for(audience).of_dataset_stage(function, box) if audience or _watchers else None


def _on_session_run(
    session: Any, targets: list[Any], fetches: list[Any], fed: list[Any], run: Callable[..., Any]
) -> Any:
    global _period
    audience = listeners()
    if not audience:
        _period = object()
        return run(targets, fetches, True)
    is_strict = any(listener.is_strict for listener in audience)
    choose = _copies_for(audience).choose or (count_results_too if is_strict else measure_floats)
    with contextlib.ExitStack() as stack:
        try:
            with _lock:
                probes = sessions.probes_of(session.graph)
                lane = stack.enter_context(probes.lane())
                added = probes.for_run(choose, lane, targets, fetches, fed)
            probes.drop_unheard(session, _period, run)
        except Exception as error:
            warn_once("session", f"A session's graph could not be instrumented, so it runs unchanged ({error!r}).")
            for listener in audience:
                listener.fail(error)
            return run(targets, fetches, True)
        begin = time.time()

        def describe(logs: Sequence[Any], error: str | None = None) -> list[Event]:
            key = probes.plan.id, *sorted(item.name for item in (*targets, *fetches))
            event = Event(None, current_site(), begin, time.time(), graph=probes.plan, fetches=key, ops=added.ops)
            event.traces, piped, event.overflowed = probes.collect(lane, added, logs, run)
            event.reads_batch, event.error = True, error
            return [*_events_of(piped, False, begin), event]

        try:
            results = run([*targets, *added.senders], [*fetches, *(log.tensor for log in added.logs)], True)
        except tf.errors.OpError as error:
            internals.set_message(error, with_original_names(error.message))
            is_end = isinstance(error, tf.errors.OutOfRangeError | tf.errors.CancelledError)  # As data ends.
            unseen = type(error).__name__ if added.logs and not is_end else None
            _tell(audience, lambda: describe((), unseen))  # Or its messages would pass for those of the next run.
            raise
        _tell(audience, lambda: describe(results[len(fetches) :]))
        return results[: len(fetches)]


def _start_thread(start: Callable[[threading.Thread], None], thread: threading.Thread) -> None:
    is_replica, run = internals.is_replica_thread(thread), thread.run
    inherited = tuple(listener for listener in _thread.listeners if listener.follows_threads or is_replica)
    only = _thread.only if is_replica else None

    def run_with_listeners() -> None:
        vars(thread).pop("run", None)
        _thread.listeners, _thread.only = inherited, only
        if listeners() or _watchers:
            internals.add_op_callback(_on_op)
        run()

    thread.run = run_with_listeners  # type: ignore[method-assign]
    start(thread)


def _forget_all() -> None:
    """A forked process must not write to its parent's files."""
    global _everywhere, _lock
    _everywhere, _lock = (), threading.RLock()
    _logged.uses_mailbox = False  # TensorFlow's threads are gone, so an op of ours could wait for ever.
    for listener in _all:
        listener.abandon()
    _all.clear()


_PATCHES = [
    *internals.function_call_patches(_on_call),
    *internals.dataset_patches(_on_dataset_stage),
    internals.session_patch(_on_session_run),
    internals.copy_patch(_on_copy),
    internals.tape_patch(provenance.note_taped),
    internals.gradient_patch(_on_gradients),
    Patch(threading.Thread, "start", _start_thread),
]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
