"""Starts the receiver, once for both of our plugins."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from typing import Any

from ..live.alerts import DATA_FOLDER
from ..live.debugger_data import DebuggerData
from ..live.receiver import Receiver, StartupError
from ..live.settings import OFF, Settings, settings_from
from ..store.discovery import Root, parse_logdir_spec
from ..store.files import printable
from ..store.volumes import LOCAL, Volume
from .host_schemes import with_real_schemes

_BY_CONTEXT: weakref.WeakKeyDictionary[Any, DebuggerData] = weakref.WeakKeyDictionary()


def roots_of(context: Any) -> list[Root]:
    spec = getattr(context.flags, "logdir_spec", None) or ""
    return [Root(context.logdir)] if context.logdir else parse_logdir_spec(spec)


def debugger_data_of(context: Any) -> DebuggerData:
    if context not in _BY_CONTEXT:
        settings, roots = settings_from(context.flags), roots_of(with_real_schemes(context))
        if settings.port == OFF:
            _BY_CONTEXT[context] = DebuggerData(_first_with_data(roots), settings.alert_capacity)
        else:
            try:
                _BY_CONTEXT[context] = _start(settings, roots)
            except StartupError as error:  # TensorBoard would log any other exception, and go on without us.
                raise SystemExit(f"Error: {error}") from None
    return _BY_CONTEXT[context]


def _first_with_data(roots: Sequence[Root]) -> tuple[Volume, str] | None:
    for root in roots:
        try:
            volume, logdir = root.locate()
            if volume.entries(volume.join(logdir, DATA_FOLDER)):
                return volume, logdir
        except OSError:
            continue
    return None


def _start(settings: Settings, roots: Sequence[Root]) -> DebuggerData:
    root = next((root for root in roots if not root.is_remote), None)
    if root is None:
        raise StartupError("What is received is written to the logdir, so --logdir must be a local folder.")
    receiver = Receiver(settings, root.folder(), f"{root.name}/" if root.name else "")
    reach = "anyone on this machine" if receiver.is_loopback else "ANYONE WHO CAN REACH THIS HOST"
    print(
        f"The NaN Debugger receives TF1 sessions at grpc://{receiver.address}\n"
        f"Warning: that port has no authentication, so {reach} can write runs into {printable(root.folder())}",
        file=sys.stderr,
        flush=True,
    )
    return DebuggerData((LOCAL, root.folder()), settings.alert_capacity, receiver)
