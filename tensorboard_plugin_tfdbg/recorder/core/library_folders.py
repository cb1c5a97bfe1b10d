"""Asks this interpreter where its libraries are."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator

from ...dialects.code_owners import LibraryFolders, Owner
from ...dialects.registry import DIALECTS
from ...writing.descriptions import Frame


@functools.cache
def library_folders() -> LibraryFolders:
    paths = sysconfig.get_paths()
    standard = paths["stdlib"], paths["platstdlib"], os.path.dirname(os.__file__)
    packages = paths["purelib"], paths["platlib"], site.getusersitepackages(), *_install_targets()
    return LibraryFolders(_spellings(standard), _spellings((*packages, *_framework_folders())))


@functools.lru_cache(maxsize=4096)
def owner_of_file(path: str) -> Owner:
    return max(dialect.owner_of(path, library_folders()) for dialect in DIALECTS.values())


def with_layer_line(frames: tuple[Frame, ...], line: Frame | None) -> tuple[Frame, ...]:
    """As the innermost of the user's frames, so that a finding in a built-in layer points to it."""
    if line is None:
        return frames
    outward = range(len(frames), 0, -1)
    below = next((depth for depth in outward if owner_of_file(frames[depth - 1][0]) != Owner.FRAMEWORK), 0)
    return (*frames[:below], line, *frames[below:])


def _install_targets() -> Iterator[str]:
    """As made by `pip install --target`. The program's own folder is the user's, whatever else was put there."""
    own = {os.path.realpath(folder) for folder in (os.curdir, *sys.path[:1], *map(os.path.dirname, sys.argv[:1]))}
    for folder in sys.path:
        with contextlib.suppress(OSError, TypeError):
            if os.path.realpath(folder) not in own and any(name.endswith(".dist-info") for name in os.listdir(folder)):
                yield folder


def _framework_folders() -> Iterator[str]:
    """They may run from a checkout, or from a build system's tree."""
    for name in (name for dialect in DIALECTS.values() for name in re.findall(r"\w+", dialect.code.packages)):
        with contextlib.suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name)
            if spec is not None and spec.origin:
                yield os.path.dirname(os.path.dirname(spec.origin))


def _spellings(folders: Iterable[str]) -> tuple[str, ...]:
    spelled = (spell(folder) for folder in folders for spell in (os.path.abspath, os.path.realpath))
    return tuple(dict.fromkeys(spelled))
