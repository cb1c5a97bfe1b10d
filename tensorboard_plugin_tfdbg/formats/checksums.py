"""The masked CRC32C checksums of TFRecord framing, for one record and for many at once."""

from __future__ import annotations

import functools
from collections.abc import Iterable

import google_crc32c
import numpy as np
import numpy.typing as npt

from .gather import Offsets, unaligned

_MASK_DELTA = 0xA282EAD8
_POLYNOMIAL = 0x82F63B78
_ONES = 0xFFFFFFFF


def masked_crc(data: bytes) -> int:
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + _MASK_DELTA) & _ONES


def masked_crcs(payloads: Iterable[bytes]) -> npt.NDArray[np.uint32]:
    crcs = np.fromiter(map(google_crc32c.value, payloads), np.uint32)
    return (crcs >> np.uint32(15) | crcs << np.uint32(17)) + np.uint32(_MASK_DELTA)


def _unmask(masked: npt.NDArray[np.uint32]) -> npt.NDArray[np.uint32]:
    rotated = masked - np.uint32(_MASK_DELTA)
    return (rotated >> np.uint32(17)) + (rotated << np.uint32(15))


def _word_that_resets() -> int:
    """The four bytes that take a CRC register from 0 to its initial state, found by running it backwards."""
    register = _ONES
    for _ in range(32):
        register = ((register ^ _POLYNOMIAL) << 1 | 1) & _ONES if register >> 31 else register << 1
    return register


_RESET = np.uint32(_word_that_resets() ^ _ONES)


def all_checksums_match(data: bytes, checksum_offsets: Offsets) -> bool:
    """Whether each stored checksum is right, where each covers the bytes since the previous one.

    A CRC is linear. So each checksum can be swapped for the word that returns the register to its
    initial state exactly if that checksum is right. One hardware CRC over the whole span then does
    the work of two calls from Python per record.
    """
    patched = np.frombuffer(data, np.uint8, checksum_offsets.max() + 4).copy()
    words = unaligned(patched.data, "<u4")
    words[checksum_offsets] = _unmask(words[checksum_offsets]) ^ _RESET
    return bool(google_crc32c.value(patched) == 0)


@functools.cache
def _length_tables() -> npt.NDArray[np.uint32]:
    """What each of a length's four low bytes adds to the CRC of a length of 0."""
    crcs = [
        [google_crc32c.value((byte << 8 * place).to_bytes(8, "little")) for byte in range(256)] for place in range(4)
    ]
    return np.array(crcs, np.uint32) ^ np.uint32(crcs[0][0])


def find_headers(data: bytes) -> Offsets:
    """Every offset that holds a length from 1 to 2^32 - 1 followed by its checksum."""
    if len(data) < 12:
        return np.empty(0, np.int64)
    words, octets = unaligned(data, "<u4"), np.frombuffer(data, np.uint8)
    found = np.flatnonzero((words[:-8] != 0) & (words[4:-4] == 0))
    crcs = np.full(len(found), google_crc32c.value(bytes(8)), np.uint32)
    for place, table in enumerate(_length_tables()):
        crcs ^= table[octets[found + place]]
    headers: Offsets = found[crcs == _unmask(words[found + 8])]
    return headers
