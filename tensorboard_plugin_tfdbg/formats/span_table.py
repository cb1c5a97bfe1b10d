"""Looks up many spans of a buffer in a dictionary, without a Python loop."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import numpy.typing as npt

from .gather import Offsets, equal_rows, gather_rows

ABSENT = -1
_LONGEST_KEY_BYTES = 512
_SLOTS_PER_KEY = 16  # So about 3% of the keys lose theirs to another.
_MIXER = 0x9E3779B1


class SpanTable:
    """A hash picks the only key that a span can be, and then their bytes are compared. It may miss, but never errs."""

    def __init__(self, numbers: Mapping[bytes, int]) -> None:
        self.size = len(numbers)
        keys = [key for key in numbers if len(key) <= _LONGEST_KEY_BYTES]
        self._width = (max(map(len, keys), default=0) // 8 + 1) * 8
        self._rows = np.array(keys, f"S{self._width}").view("<u8").reshape(len(keys), self._width // 8)
        self._lengths = np.array([len(key) for key in keys], np.int32)
        self._numbers = np.array([numbers[key] for key in keys], np.int32)
        # Row i keeps the first i bytes.
        self._masks = (np.tri(self._width + 1, self._width, -1, np.uint8) * np.uint8(0xFF)).view("<u8")
        self._weights = np.cumprod(np.full(self._width // 4, _MIXER), dtype=np.uint32)
        self._slot_bits = max(1, (len(keys) * _SLOTS_PER_KEY).bit_length())
        self._key_in_slot = np.zeros(1 << self._slot_bits, np.int32)
        self._key_in_slot[self._slots(self._rows)] = np.arange(len(keys))

    def find(self, data: bytes, begins: Offsets, ends: Offsets) -> npt.NDArray[np.int32]:
        """The number of each `data[begin:end]`, or ABSENT."""
        last_begin, lengths = len(data) - self._width, ends - begins
        if last_begin < 0 or not len(self._rows):
            return np.full(len(begins), ABSENT, np.int32)
        rows = gather_rows(data, np.minimum(begins, last_begin), self._width, "<u8")
        spare = self._masks.take(lengths, axis=0, mode="clip")
        rows &= spare
        keys = self._key_in_slot.take(self._slots(rows))
        is_found = equal_rows(rows, self._rows.take(keys, axis=0, out=spare, mode="clip"))
        is_found &= (self._lengths.take(keys) == lengths) & (begins <= last_begin)
        return np.where(is_found, self._numbers.take(keys), np.int32(ABSENT))

    def _slots(self, rows: npt.NDArray[np.uint64]) -> npt.NDArray[np.uint32]:
        hashes: npt.NDArray[np.uint32] = np.einsum("ij,j->i", rows.view(np.uint32), self._weights)
        return hashes >> np.uint32(32 - self._slot_bits)
