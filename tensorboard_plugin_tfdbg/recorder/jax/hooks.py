"""Tells listeners of all that JAX runs. The host does not wait for a call: it is told of a few calls later."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import ModuleType
from typing import Any, Protocol

import cachetools

from ..core import blind_spots
from ..core.call_sites import CallSite, running_frames
from ..core.events import Event, Listener
from ..core.import_hook import when_imported
from ..core.notices import reason_of
from ..core.patches import Patch
from ..guard.journal import note_assignment
from ..keras import layer_lines
from . import internals, libraries, programs, weights
from .call_sites import current_site, extended, is_in_callback
from .calls import Call, write_event
from .clock import Clock
from .eager_ops import EagerOp
from .instrument.stepwise import can_be_read
from .internals import Params
from .programs import Computation, Program
from .tracing.sources import LAYER_PATCH, Source

_CALLS_AWAITED, _OPS_AWAITED = 1, 256  # Besides the latest, so that the device always has work.
_UNSEEN = "That is not recorded, so a NaN there is not seen."


class Pending(Protocol):
    is_large: bool

    def is_ready(self) -> bool: ...

    def needs(self) -> Sequence[Any]: ...

    def events(self, audience: Sequence[Listener]) -> Iterator[Event]: ...


class Guard(Protocol):
    def on_call(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        """Gives the results, if it has run the call."""

    def on_gradient(self) -> None:
        """One is about to be taken that is no part of a whole step."""

    def on_obstacle(self, text: str) -> None:
        """That cannot be looked into."""


class _Thread(threading.local):
    def __init__(self) -> None:
        self.audience: tuple[Listener, ...] | None = None  # While the guard or the recorder runs something itself.
        self.guards: list[Guard] = []
        self.loop: tuple[Guard, int, Any] | None = (
            None  # That of a Keras loop, with the id of its callbacks, and its code.
        )
        self.queue = _Queue()
        _queues.add(self.queue)


class _Queue:
    def __init__(self) -> None:
        self.items: deque[tuple[Pending, tuple[Listener, ...]]] = deque()
        self.lock = threading.RLock()


class _Assignment:
    is_large = False

    def __init__(self, handle_id: int, array: Any, site: CallSite) -> None:
        self._written = handle_id, array, site, None if _thread.audience else _clock.of_op(site, is_taped=False)

    def is_ready(self) -> bool:
        return True

    def needs(self) -> Sequence[Any]:
        return ()

    def events(self, audience: Sequence[Listener]) -> Iterator[Event]:
        handle_id, array, site, moment = self._written
        event = write_event(handle_id, array, site, moment)
        event.input_tensors = () if getattr(array, "is_deleted", bool)() else event.input_tensors
        yield event


_queues: set[_Queue] = set()
_thread, _clock, _lock = _Thread(), Clock(), threading.RLock()
_listeners: tuple[Listener, ...] = ()
_users: weakref.WeakSet[Any] = weakref.WeakSet()  # Guards, which need the interception though they do not listen.
_guards: list[Guard] = []  # Of every thread.
_library = cachetools.LRUCache[Hashable, Computation](8192)
_own = cachetools.LRUCache[Hashable, Computation](256)
_patches: list[Patch] = []
_has_fast_paths = True


def attach(listener: Listener, *, everywhere: bool = False) -> None:
    global _listeners
    _listeners = *_listeners, listener
    _apply_patches()
    _forget_fast_paths()


def detach(listener: Listener) -> None:
    global _listeners
    _listeners = tuple(one for one in _listeners if one is not listener)
    _apply_patches()


def restart_clock() -> None:
    """For a new run."""
    global _clock
    _clock = _clock if _listeners else Clock()


def keep_intercepting_for(user: Any, *, guards_all: bool = False) -> None:
    _users.add(user)
    _guards.extend([user] * guards_all)
    _apply_patches()
    internals.forget_fast_paths()


def collect_from_pipelines() -> None:
    """Of all threads, though one that is busy with its own is not waited for."""
    for queue in list(_queues):
        if queue.lock.acquire(timeout=5):
            try:
                _deliver(queue, lambda: True)
            finally:
                queue.lock.release()


@contextlib.contextmanager
def heard_only_by(*audience: Listener) -> Iterator[None]:
    before, _thread.audience = _thread.audience, audience
    if audience:
        _forget_fast_paths()
    try:
        yield
    finally:
        _thread.audience = before


@contextlib.contextmanager
def guarded_by(guard: Guard) -> Iterator[None]:
    _thread.guards.append(guard)
    try:
        yield
    finally:
        _thread.guards.pop()


def guard_loop(guard: Guard) -> None:
    """For as long as the outermost `fit` or `evaluate` that is running lasts, however that ends."""
    _thread.loop = guard, *_loop_frames()[-1]


def _loop_frames() -> list[tuple[int, Any]]:
    frames = (one for one in running_frames(sys._getframe(1)) if one.f_code.co_name in ("fit", "evaluate"))
    return [(id(one.f_locals.get("callbacks")), one.f_code) for one in frames if "keras" in one.f_code.co_filename]


def _current_guard() -> Guard | None:
    if is_in_replay():
        return None
    if _thread.loop is not None and _thread.loop[1:] not in _loop_frames():
        _thread.loop = None
    return _thread.loop[0] if _thread.loop else next(reversed([*_guards, *_thread.guards]), None)


def audience() -> tuple[Listener, ...]:
    return _listeners if _thread.audience is None else _thread.audience


def is_in_replay() -> bool:
    return _thread.audience is not None


def tell_of_assignment(handle_id: int, array: Any, site: CallSite) -> None:
    if audience():
        _enqueue(_Assignment(handle_id, array, site))


def run(program: Program, arguments: Sequence[Any], site: CallSite, *, is_repeat: bool = False) -> Sequence[Any]:
    """For those who listen. `is_repeat`: the arguments must not be donated."""
    _make_room(program.donated, arguments)
    try:
        call = Call(program, arguments, site, is_repeat=is_repeat)
    except Exception as error:  # Our copy may not compile, or not fit. If the call itself is at fault, it raises again.
        if program.has_run or is_repeat or not all(map(can_be_read, arguments)):
            raise
        results, program.obstacle = program.run_plainly(*arguments), reason_of(error)
        _say_unseen(program.name, program.obstacle)
        return results
    program.has_run = True
    call.is_taped = _is_under("jvp") and not site.in_gradient
    if not is_in_replay():
        with _lock:
            call.moment = _clock.of_call(program, site, is_taped=call.is_taped)
    _enqueue(call)
    return call.results


def _on_call(arguments: Sequence[Any], params: Params) -> Sequence[Any] | None:
    global _has_fast_paths
    if not params:
        blind_spots.notice(
            f"The program calls a function that was compiled before recording began, or with options. {_UNSEEN}"
        )
        return None
    try:
        computation = _computation_of(params)
    except Exception as error:
        blind_spots.notice(f"{params['name']} could not be read ({reason_of(error)}). {_UNSEEN}")
        return None
    if (guard := _current_guard()) is not None and _is_under("jvp"):
        guard.on_gradient()
    is_checked = computation.body.nodes and computation.body.nodes[-1].type in ("reduce_and", "reduce_or")
    if not (computation.has_floats or is_checked):
        _make_room(computation.donated, arguments)
        return computation.run_plainly(*arguments) if computation.donated else None
    if not audience() and (guard is None or computation.is_of_library):
        if _listeners or not computation.is_of_library:
            return computation.run_plainly(*arguments)
        _has_fast_paths = True
        return None
    site = extended(current_site(), (), in_gradient=_is_under("transpose"))
    if is_in_callback(site):
        return computation.run_plainly(*arguments)
    if not computation.is_of_library and (program := _program_of(computation, arguments, site, guard)) is not None:
        results = guard.on_call(program, arguments, site) if guard else None
        if results is None:
            results = run(program, arguments, site) if audience() else program.run_plainly(*arguments)
        _note_call(program, arguments, results)
        return results
    return _run_op(computation, arguments, site) if audience() else computation.run_plainly(*arguments)


def _run_op(computation: Computation, arguments: Sequence[Any], site: CallSite) -> Sequence[Any]:
    _make_room(computation.donated, arguments)
    op = EagerOp(computation, arguments, site, is_taped=_is_under("jvp") and not site.in_gradient)
    if site.in_optimizer or site.in_layer:
        op.line = layer_lines.layer_line(running_frames(sys._getframe(1))) or libraries.optax_line(site.frames)
    if not is_in_replay():
        with _lock:
            op.moment = _clock.of_op(site, is_taped=op.is_taped, is_update=op.updated is not None)
    _enqueue(op)
    return op.results


def _is_under(transform: str) -> bool:
    return Source(name_stack=internals.running_source().name_stack).is_under(transform)


def _computation_of(params: Params) -> Computation:
    key = tuple(params.values())
    with _lock:
        known = _library.get(key) or _own.get(key)
    if known is None:
        known = Computation(params)
        with _lock:
            (_library if known.is_of_library else _own)[key] = known
    return known


def _program_of(
    computation: Computation, arguments: Sequence[Any], site: CallSite, guard: Guard | None
) -> Program | None:
    """None if it cannot be looked into, which is then told."""
    program = computation.program
    is_handed_back = program is not None and program.is_handed_back(arguments)
    if computation.obstacle is None and (program is None or is_handed_back):
        try:
            with heard_only_by(), internals.unchecked():
                if is_handed_back:
                    computation.read()
                keeps_state = is_handed_back or _clock.awaits_update
                program = computation.program = Program(computation, arguments, site, keeps_state=keeps_state)
        except Exception as error:
            computation.obstacle = reason_of(error)
    if computation.obstacle is None and program is not None and audience():
        try:
            _ = program.repeat_logged if is_in_replay() else program.run_logged
        except Exception as error:
            computation.obstacle = reason_of(error)
    obstacle = computation.obstacle or (program and program.obstacle)
    obstacle = obstacle or "JAX's own debug_nans or debug_infs is on" * internals.stops_at_bad_values()
    if obstacle and guard is not None and not audience():
        guard.on_obstacle(f"{computation.name} ({obstacle})")
    elif obstacle:
        _say_unseen(computation.name, obstacle)
    return None if obstacle else program


def _say_unseen(name: str, reason: str) -> None:
    blind_spots.notice(f"The ops of {name} are not recorded ({reason}), so a NaN there may not be seen.")


def _note_call(program: Program, arguments: Sequence[Any], results: Sequence[Any]) -> None:
    signature = program.signature
    if program.differentiates and not program.is_step:
        weights.note((arguments[place], signature.handles[place]) for place in signature.gradients)
    if program.updates_state:
        programs.latest_state[0] = list(map(id, results))
    elif program.candidates:
        program.function.unguarded_calls += 1
        program.last_candidate = weakref.ref(results[next(iter(program.candidates.values()))])


def _enqueue(item: Pending) -> None:
    queue = _Queue() if is_in_replay() else _thread.queue
    with queue.lock:
        items, is_urgent = queue.items, is_in_replay()
        items.append((item, audience()))

        def is_due() -> bool:
            is_full = len(items) > _OPS_AWAITED or (
                item.is_large and sum(one.is_large for one, _ in items) > _CALLS_AWAITED + 1
            )
            return is_urgent or is_full or items[0][0].is_ready()

        _deliver(queue, is_due)


def _make_room(donated: Sequence[int], arguments: Sequence[Any]) -> None:
    """What still needs an array is heard before that is donated."""
    if donated and (queue := _thread.queue).items:
        going = {id(arguments[place]) for place in donated}
        with queue.lock:
            _deliver(queue, lambda: any(not going.isdisjoint(map(id, one.needs())) for one, _ in queue.items))


def _deliver(queue: _Queue, is_due: Callable[[], bool]) -> None:
    while queue.items and is_due():
        item, listeners = queue.items.popleft()
        with heard_only_by(), internals.unchecked():
            try:
                events = list(item.events(listeners))
            except Exception as error:
                events = []
                for listener in listeners:
                    listener.fail(error)
            for event in events:
                for listener in listeners:
                    listener.hear(event)
                event.tensors = event.input_tensors = ()


def _on_assign(handle_id: int, array: Any) -> None:
    if not is_in_replay() and not isinstance(array, internals.Tracer) and array is not None:
        site = current_site()
        note_assignment(handle_id, site)
        tell_of_assignment(handle_id, array, site)


def _forget_fast_paths() -> None:
    global _has_fast_paths
    if _has_fast_paths:
        _has_fast_paths = False
        internals.forget_fast_paths()


def _apply_patches() -> None:
    global _has_fast_paths
    is_wanted = bool(_listeners or _users)
    if is_wanted:
        _install()
    _has_fast_paths |= not is_wanted
    for patch in _patches:
        patch.apply() if is_wanted else patch.undo()
    layer_lines.watch_layers("jax", is_wanted)


@functools.cache
def _install() -> None:
    def add(make: Callable[[ModuleType], Patch], module: ModuleType) -> None:
        with contextlib.suppress(AttributeError):  # In another version, a name or a line is all that is lost.
            patch = make(module)
            patch.apply() if _listeners or _users else None
            _patches.append(patch)

    def add_for_keras(module: ModuleType) -> None:
        if sys.modules["keras.src.backend.config"].backend() == "jax":
            add(functools.partial(libraries.assignment_patch, on_assign=_on_assign), module)
            add(lambda _: LAYER_PATCH, module)

    _patches.extend((*internals.interception(_on_call), internals.gradient_patch(weights.note_arguments)))
    when_imported("keras.src.backend.common.variables", add_for_keras)
    when_imported("optax._src.transform", functools.partial(add, libraries.optimizer_patch))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_abandon)


def _abandon() -> None:
    global _listeners, _lock
    for listener in _listeners:
        listener.abandon()
    _listeners, _lock = (), threading.RLock()
    _guards.clear()
    for queue in _queues:
        queue.items.clear()
        queue.lock = threading.RLock()
