"""Where in a TensorFlow program an op was run or built."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from types import FrameType

from ...dialects.tensorflow.frames import is_metric_code, is_optimizer_code
from ...writing.descriptions import Frame
from ..core.call_sites import CallSite, CallSites, place_of
from ..keras.call_sites import site_in_keras
from . import internals


def in_optimizer(frames: Iterable[Frame]) -> bool:
    return any(is_optimizer_code(file) for file, _, _ in frames)


def in_metric(frames: Iterable[Frame]) -> bool:
    return any(is_metric_code(file) for file, _, _ in frames)


def _locate(stack: list[FrameType]) -> Iterable[Frame]:
    is_converted = any("__autograph_generated" in frame.f_code.co_filename for frame in stack)
    return internals.current_frames() if is_converted else map(place_of, stack)


def _describe(frames: tuple[Frame, ...]) -> CallSite:
    return dataclasses.replace(
        site_in_keras(frames),
        in_gradient=any(function == "imperative_grad" for _, _, function in frames),
        in_optimizer=in_optimizer(frames),
        in_metric=in_metric(frames),
    )


current_site = CallSites(_locate, _describe).current
