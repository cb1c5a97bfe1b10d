"""Where in the program a computation is run."""

from __future__ import annotations

import dataclasses
import functools
import re

from ...dialects.jax.dialect import JAX
from ...writing.descriptions import Frame
from ..core.call_sites import CallSite, CallSites, place_of
from ..keras.call_sites import site_in_keras
from .tracing.sources import is_telling


def _describe(frames: tuple[Frame, ...]) -> CallSite:
    in_optimizer = any(JAX.frame_kind(file, function).in_optimizer for file, _, function in frames)
    return dataclasses.replace(site_in_keras(frames), in_optimizer=in_optimizer)


_IN_CALLBACK = re.compile(r"jax._src.(callback|debugging)\.py$")
_sites = CallSites(
    lambda stack: (
        place_of(one) for one in stack if is_telling(path := one.f_code.co_filename) or _IN_CALLBACK.search(path)
    ),
    _describe,
)
current_site = _sites.current


@functools.lru_cache(maxsize=1 << 14)
def is_in_callback(site: CallSite) -> bool:
    """A running computation has called Python, and waits for it."""
    return any(_IN_CALLBACK.search(file) for file, _, _ in site.frames)


@functools.lru_cache(maxsize=1 << 14)
def extended(site: CallSite, frames: tuple[Frame, ...], *, in_gradient: bool = False) -> CallSite:
    if not frames and not in_gradient:
        return site
    return dataclasses.replace(_describe(site.frames + frames), in_gradient=in_gradient)
