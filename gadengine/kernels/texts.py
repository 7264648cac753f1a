"""Numbering equal texts alike, in two short loops whose cache misses the processor can overlap."""

import numpy as np

from gadengine.kernels.kernel import kernel


@kernel
def hash_texts(offsets: np.ndarray, data: np.ndarray, seed: int, hashes: np.ndarray) -> None:
    """64 bits for each text ``data[offsets[i]:offsets[i + 1]]``."""
    for text in range(len(hashes)):
        z = np.uint64(seed + 1)
        for byte in data[offsets[text] : offsets[text + 1]]:
            z = (z ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
            z ^= z >> np.uint64(32)
        hashes[text] = z


def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number equal keys alike, in order of appearance; and where each number first occurs."""
    numbers, first = np.empty((2, len(keys)), np.int32)
    distinct, size = np.empty_like(keys), 2**16
    while (count := _number(keys, np.zeros(size, np.int32), distinct, first, numbers)) < 0:
        size *= 8
    return numbers, first[:count]


@kernel
def _number(
    keys: np.ndarray,
    slots: np.ndarray,
    distinct: np.ndarray,
    first: np.ndarray,
    numbers: np.ndarray,
) -> int:
    """Open addressing, with number + 1 in each slot. -1 if the slots get half full."""
    count, mask = 0, len(slots) - 1
    for place, key in enumerate(keys):
        slot = np.int64(key >> np.uint64(1)) & mask
        while slots[slot] and distinct[slots[slot] - 1] != key:
            slot = (slot + 1) & mask
        if not slots[slot]:
            if 2 * count > mask:
                return -1
            distinct[count], first[count] = key, place
            count += 1
            slots[slot] = count
        numbers[place] = slots[slot] - 1
    return count
