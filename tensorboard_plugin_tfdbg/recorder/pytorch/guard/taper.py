"""Describes calls for a tape. A call lives only as long as its result does, unless an effect comes to depend on it."""

from __future__ import annotations

import functools
import itertools
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import call_sites, internals
from ..internals import torch
from . import conditions, nests, private_apis
from .nests import Tensor
from .state import TrainingState
from .tape import Call, Closure, Given, Made, Source, Stashed, Written

# Validation may go on for long. Beyond these, what takes no gradient counts as data, which lets go of its calls.
_MOST_CALLS, _MOST_BYTES = 2048, 1 << 28
_SHARED_BYTES = 1 << 20  # Data of this size that has not changed since the last step is not copied again.
_OPAQUE_CALLS_KEPT = 256
_numbers = itertools.count()


@dataclass(slots=True)
class Tag:
    """What is known of a tensor of the program's."""

    tensor: weakref.ref[Any]
    source: Source
    version: int
    requires_grad: bool
    is_data: bool = False  # It depends on no variable.
    view_of: Any = None  # The variable whose memory, or whose gradient, it is.
    is_gradient: bool = False


class Taper:
    def __init__(self, state: TrainingState) -> None:
        self._state = state
        self._tags: dict[int, Tag] = {}
        self._given: dict[int, Tag] = {}
        self._given_before: dict[int, Tag] = {}
        self._opaque = deque[tuple[int, int, Call]](maxlen=_OPAQUE_CALLS_KEPT)  # With their autograd nodes' numbers.
        self._calls = self._bytes = 0
        self.within: tuple[Closure, int] | None = None

    def clear(self) -> None:
        shared = (one for one in self._given.items() if nests.size_in_bytes(_copy_in(one[1])) >= _SHARED_BYTES)
        self._given_before = {key: _with_own_source(tag) for key, tag in shared}
        self._tags.clear()
        self._given.clear()
        self._opaque.clear()
        self._calls = self._bytes = 0

    def tag_of(self, tensor: Any) -> Tag | None:
        return self._tags.get(id(tensor))

    def take_bytes(self) -> int:
        """Of the copies that it has made, and may still hold, since it was last asked."""
        held, self._bytes = self._bytes, 0
        return held

    def with_gradients(self) -> list[Any]:
        """The results of this step's calls that the program still holds."""
        tensors = (tag.tensor() for tag in list(self._tags.values()) if tag.requires_grad and tag.view_of is None)
        return [one for one in tensors if one is not None]

    def is_derived(self, tensor: Any) -> bool:
        tag = self._tags.get(id(tensor))
        return not tag.is_data if tag else tensor.requires_grad or self._state.holds(tensor)

    def is_gradient(self, tensor: Any) -> bool:
        return (tag := self._tags.get(id(tensor))) is not None and tag.is_gradient

    def variable_behind(self, tensor: Any) -> Any:
        if (tag := self._tags.get(id(tensor))) is not None:
            return tag.view_of
        is_weight = isinstance(tensor, torch.nn.Parameter) or (tensor.requires_grad and tensor.is_leaf)
        return tensor if is_weight or self._state.holds(tensor) else None

    def take_for_weight(self, tensor: Any) -> None:
        """A plain tensor that is trained by hand looks like data until it is written."""
        if (tag := self._given.pop(id(tensor), None)) is not None and isinstance(tag.source, Given):
            tag.source.variable = tensor

    def describe(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Call:
        if self._calls > _MOST_CALLS or self._bytes > _MOST_BYTES:
            self._let_go()
        self._calls += 1
        sources: list[Source] = []

        def replaced(tensor: Any, label: str | None = None) -> Any:
            source = self.source_of(tensor, label)
            if source is not tensor:
                sources.append(source)
            return source

        named = {key: nests.mapped(one, functools.partial(replaced, label=key)) for key, one in kwargs.items()}
        by_keyword, sources = sources, []
        arguments, site = (nests.mapped(list(args), replaced), named), call_sites.current_site()
        modes = torch.is_grad_enabled(), conditions.autocast()
        return Call(next(_numbers), function, arguments, sources + by_keyword, site, self.within, *modes)

    def source_of(self, tensor: Any, label: str | None = None) -> Any:
        tag, version = self._tags.get(id(tensor)), internals.version_of(tensor)
        if tag is not None and tag.requires_grad == tensor.requires_grad:
            if tag.version == version or tag.view_of is not None:
                return tag.source
            if tensor.requires_grad:  # It was written through another view, or inside a module.
                base = self._tags.get(id(private_apis.base_of(tensor)))
                return Written(tag.source, base.source) if base else tag.source
        if isinstance(tensor, torch.nn.Parameter) or self._state.holds(tensor):
            return tensor
        if not tensor.is_leaf and (torch.is_grad_enabled() or self._maker_of(tensor)):
            return self._stashed(tensor)
        tag = self._given.get(id(tensor))
        if tag is None or tag.version != version or tag.requires_grad != tensor.requires_grad:
            earlier = self._given_before.get(id(tensor))
            if earlier is not None and earlier.version == version and id(earlier.tensor()) == id(tensor):
                given = Given(_copy_in(earlier), tensor.requires_grad, label, is_new=False)
            else:
                given = Given(nests.copy_of(tensor), tensor.requires_grad, label)
                self._bytes += nests.size_in_bytes(tensor)
            tag = _tag(self._given, tensor, given)
        return tag.source

    def note_results(
        self, call: Call, tensors: Sequence[Any], is_data: bool = False, view_of: Any = None, is_gradient: bool = False
    ) -> None:
        for position, tensor in enumerate(tensors):
            tag = self._tags.get(id(tensor))
            is_same = tag is not None and (tag.version, tag.requires_grad) == _status_of(tensor)
            if not (
                (is_same and not is_gradient) or self._state.holds(tensor) or isinstance(tensor, torch.nn.Parameter)
            ):
                tag = _tag(self._tags, tensor, Made(call, position))
                tag.is_data, tag.view_of, tag.is_gradient = is_data, view_of, is_gradient

    def note_opaque(self, call: Call, first_node: int) -> None:
        if first_node < (end := internals.next_node_number()):
            self._opaque.append((first_node, end, call))

    def note_write(self, call: Call, tensor: Any, source: Source, *, is_data: bool) -> None:
        _tag(self._tags, tensor, Written(source, call)).is_data = is_data
        base = private_apis.base_of(tensor)
        if (tag := self._tags.get(id(base))) is not None:
            _tag(self._tags, base, Written(tag.source, call)).is_data = is_data and tag.is_data

    def _maker_of(self, tensor: Any) -> tuple[Call, int] | None:
        node = internals.node_number(tensor.grad_fn)
        return next(((call, node - first) for first, end, call in self._opaque if first <= node < end), None)

    def _stashed(self, tensor: Any) -> Source:
        if (maker := self._maker_of(tensor)) is None:
            return Given(None, requires_grad=True)  # Its graph was made where no tape could see it.
        maker[0].stashed.append(stashed := Stashed(*maker, tensor.output_nr, tensor.shape))
        return _tag(self._tags, tensor, stashed).source

    def _let_go(self) -> None:
        for tags in (self._tags, self._given):
            for key in [key for key, tag in list(tags.items()) if not tag.requires_grad and tag.view_of is None]:
                tags.pop(key, None)
        self._calls = self._bytes = 0


def _tag(tags: dict[int, Tag], tensor: Any, source: Source) -> Tag:
    reference = weakref.ref(tensor, functools.partial(tags.pop, id(tensor)))
    tag = tags[id(tensor)] = Tag(reference, source, *_status_of(tensor))
    return tag


def _status_of(tensor: Tensor) -> tuple[int, bool]:
    return internals.version_of(tensor), tensor.requires_grad


def _copy_in(tag: Tag) -> Any:
    assert isinstance(tag.source, Given)
    return tag.source.copy


def _with_own_source(tag: Tag) -> Tag:
    """The step's own is about to hand its copy over to the batch."""
    return Tag(weakref.ref(tag.tensor()), Given(_copy_in(tag)), tag.version, tag.requires_grad)
