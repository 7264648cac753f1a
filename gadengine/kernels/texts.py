"""Numbering equal texts alike, a chunk at a time, by their hashes."""

import numpy as np

from gadengine.kernels.kernel import kernel, prefetch

_AHEAD = 16
_TAG, _NUMBER = np.uint64(0xFFFFFFFF00000000), np.uint64(0xFFFFFFFF)


@kernel
def hash_texts(offsets: np.ndarray, data: np.ndarray, seed: int, hashes: np.ndarray) -> None:
    """64 bits for each text ``data[offsets[i]:offsets[i + 1]]``."""
    for text in range(len(hashes)):
        z = np.uint64(seed + 1)
        for at in range(offsets[text], offsets[text + 1]):
            z = (z ^ np.uint64(data[at])) * np.uint64(0x9E3779B97F4A7C15)
            z ^= z >> np.uint64(32)
        hashes[text] = z


@kernel
def are_same(
    offsets: np.ndarray,
    data: np.ndarray,
    numbers: np.ndarray,
    starts: np.ndarray,
    known: np.ndarray,
) -> bool:
    """Whether each text is the ``known`` one of its number."""
    same = True
    for text in range(len(numbers)):
        prefetch(starts, numbers[min(text + 2 * _AHEAD, len(numbers) - 1)])
        prefetch(known, starts[numbers[min(text + _AHEAD, len(numbers) - 1)]])
        start, length = starts[numbers[text]], offsets[text + 1] - offsets[text]
        if starts[numbers[text] + 1] - start != length:
            return False
        for at in range(length):
            same &= data[offsets[text] + at] == known[start + at]
    return same


class Numbering:
    """Numbers keys in order of appearance. Very rarely, two keys get one number."""

    def __init__(self) -> None:
        self._slots, self._distinct, self._count = (
            np.zeros(1, np.uint64),
            [np.empty(0, np.uint64)],
            0,
        )

    def add(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their numbers, and where among them each new number first occurs."""
        if (needed := 3 * (self._count + len(keys)) // 2) >= len(self._slots):
            self._slots, self._count = np.zeros(2 << needed.bit_length(), np.uint64), 0
            self._enter(np.concatenate(self._distinct))
        numbers, first = self._enter(keys)
        self._distinct.append(keys[first])
        return numbers, first

    def _enter(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers, first = np.empty((2, len(keys)), np.int32)
        new = _number(keys, self._slots, self._count, first, numbers)
        self._count += new
        return numbers, first[:new]


@kernel
def _number(
    keys: np.ndarray, slots: np.ndarray, known: int, first: np.ndarray, numbers: np.ndarray
) -> int:
    """Open addressing. A slot holds the upper half of a key, and its number + 1."""
    new, mask = 0, np.uint64(len(slots) - 1)
    for place in range(len(keys)):
        prefetch(slots, keys[min(place + _AHEAD, len(keys) - 1)] & mask)
        slot, tag = keys[place] & mask, keys[place] & _TAG
        while slots[slot] and slots[slot] & _TAG != tag:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            first[new], new = place, new + 1
            slots[slot] = tag | np.uint64(known + new)
        numbers[place] = np.int64(slots[slot] & _NUMBER) - 1
    return new
