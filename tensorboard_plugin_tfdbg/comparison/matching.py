"""Which tensor of one run is which of the other.

A tensor's `Identity` holds its line and its layer's name, and an edit may change both. So ops are aligned in their
order, as a diff aligns lines: by their type, their line as the sources map it, and what they take. Then what feeds the
same place of two aligned ops is paired too, which covers variables, inputs, casts, and ops that were replaced.
"""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from ..dialects.kinds import Role
from ..store.index.sources import Frame
from .computations import Tensor
from .sources import SourceMap
from .tracks import Track

Pair = tuple[Tensor, Tensor]
_Key = Callable[[Track, Tensor], Hashable]

_PLUMBING = (Role.CONSTANT, Role.CAST, Role.IDENTITY, Role.PLACEHOLDER, Role.BRANCH, Role.LOOP)


def shown_frame(track: Track, tensor: Tensor) -> Frame | None:
    """For a gradient, that of its forward op."""
    return (track.navigator.recording.stacks[tensor.forward.stack] if tensor.forward else tensor.stack).user_frame


class Matching:
    def __init__(self, a: Track, b: Track, sources: SourceMap) -> None:
        self.a, self.b, self.sources = a, b, sources
        ops_a, ops_b = ([tensor for tensor in track.tensors if _is_op(tensor)] for track in (a, b))
        self._partners: dict[Tensor, Tensor] = {}  # Both ways.
        self._align(ops_a, ops_b, (self._by_inputs, self._by_line, self._by_type))
        self._align_moved(ops_a, ops_b)
        for tensor in ops_b:
            self._drop_if_miswired(tensor)
        self.lone = {tensor for tensor in (*ops_a, *ops_b) if tensor not in self._partners}
        self.share = 1 - len(self.lone) / max(1, len(ops_a) + len(ops_b))
        self.late = {**self._late_only_in(a, b), **self._late_only_in(b, a)}
        aligned = [(self._partners[tensor], tensor) for tensor in ops_b if tensor in self._partners]
        pairs = dict.fromkeys([*aligned, *(fed for pair in aligned for fed in self._feeding(*pair)), *self._ends()])
        self.pairs = sorted(pairs, key=lambda pair: (pair[1].number, pair[0].number))  # In the order of `b`.

    def partner(self, tensor: Tensor, *, of_a: bool) -> Tensor | None:
        own = 0 if of_a else 1
        found = (pair[1 - own] for one in (tensor, tensor.source) for pair in self.pairs if pair[own] is one)
        return next(found, None)

    def lone_ops(self, *, of_a: bool) -> Iterator[Tensor]:
        """Without gradients, reads and writes, which follow from the rest. Of casts, those that a line has more of."""
        own, other = ([one for one in track.tensors if one.phase != "backward"] for track in (self.a, self.b))
        own, other = (own, other) if of_a else (other, own)
        casts = Counter(self.sources.place(one.stack.user_frame) for one in other if one.kind.role is Role.CAST)
        for tensor in own:
            if tensor.kind.role is Role.CAST:
                casts[place := self.sources.place(tensor.stack.user_frame)] -= 1
                yield from [tensor] * (casts[place] < 0)
            elif tensor in self.lone and tensor.slot == 0 and tensor.kind.role not in (Role.READ, Role.WRITE):
                yield tensor
        yield from (tensor for tensor in (self.a if of_a else self.b).late if tensor in self.late)

    def _late_only_in(self, own: Track, other: Track) -> dict[Tensor, int]:
        """With the steps at which they began, if the other run got that far."""

        def site(tensor: Tensor) -> Hashable:
            return tensor.type, self.sources.place(tensor.stack.user_frame)

        known = set(map(site, (*other.tensors, *other.late)))
        end = max((last for _, last in other.rows), default=0)
        ops = (one for one in own.late if _is_op(one) and one.kind.role is not Role.READ and site(one) not in known)
        return {one: own.late[one] for one in ops if own.late[one] < end}

    def _by_type(self, track: Track, tensor: Tensor) -> Hashable:
        return tensor.type, tensor.slot, tensor.phase == "backward", tensor.forward and tensor.forward.type

    def _by_line(self, track: Track, tensor: Tensor) -> Hashable:
        return self._by_type(track, tensor), self.sources.place(shown_frame(track, tensor))

    def _by_inputs(self, track: Track, tensor: Tensor) -> Hashable:
        return self._by_line(track, tensor), tuple(parent.source.type for parent in tensor.parents)

    def _align(self, a: Sequence[Tensor], b: Sequence[Tensor], keys: Sequence[_Key]) -> None:
        """What the first key leaves between its matches is aligned by the next."""
        if not (a and b and keys):
            return
        numbers: dict[Hashable, int] = {}
        tokens_a = [numbers.setdefault(keys[0](self.a, tensor), len(numbers)) for tensor in a]
        tokens_b = [numbers.setdefault(keys[0](self.b, tensor), len(numbers)) for tensor in b]
        end_a = end_b = 0
        for begin_a, begin_b, size in _matching_blocks(tokens_a, tokens_b):
            self._align(a[end_a:begin_a], b[end_b:begin_b], keys[1:])
            end_a, end_b = begin_a + size, begin_b + size
            self._join(a[begin_a:end_a], b[begin_b:end_b])

    def _align_moved(self, a: list[Tensor], b: list[Tensor]) -> None:
        """Statements may have changed places."""
        groups: dict[Hashable, tuple[list[Tensor], list[Tensor]]] = defaultdict(lambda: ([], []))
        for side, (track, tensors) in enumerate(((self.a, a), (self.b, b))):
            for tensor in (tensor for tensor in tensors if tensor not in self._partners):
                code = track.navigator.recording.sources.code(shown_frame(track, tensor))
                groups[self._by_type(track, tensor), code][side].append(tensor)
        for of_a, of_b in groups.values():
            if len(of_a) == len(of_b):
                self._join(of_a, of_b)

    def _join(self, a: Sequence[Tensor], b: Sequence[Tensor]) -> None:
        self._partners.update([*zip(a, b, strict=True), *zip(b, a, strict=True)])

    def _drop_if_miswired(self, b: Tensor) -> None:
        """Two ops of one type may be aligned by chance. Then each takes a tensor that the other could, and does not."""
        if (a := self._partners.get(b)) is not None:
            rests = self._unshared_parents(a, b)
            if all(any(one.source in self._partners and one.source.parents for one in rest) for rest in rests):
                del self._partners[a], self._partners[b]

    def _unshared_parents(self, a: Tensor, b: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        sources = {parent.source for parent in (*a.parents, *b.parents)}
        rest_a, rest_b = ([p for p in one.parents if self._partners.get(p.source) not in sources] for one in (a, b))
        return rest_a, rest_b

    def _feeding(self, a: Tensor, b: Tensor) -> Iterator[Pair]:
        rest_a, rest_b = self._unshared_parents(a, b)
        if a.kind.role in (Role.ADD, Role.MULTIPLY):  # Their operands may have been swapped.
            rest_a, rest_b = (sorted(rest, key=lambda one: not _is_op(one.source)) for rest in (rest_a, rest_b))
        shared = [(x, y) for x in a.parents for y in b.parents if self._partners.get(x.source) is y.source]
        for x, y in [*shared, *(zip(rest_a, rest_b, strict=True) if len(rest_a) == len(rest_b) else ())]:
            yield x.source, y.source
            yield _measured(x), _measured(y)

    def _ends(self) -> Iterator[Pair]:
        """The last op may be the one that was replaced, and nothing takes its result."""
        ends: dict[Hashable, tuple[list[Tensor], list[Tensor]]] = defaultdict(lambda: ([], []))
        for side, track in enumerate((self.a, self.b)):
            for tensor in track.tensors:
                if not tensor.children and not tensor.uses_gradient and self.sources.is_edited(tensor.stack.user_frame):
                    ends[self.sources.place(tensor.stack.user_frame)][side].append(tensor)
        for a, b in ends.values():
            if len(a) == len(b) == 1 and {a[0].source, b[0].source} & self.lone:
                yield a[0], b[0]


def _is_op(tensor: Tensor) -> bool:
    """Whether it computes something of its own."""
    return tensor.kind.role not in _PLUMBING and not tensor.hands_on


def _measured(tensor: Tensor) -> Tensor:
    while tensor.dtype is None and tensor.hands_on:
        tensor = tensor.parents[0]
    return tensor


def _matching_blocks(a: list[int], b: list[int]) -> list[tuple[int, int, int]]:
    """As difflib gives them. It is quadratic in ops that repeat, so it gets only what lies between equal ends."""
    head = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    ends = zip(reversed(a[head:]), reversed(b[head:]), strict=False)
    tail = next((i for i, (x, y) in enumerate(ends) if x != y), min(len(a), len(b)) - head)
    matcher = difflib.SequenceMatcher(None, a[head : len(a) - tail], b[head : len(b) - tail], autojunk=False)
    middle = [(head + i, head + j, size) for i, j, size in matcher.get_matching_blocks()[:-1]]
    return [(0, 0, head), *middle, (len(a) - tail, len(b) - tail, tail)]
