"""Stacks, and what they tell: which frames are the user's, and whether a gradient was being taken."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from ...dialects.code_owners import Owner
from ...dialects.dialect import Dialect
from ...dialects.formulas import Family
from ...dialects.kinds import FrameKind
from ...dialects.registry import UNKNOWN
from ...formats.progress_records import Stage
from ...formats.protos import parse_code_location
from .sources import Frame, Sources

# How the frames begin that our recorder adds, for the line that made a layer, an optimizer or a compiled loss.
LAYER_FRAME, OPTIMIZER_FRAME, COMPILE_FRAME = ADDED_FRAMES = "<layer ", "<optimizer ", "<compiled "
_TELLS_NOTHING = FrameKind()


def owner_of(frame: Frame | None) -> Owner:
    return frame.source.owner if frame and frame.source else Owner.FRAMEWORK


@dataclass(frozen=True, eq=False)
class Stack:
    host: str
    frame_ids: tuple[str, ...]
    frames: tuple[Frame | None, ...]  # Outermost first. None for a frame that was never written.
    dialect: Dialect

    @functools.cached_property
    def user_depths(self) -> tuple[int, ...]:
        """The positions of the user's frames, or of the nearest thing to them."""
        owners = [owner_of(frame) for frame in self.frames]
        nearest = min([*owners, Owner.LAUNCHER])
        return tuple(depth for depth, owner in enumerate(owners) if owner == nearest)

    @property
    def user_frame(self) -> Frame | None:
        return self.frames[self.user_depths[-1]] if self.user_depths else None

    @functools.cached_property
    def gradient_depth(self) -> int | None:
        """The position of the innermost frame in which the framework was taking a gradient."""
        return max((depth for depth, kind in self._telling_frames if kind.takes_gradient), default=None)

    @functools.cached_property
    def gradient_function(self) -> Frame | None:
        """The frame of the registered function that differentiates one op."""
        below = () if self.gradient_depth is None else self.frames[self.gradient_depth + 1 :]
        return next((frame for frame in below if frame and not self._kind(frame).calls_gradient_function), None)

    @functools.cached_property
    def in_optimizer(self) -> bool:
        """Whether an optimizer made the op itself, rather than through a loss that it was handed."""
        below = self.frames[self.user_depths[-1] + 1 :] if self.user_depths else self.frames
        return any(frame and self._kind(frame).in_optimizer for frame in below)

    @functools.cached_property
    def model_method(self) -> str | None:
        """Such as `fit`. Functions that train and that evaluate may have one name, and their callers differ."""
        frames = (self.frames[depth] for depth, kind in reversed(self._telling_frames) if kind.stage)
        return next((frame.function for frame in frames if frame), None)

    @functools.cached_property
    def method_stage(self) -> Stage | None:
        """The stage that that method is for, also within a callback."""
        return next((kind.stage for _, kind in reversed(self._telling_frames) if kind.stage), None)

    @functools.cached_property
    def stage(self) -> Stage | None:
        """None in a callback."""
        stage = None
        for _, kind in self._telling_frames:
            stage = None if kind.in_callback else kind.stage or stage
        return stage

    @functools.cached_property
    def in_metric(self) -> bool:
        return any(kind.in_metric for _, kind in self._telling_frames)

    @property
    def in_loss_scaling(self) -> bool:
        return any(kind.in_loss_scaling for _, kind in self._telling_frames)

    @functools.cached_property
    def scales_loss(self) -> bool:
        """Whether loss scaling made the op itself, rather than the optimizer that it wraps."""
        return next((kind.in_loss_scaling for _, kind in reversed(self._telling_frames) if kind.in_optimizer), False)

    @property
    def in_rate_schedule(self) -> bool:
        return any(kind.in_rate_schedule for _, kind in self._telling_frames)

    @property
    def in_dropout(self) -> bool:
        return any(kind.in_dropout for _, kind in self._telling_frames)

    @functools.cached_property
    def in_py_function(self) -> bool:
        return any(kind.in_py_function for _, kind in self._telling_frames)

    @functools.cached_property
    def sets_weights(self) -> bool:
        """Whether a model or a checkpoint gives variables their values, which is no step of any loop."""
        return any(kind.sets_weights for _, kind in self._telling_frames)

    @functools.cached_property
    def formula_around(self) -> Family | None:
        """If the op is one of several that make up a softmax or a loss, which that is."""
        return next((kind.computes for _, kind in reversed(self._telling_frames) if kind.computes), None)

    @property
    def call_site(self) -> tuple[Frame | None, ...]:
        """The same for every op of one place: without the added frame, which only a bad op's stack is given."""
        return tuple(frame for frame in self.frames if not (frame and frame.function.startswith(ADDED_FRAMES)))

    def passes_through(self, function: str) -> bool:
        return any(frame and frame.function == function for frame in self.frames)

    def _kind(self, frame: Frame) -> FrameKind:
        return self.dialect.frame_kind(frame.source.path if frame.source else "", frame.function)

    @functools.cached_property
    def _telling_frames(self) -> list[tuple[int, FrameKind]]:
        """The position and the kind of each of the framework's frames that tells anything."""
        kinds = ((depth, frame, self._kind(frame)) for depth, frame in enumerate(self.frames) if frame)
        return [(i, kind) for i, frame, kind in kinds if kind != _TELLS_NOTHING and owner_of(frame) == Owner.FRAMEWORK]


NO_STACK = Stack("", (), (), UNKNOWN)


class Stacks:
    """Numbers each distinct code location, and resolves it when first asked."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._numbers: dict[bytes, int] = {}
        self._encoded: list[bytes] = []
        self._resolved: dict[int, Stack] = {}
        self._frame = functools.cache(sources.frame)

    def __len__(self) -> int:
        return len(self._encoded)

    def number(self, code_location: bytes) -> int:
        number = self._numbers.setdefault(code_location, len(self._encoded))
        if number == len(self._encoded):
            self._encoded.append(code_location)
        return number

    def encoded_since(self, number: int) -> list[bytes]:
        return self._encoded[number:]

    def __getitem__(self, number: int) -> Stack:
        resolved = self._resolved
        if number not in resolved:
            resolved[number] = self.resolve(self._encoded[number])
        return resolved[number]

    def resolve(self, code_location: bytes) -> Stack:
        return self._stack(*parse_code_location(code_location))

    def _stack(self, host: str, frame_ids: tuple[str, ...]) -> Stack:
        return Stack(host, frame_ids, tuple(map(self._frame, frame_ids)), self._sources.interpreter.dialect)

    def forget_resolved(self) -> None:
        """Frames or files have arrived, which earlier stacks may have lacked."""
        self._frame = functools.cache(self._sources.frame)
        self._resolved = {}
