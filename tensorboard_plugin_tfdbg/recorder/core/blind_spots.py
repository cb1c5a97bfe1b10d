"""Notices work that no recorder of ours sees: in a framework that none follows, in a session's callable, or in a child.

It imports no framework. It wraps a function that training must go through, until the first call of it.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from .import_hook import when_imported

followed: set[str] = set()  # The modules of the frameworks that are recorded or guarded.

_UNSEEN = "That is not recorded here, so a NaN there is not seen."
_KERAS = f"Keras ran on its {{}} backend. {_UNSEEN}"
_JAX = f"The program computes with JAX. {_UNSEEN}"
_PYTORCH = f"The program trains with PyTorch. {_UNSEEN}"
_CALLABLE = (
    "The program runs a session through a callable or a partial run, as Keras does with eager execution off. "
    "Only Session.run is recorded, so a NaN there is not seen."
)
_CHILDREN = "The program started child processes, which this run does not cover. tfdbg run records them too."
_ONLY_CHILDREN = "No training was seen in this process, so it may have run in a child. Record it with tfdbg run."
_SESSIONS = "tensorflow.python.client.session"
_PYTHON = re.compile(r"(^|[\s/\\\"'])(python|pypy)[\d.]*w?(\.exe)?([\s\"']|$)")


class Observer(Protocol):
    def remark(self, text: str, *, blind: bool) -> None:
        """Any thread may call it, and it never raises."""


class _Indicator(NamedTuple):
    """A function whose call tells of unseen work."""

    module: str
    owner: str | None  # A class in it.
    names: tuple[str, ...]  # Some versions lack some of them.
    note: Callable[..., str | None]  # Of the call's arguments.


def runs_python(command: Any) -> bool:
    words = command if isinstance(command, list | tuple) else [command]
    texts = [os.fsdecode(word) for word in words if isinstance(word, str | bytes | os.PathLike)]
    return any(text == sys.executable or _PYTHON.search(text) for text in texts)


def _other_keras_backend() -> str | None:
    config = sys.modules.get("keras.src.backend.config")
    backend = config.backend() if config else "tensorflow"
    return None if backend in ("tensorflow", *followed) else _KERAS.format(backend)


def _unless_followed(module: str, text: str) -> Callable[..., str | None]:
    return lambda *_, **__: None if module in followed else _other_keras_backend() or text


_FRAMEWORKS = (
    _Indicator("keras.src.layers.layer", "Layer", ("__call__",), lambda *_, **__: _other_keras_backend()),
    _Indicator("jax._src.interpreters.ad", None, ("linearize", "vjp"), _unless_followed("jax", _JAX)),
    _Indicator("torch.autograd", None, ("_engine_run_backward",), _unless_followed("torch", _PYTORCH)),
    _Indicator(_SESSIONS, "BaseSession", ("_make_callable_from_options", "partial_run"), lambda *_, **__: _CALLABLE),
    # One that is fed goes through Session.run.
    _Indicator(
        _SESSIONS,
        "BaseSession",
        ("make_callable",),
        lambda _, fetches, feed_list=None, *__, **___: _CALLABLE * (not feed_list),
    ),
)
_LAUNCHES = (
    _Indicator("multiprocessing.process", "BaseProcess", ("start",), lambda *_: _CHILDREN),
    _Indicator("subprocess", "Popen", ("__init__",), lambda _, args=(), *__, **___: _CHILDREN * runs_python(args)),
    _Indicator("os", None, ("system",), lambda command="": _CHILDREN * runs_python(command)),
)
_lock = threading.RLock()
_observers: weakref.WeakKeyDictionary[Observer, set[str]] = weakref.WeakKeyDictionary()  # With what each was told.
_patches: list[Any] = []
_unclaimed: list[str] = []  # Noticed under `tfdbg run` while there was no run to put them in.
_noticed: set[str] = set()
_is_followed = False


def watch_whole_process() -> None:
    """For `tfdbg run`, which follows children, and may be there long before TensorFlow is."""
    global _is_followed
    _is_followed = True
    _install()


def has_noticed_any() -> bool:
    return bool(_noticed)


def take_unclaimed() -> list[str]:
    notes, _unclaimed[:] = list(dict.fromkeys(_unclaimed)), []
    return notes


def subscribe(observer: Observer) -> None:
    with _lock:
        _observers.setdefault(observer, set())
        _install()
        for patch in _patches:
            patch.apply()
    for text in take_unclaimed():
        observer.remark(text, blind=True)


def unsubscribe(observer: Observer, *, heed_weak_signs: bool) -> None:
    """Those are any use of JAX, and any child. They count if nothing was trained in TensorFlow."""
    with _lock:
        told = _observers.pop(observer, set())
        for patch in () if _observers or _is_followed else _patches:
            patch.undo()
    if heed_weak_signs and told <= {_CHILDREN}:
        for text in _weak_signs(told):
            _warn(text)
            observer.remark(text, blind=True)


def _weak_signs(told: set[str]) -> Iterator[str]:
    if getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None) and "jax" not in followed:
        yield _other_keras_backend() or _JAX
    if _CHILDREN in told:
        yield _ONLY_CHILDREN


@functools.cache
def _install() -> None:
    for indicator in _FRAMEWORKS if _is_followed else (*_FRAMEWORKS, *_LAUNCHES):
        when_imported(indicator.module, functools.partial(_wrap, indicator))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_forget)


def _wrap(indicator: _Indicator, module: ModuleType) -> None:
    from .patches import Patch

    owner = getattr(module, indicator.owner, None) if indicator.owner else module
    if indicator.owner == "Layer" and _other_keras_backend() is None:
        return

    def call(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if text := indicator.note(*args, **kwargs):
            for patch in patches:
                patch.undo()
            notice(text)
        return original(*args, **kwargs)

    with _lock:
        patches = [Patch(owner, name, call) for name in indicator.names if hasattr(owner, name)]
        _patches.extend(patches)
        for patch in patches if _observers or _is_followed else ():
            patch.apply()


def notice(text: str) -> None:
    is_blind = text != _CHILDREN
    with _lock:
        _noticed.add(text)
        untold = [observer for observer, told in _observers.items() if text not in told]
        for observer in untold:
            _observers[observer].add(text)
        if is_blind and _is_followed and not _observers:
            _unclaimed.append(text)
    if is_blind and (untold or _unclaimed):
        _warn(text)
    for observer in untold:
        observer.remark(text, blind=is_blind)


def _warn(text: str) -> None:
    from .notices import warn_once

    warn_once(text, text)


def _forget() -> None:
    """A forked process must not write to its parent's files."""
    global _lock
    _lock = threading.RLock()
    _observers.clear()
    _unclaimed.clear()
