"""Where in a PyTorch program an op runs: its stack, and its module."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import sys
import weakref
from collections.abc import Callable, Iterator, MutableMapping
from types import CodeType, FrameType
from typing import Any, NamedTuple

import cachetools

from ...dialects.code_owners import Owner
from ...dialects.pytorch.dialect import MODULE_FRAME, PYTORCH
from ...store.index.stacks import LAYER_FRAME
from ...writing.descriptions import Frame
from ..core.call_sites import CallSite, CallSites, place_of, running_frames
from ..core.library_folders import owner_of_file
from ..core.patches import Patch
from ..keras.call_sites import site_in_keras
from ..keras.layer_lines import layer_line, layer_name
from . import variables
from .internals import BACKWARD_FRAME, MODULE_CALL, OP_CALL, by_identity, torch

_PLACES_KEPT = 50_000
_made_at: MutableMapping[Any, Frame] = by_identity()


class Place(NamedTuple):
    site: CallSite
    layer: tuple[str | None, Frame | None] = None, None  # As an event has it.
    model: str | None = None
    in_evaluation: bool = False
    in_loader: bool = False
    keras_line: Frame | None = None


def describe(frames: tuple[Frame, ...]) -> CallSite:
    site, kinds = site_in_keras(frames), [PYTORCH.frame_kind(file, function) for file, _, function in frames]
    return dataclasses.replace(site, in_metric=any(kind.in_metric for kind in kinds))


_sites = CallSites(lambda stack: (place_of(frame) for frame in stack if frame.f_code is not OP_CALL), describe)
current_site = _sites.current
_places = cachetools.FIFOCache[object, Place](_PLACES_KEPT)
_restate: Callable[[tuple[Frame, ...]], tuple[Frame, ...]] | None = None


@contextlib.contextmanager
def restated(restate: Callable[[tuple[Frame, ...]], tuple[Frame, ...]]) -> Iterator[None]:
    """While something is run again. `restate` makes the stack of the first time from that of this."""
    global _restate
    before, _restate = _restate, restate
    try:
        yield
    finally:
        _restate = before


def current_place() -> Place:
    site, frame = _sites.current(), sys._getframe(1)
    if _restate is not None:
        site = _site_of(_restate(site.frames))
    if site.in_layer or site.in_model_method:
        return _place_in_keras(site, running_frames(frame))
    caller: FrameType | None = frame
    while caller is not None and caller.f_code is not MODULE_CALL:
        caller = caller.f_back
    module = caller.f_locals["self"] if caller else None
    key = site, id(module), module is not None and module.training
    if (place := _places.get(key)) is None:
        place = _places[key] = _place_in_module(site, module, running_frames(frame))
        if module is not None:
            weakref.finalize(module, _places.pop, key, None).atexit = False
    return place


@functools.lru_cache(_PLACES_KEPT)
def variant(site: CallSite, *, in_gradient: bool = False, in_optimizer: bool = False) -> CallSite:
    """A stack does not tell these: the backward pass has no frames, and a closure runs within the optimizer."""
    lacks_frame = in_gradient and all(function != BACKWARD_FRAME[2] for _, _, function in site.frames)
    frames = (*site.frames, BACKWARD_FRAME) if lacks_frame else site.frames
    return dataclasses.replace(
        site, frames=frames, in_gradient=in_gradient, in_optimizer=in_optimizer or site.in_optimizer
    )


@functools.cache
def is_optimizer_code(code: CodeType) -> bool:
    return PYTORCH.frame_kind(code.co_filename, "").in_optimizer and "keras" not in code.co_filename


_site_of = functools.lru_cache(_PLACES_KEPT)(describe)


def _place_in_keras(site: CallSite, frames: list[FrameType]) -> Place:
    """Its layers are modules too, but have names and lines of their own."""
    layers = [frame.f_locals["self"] for frame in frames if frame.f_code is MODULE_CALL]
    model = variables.path_of(layers[-1], [])[0] if layers else None
    line = layer_line(frames)
    return Place(site, (layer_name(frames), line), model, keras_line=line)


def _place_in_module(site: CallSite, module: Any, running: list[FrameType]) -> Place:
    in_loader = any(file.endswith("dataloader.py") for file, _, _ in site.frames)
    # A closure is no part of the optimizer that runs it, so its stack begins anew below that.
    frames = tuple(_outside_closure(site.frames))
    if module is None:
        return Place(site if frames == site.frames else _site_of(frames), in_loader=in_loader)
    outer = [frame.f_locals["self"] for frame in reversed(running) if frame.f_code is MODULE_CALL]
    model, path = variables.path_of(module, outer)
    depth = max((place for place, (*_, function) in enumerate(frames) if function == MODULE_CALL.co_name), default=0)
    if path and depth:
        frames = (*frames[:depth], (*frames[depth][:2], f"{MODULE_FRAME}{path}>"), *frames[depth + 1 :])
    # The line that made it says more than the one that runs a whole Sequential, and less than one that runs it alone.
    is_unnamed = len(outer) > 1 and all(owner_of_file(file) != Owner.USER for file, _, _ in frames[depth - 2 :])
    line = _made_at.get(module) if is_unnamed else None
    return Place(_site_of(frames), (path or None, line), model, not outer[0].training, in_loader)


def _outside_closure(frames: tuple[Frame, ...]) -> list[Frame]:
    in_closure = torch.is_grad_enabled()
    return [one for one in frames if not (in_closure and PYTORCH.frame_kind(one[0], one[2]).in_optimizer)]


def _note_construction(original: Callable[..., None], module: Any, *args: Any, **kwargs: Any) -> None:
    original(module, *args, **kwargs)
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is module:
        frame = frame.f_back
    if frame is not None and owner_of_file(frame.f_code.co_filename) == Owner.USER:
        _made_at[module] = (*place_of(frame)[:2], f"{LAYER_FRAME}{type(module).__name__}>")


CONSTRUCTION_PATCH = Patch(torch.nn.Module, "__init__", _note_construction)
