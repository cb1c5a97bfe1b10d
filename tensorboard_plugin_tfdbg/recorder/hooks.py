"""Turns what TensorFlow does into events, for whoever is listening. With no listener, nothing is hooked."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..diagnosis import op_kinds
from ..store.events import function_name
from . import internals, provenance
from .call_sites import current_site
from .eager import eager_event
from .events import Event, Listener, Trace
from .instrument import mailbox, sessions
from .instrument.copies import Copies, Copy
from .instrument.nodes import SCOPE, with_original_names
from .internals import Function, tf
from .messages import warn_once
from .patches import Patch

_EVENTS_BETWEEN_COLLECTIONS = 1000


class _ThreadState(threading.local):
    listeners: tuple[Listener, ...] = ()


_thread = _ThreadState()
_everywhere: tuple[Listener, ...] = ()
_all: set[Listener] = set()
_lock = threading.RLock()
_logged = Copies()
_events_uncollected = 0


def attach(listener: Listener, *, everywhere: bool = False) -> None:
    """To this thread or, with `everywhere`, to the calls of all threads and the eager ops of later ones too."""
    global _everywhere
    with _lock:
        _all.add(listener)
        if everywhere:
            _everywhere = tuple(dict.fromkeys((*_everywhere, listener)))
        else:
            _thread.listeners = tuple(dict.fromkeys((*_thread.listeners, listener)))
        for patch in _PATCHES:
            patch.apply()
        provenance.watch_layers(True)
    internals.add_op_callback(_on_op)


def leave_thread(listener: Listener) -> None:
    _thread.listeners = tuple(other for other in _thread.listeners if other is not listener)


def detach(listener: Listener) -> None:
    global _everywhere
    leave_thread(listener)
    with _lock:
        _all.discard(listener)
        _everywhere = tuple(other for other in _everywhere if other is not listener)
        if not _all:
            for patch in _PATCHES:
                patch.undo()
            provenance.watch_layers(False)
    if not listeners():
        internals.remove_op_callback(_on_op)


def listeners() -> list[Listener]:
    return [*_everywhere, *(listener for listener in _thread.listeners if listener in _all)]


def collect_from_pipelines() -> None:
    """Passes on what `tf.data` has sent, which is otherwise fetched only when a bad batch arrives."""
    audience = listeners()
    if audience and _copies_for(audience).uses_mailbox and tf.executing_eagerly():
        _tell(audience, lambda: _with_letters(None, mailbox.collect_eagerly()))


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
    for listener in audience:
        for event in events:
            listener.hear(event)


def _with_letters(event: Event | None, letters: Sequence[bytes]) -> list[Event]:
    """What `tf.data` sent is an event of its own, since it belongs to no call."""
    own: list[Trace] = []
    piped: list[Trace] = []
    for trace in mailbox.read_letters(letters):
        (piped if event is None or trace.site.graph.in_dataset else own).append(trace)
    now = event.begin if event else time.time()
    events = [Event(None, current_site(), now, now, traces=piped)] if piped else []
    if event is not None:
        event.traces, event.overflowed = own, len(letters) >= mailbox.CAPACITY
        events.append(event)
    return events


def _with_pipeline_news(event: Event, copies: Copies, reads_batch: bool) -> list[Event]:
    global _events_uncollected
    if not copies.uses_mailbox:
        return [event]
    _events_uncollected += 1
    sends_traces = event.graph is not None and event.layout is None
    is_due = sends_traces or (reads_batch and (copies.choose is not None or event.is_bad))
    if not is_due and _events_uncollected < _EVENTS_BETWEEN_COLLECTIONS:
        return [event]
    _events_uncollected = 0
    letters = mailbox.collect_eagerly()
    return _with_letters(event, letters) if sends_traces else [*_with_letters(None, letters), event]


def _on_op(
    op_type: str, inputs: Any, attrs: Any, outputs: Any, op_name: str | None = None, graph: Any = None
) -> Sequence[Any]:
    audience, op_type = listeners(), tf.compat.as_text(op_type)
    if not audience:
        internals.remove_op_callback(_on_op)
    elif graph is not None:
        _tell(audience, lambda: _note_graph_op(graph, outputs))
    elif internals.op_definition(op_type) is not None:  # Calls are seen by `_on_call`.

        def describe() -> list[Event]:
            event = eager_event(op_type, inputs, attrs, outputs or (), any(one.needs_values for one in audience))
            return _with_pipeline_news(event, _copies_for(audience), op_kinds.reads_dataset(op_type))

        _tell(audience, describe)
    return outputs  # type: ignore[no-any-return]


def _note_graph_op(graph: Any, outputs: Sequence[Any]) -> list[Event]:
    if outputs and tf.is_symbolic_tensor(outputs[0]):
        provenance.note_graph_op(graph, outputs[0].op.name)
    return []


def _on_copy(tensor: Any, copy: Any) -> None:
    audience = listeners()
    if audience and tf.executing_eagerly():
        _tell(audience, lambda: [eager_event("Identity", (tensor,), (), (copy,), True)])


def _on_call(function: Function, inputs: list[Any], call: Callable[[bytes, int], Any]) -> Any:
    audience = listeners()
    if not audience:
        return call(function.name, 0)
    copies = _copies_for(audience)
    copy, begin = copies.of(function), time.time()
    try:
        outputs, log = _run_copy(function, copy, inputs, call) if copy else (call(function.name, 0), None)
    except tf.errors.OpError as error:
        if copy is None or copy.has_run or SCOPE not in error.message:
            internals.set_message(error, with_original_names(error.message))
            raise
        copies.give_up(function, error)  # One of our nodes could not be placed or compiled.
        copy, outputs, log = None, call(function.name, 0), None

    def describe() -> list[Event]:
        name = function.name.decode()
        event = eager_event(name, inputs, (), outputs or (), any(listener.needs_values for listener in audience))
        event.begin, event.function = begin, function_name(name) or name
        if copy is not None:
            event.graph, event.layout, event.variable_names = copy.graph, copy.layout, copy.variable_names
            event.log = None if log is None else internals.array_of(log)
        return _with_pipeline_news(event, copies, copy is not None and copy.reads_batches)

    _tell(audience, describe)
    return outputs


def _run_copy(function: Function, copy: Copy, inputs: list[Any], call: Callable[[bytes, int], Any]) -> tuple[Any, Any]:
    is_watched = internals.has_op_callbacks_besides(_on_op)
    if is_watched:  # Others must see the call as the program made it.
        with internals.without_op_callbacks():
            outputs = call(copy.name, copy.layout is not None)
    else:
        outputs = call(copy.name, copy.layout is not None)
    copy.has_run = True
    outputs, log = (outputs[:-1] or None, outputs[-1]) if copy.layout else (outputs, None)
    if is_watched:
        internals.announce_call(function.name, inputs, outputs or [])
    return outputs, log


def _on_dataset_stage(function: Function) -> str | None:
    audience = listeners()
    return _copies_for(audience).of_dataset_stage(function) if audience else None


def _on_session_run(
    session: Any, targets: list[Any], fetches: list[Any], fed: list[Any], run: Callable[..., Any]
) -> Any:
    audience = listeners()
    if not audience:
        return run(targets, fetches, True)
    try:
        with _lock:
            probes = sessions.probes_of(session.graph)
            added = probes.targets(_copies_for(audience).choose or sessions.count_floats, targets, fetches, fed)
    except Exception as error:
        warn_once("session", f"A session's graph could not be instrumented, so it runs unchanged ({error!r}).")
        for listener in audience:
            listener.fail(error)
        return run(targets, fetches, True)
    begin = time.time()
    results = run([*targets, *added], fetches, True)

    def describe() -> list[Event]:
        key = probes.plan.id, *sorted(item.name for item in (*targets, *fetches))
        with mailbox.collecting:
            (letters,) = run([], [probes.letters], False)
        return _with_letters(Event(None, current_site(), begin, time.time(), graph=probes.plan, fetches=key), letters)

    _tell(audience, describe)
    return results


def _start_thread(start: Callable[[threading.Thread], None], thread: threading.Thread) -> None:
    is_replica, run = internals.is_replica_thread(thread), thread.run
    inherited = tuple(listener for listener in _thread.listeners if listener.follows_threads or is_replica)

    def run_with_listeners() -> None:
        vars(thread).pop("run", None)
        _thread.listeners = inherited
        if listeners():
            internals.add_op_callback(_on_op)
        run()

    thread.run = run_with_listeners  # type: ignore[method-assign]
    start(thread)


def _forget_all() -> None:
    """A forked process must not write to its parent's files."""
    global _everywhere, _lock
    _everywhere, _lock = (), threading.RLock()
    for listener in _all:
        listener.abandon()
    _all.clear()


_PATCHES = [
    *internals.function_call_patches(_on_call),
    *internals.dataset_patches(_on_dataset_stage),
    internals.session_patch(_on_session_run),
    internals.copy_patch(_on_copy),
    internals.tape_patch(provenance.note_taped),
    Patch(threading.Thread, "start", _start_thread),
]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
