"""How much memory this process can still take."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

# For cgroups v2 and v1: the controller, its folder, the limit, the usage, and the part of that which can be reclaimed.
_CGROUPS = (
    ("", "", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def available_memory(root: Path = Path("/")) -> int:
    """In bytes. A container or a batch job may be allowed far less than the machine has."""
    return int(min((psutil.virtual_memory().available, *_room_in_cgroups(root))))


def _room_in_cgroups(root: Path) -> Iterator[int]:
    try:
        entries = [line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()]
    except (OSError, ValueError):
        return
    for controller, mount, limit, usage, cache in _CGROUPS:
        for own in (PurePosixPath(entry[2]) for entry in entries if controller in entry[1].split(",")):
            for group in (own, *own.parents):
                folder = root / "sys/fs/cgroup" / mount / str(group).lstrip("/")
                with contextlib.suppress(OSError, ValueError):  # No such group here, or "max".
                    room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                    yield max(0, room + _statistic(folder, cache))


def _statistic(folder: Path, name: str) -> int:
    try:
        return int(dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))[name])
    except (OSError, ValueError, KeyError):
        return 0
