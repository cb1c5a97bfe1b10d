"""Holds tracebacks and source files until the `Session.run` that they were sent for arrives.

They come on a connection of their own, and name neither their process nor their graph. So two programs that announce
the same `Session.run` take turns: the second waits until the first one's has arrived.
"""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass

import msgspec

from ..formats.protos import Message
from ..formats.tf1.protos import RunMetadata
from ..formats.tf1.session_graphs import RunGraph
from ..formats.tf1.tracebacks import Tracebacks, op_names
from .program_matching import Peer
from .reassembler import TooLarge

_TURN_SECONDS = 5.0
_KEPT_SECONDS = 900.0  # A large graph takes minutes to optimise.
_MOST_ENTRIES = 64


@dataclass(eq=False)
class _Entry:
    peer: Peer
    fetches: frozenset[str]
    tracebacks: Tracebacks
    size: int
    time: float
    source_bytes: int = 0


class PendingTracebacks:
    def __init__(self, limit_bytes: int) -> None:
        self._limit = limit_bytes
        self._entries: list[_Entry] = []
        self._changed = threading.Condition()

    def add_tracebacks(self, peer: Peer, message: Message, size: int) -> None:
        tracebacks, fetches = Tracebacks(message), _fetches_in(message.call_key)
        if not tracebacks.names:  # That of an eager op.
            return
        with self._changed:
            deadline = time.monotonic() + 6 * _TURN_SECONDS
            while (seconds := min(self._turn_begins(peer, fetches), deadline) - time.monotonic()) > 0:
                self._changed.wait(seconds)
            self._entries.append(_Entry(peer, fetches, tracebacks, size, time.monotonic()))
            self._make_room()

    def add_sources(self, peer: Peer, message: Message, size: int) -> None:
        with self._changed:
            nearby = [entry for entry in self._entries if entry.peer.host == peer.host]
            entry = max(reversed(nearby), key=lambda entry: entry.peer == peer, default=None)
            if entry is None:
                return
            if entry.source_bytes + size > self._limit:
                raise TooLarge("The source of one program", self._limit)
            entry.source_bytes, entry.time = entry.source_bytes + size, time.monotonic()
            for file in message.files:
                entry.tracebacks.sources[file.file_path], entry.tracebacks.host = file, file.host
            self._make_room()

    def claim(self, peer: Peer, metadata: RunMetadata, graph: RunGraph) -> Tracebacks | None:
        fetches = op_names(metadata.fetches)

        def fit(entry: _Entry) -> tuple[bool, int]:
            return entry.fetches == fetches, len(entry.tracebacks.names.intersection(graph.nodes))

        with self._changed:
            self._make_room()
            # A fetched variable is announced under another name than the op that reads it. But TensorFlow's wrappers
            # send tracebacks only along with gated watches, so any other graph must be announced exactly.
            candidates = [
                entry
                for entry in reversed(self._entries)
                if entry.peer.host == peer.host and fetches <= entry.tracebacks.names
                if graph.is_gated or entry.fetches == fetches
            ]
            best = max(candidates, key=fit, default=None)
            if best is None:
                return None
            self._entries.remove(best)
            self._changed.notify_all()
            return best.tracebacks

    def _turn_begins(self, peer: Peer, fetches: frozenset[str]) -> float:
        rivals = (entry for entry in self._entries if entry.peer.host == peer.host and entry.fetches == fetches)
        return max((entry.time + _TURN_SECONDS for entry in rivals if entry.peer != peer), default=0)

    def _make_room(self) -> None:
        entries = self._entries
        while entries and (
            len(entries) > _MOST_ENTRIES
            or entries[0].time < time.monotonic() - _KEPT_SECONDS
            or sum(entry.size + entry.source_bytes for entry in entries) > 2 * self._limit
        ):
            del entries[0]


def _fetches_in(call_key: str) -> frozenset[str]:
    try:
        _, fetches = msgspec.json.decode(call_key, type=tuple[list[str], list[str]])
    except msgspec.DecodeError:
        return frozenset()
    return op_names(fetches)
