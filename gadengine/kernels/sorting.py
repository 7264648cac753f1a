"""Many short lists, sorted in one pass."""

import numpy as np

from gadengine.kernels.kernel import kernel

_RUN = 16  # sorted by insertion, before runs are merged


def by_owner(owner: np.ndarray, key: np.ndarray, owners: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The order by owner and then key, and where each owner starts. It is stable; NaN is first."""
    indptr = np.r_[0, np.cumsum(np.bincount(owner, minlength=owners))]
    order, keys = np.empty(len(owner), np.int32), np.empty(len(owner))
    _deal(np.array(owner, np.int32), np.fmax(key, -np.inf, dtype=float), indptr.copy(), order, keys)
    _sort(indptr, order, keys, np.empty_like(order), np.empty_like(keys))
    return order, indptr


@kernel
def _deal(
    owner: np.ndarray, key: np.ndarray, free: np.ndarray, order: np.ndarray, keys: np.ndarray
) -> None:
    for position in range(len(owner)):
        slot = free[owner[position]]
        order[slot], keys[slot], free[owner[position]] = position, key[position], slot + 1


@kernel
def _sort(
    indptr: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    spare: np.ndarray,
    spare_keys: np.ndarray,
) -> None:
    """A merge sort of each list."""
    for owner in range(len(indptr) - 1):
        begin, end = indptr[owner], indptr[owner + 1]
        for at in range(begin + 1, end):
            item, key, slot, first = order[at], keys[at], at, at - (at - begin) % _RUN
            while slot > first and keys[slot - 1] > key:
                order[slot], keys[slot] = order[slot - 1], keys[slot - 1]
                slot -= 1
            order[slot], keys[slot] = item, key
        width = _RUN
        while width < end - begin:
            for start in range(begin, end - width, 2 * width):
                for at in range(width):
                    spare[at], spare_keys[at] = order[start + at], keys[start + at]
                left, right, stop = 0, start + width, min(start + 2 * width, end)
                while left < width:
                    slot = left + right - width
                    if right < stop and keys[right] < spare_keys[left]:
                        order[slot], keys[slot] = order[right], keys[right]
                        right += 1
                    else:
                        order[slot], keys[slot] = spare[left], spare_keys[left]
                        left += 1
            width *= 2
