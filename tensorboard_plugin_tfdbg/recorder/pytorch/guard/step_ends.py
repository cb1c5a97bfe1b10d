"""Tells when a taped step is over."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any

from . import interception
from .state import weights_of


class StepEnds:
    """With its update, unless another optimizer's weights took part and have yet to have theirs. A generator's graph
    outlives the update of its discriminator, so both go on one tape."""

    def __init__(self) -> None:
        self._idle: weakref.WeakSet[Any] = weakref.WeakSet()  # They were waited for in vain.
        self.begin()

    def begin(self) -> None:
        self.has_gradient = self.has_zeroed = self.is_scaling = self.is_over_by_hand = False
        self._cycles, self._has_new_gradient, self._has_news, self._has_repeated = 0, False, False, False
        self._updated: set[Any] = set()
        self._modules: dict[int, Any] = {}

    @property
    def count(self) -> int:
        """Of the updates that had gradients of their own."""
        return max(1, self._cycles)

    @property
    def has_updated(self) -> bool:
        return bool(self._updated) or self.is_over_by_hand

    def note_forward(self, module: Any) -> None:
        if len(interception.optimizers) > 1:
            self._modules[id(module)] = module

    def note_gradient(self) -> None:
        self.has_gradient = self._has_new_gradient = True

    def note_zeroing(self) -> bool:
        """True if the program thereby drops the step's gradients, as it may for a bad batch."""
        self.has_zeroed = True
        return self.has_gradient and not self.has_updated and len(interception.optimizers) == 1

    def note_write(self, variables: Iterable[Any]) -> None:
        """In a program with no optimizer, that is an update by hand. The next forward pass ends its step."""
        self.is_over_by_hand |= not interception.optimizers and any(one.requires_grad for one in variables)

    def note_update(self, optimizer: Any) -> None:
        self._has_repeated |= optimizer in self._updated and self._has_new_gradient
        self._cycles, self._has_new_gradient = self._cycles + self._has_new_gradient, False
        self._has_news, self.is_over_by_hand = True, False
        self._updated.add(optimizer)
        self._idle.discard(optimizer)

    def take_news(self) -> bool:
        """Whether there was an update since it was last asked."""
        has_news, self._has_news = self._has_news, False
        return has_news

    def is_over(self) -> bool:
        others = [one for one in interception.optimizers if one not in self._updated and one not in self._idle]
        if others:
            used = {id(one) for module in self._modules.values() for one in module.parameters() if one.requires_grad}
            used -= {id(one) for optimizer in self._updated for one in weights_of(optimizer)}
            others = [one for one in others if not used.isdisjoint(map(id, weights_of(one)))]
        if self._has_repeated:
            self._idle.update(others)
        return self._has_repeated or not others
