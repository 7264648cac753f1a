"""Work in parts: on this machine's cores, or on a cluster.

Parts are cut by the data alone and their results come in order, so neither changes a result.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import pairwise
from typing import Any

import numpy as np

from gadengine.machine.limits import cores

THREADS = cores()
ROWS_A_PART = 1 << 18
Remote = Callable[[Callable[..., Any], Iterable[tuple], tuple], Iterator[Any]]
"""Takes the work, each part's own arguments, and those that all parts share."""
cluster: ContextVar[Remote | None] = ContextVar("cluster", default=None)


def blocks(size: int, length: int = 0) -> list[slice]:
    """At least one, so that empty data still gives results of the right types."""
    length = length or ROWS_A_PART
    return [slice(start, min(start + length, size)) for start in range(0, size or 1, length)]


def slices(size: int, grain: int = 0, most: int = 32) -> list[slice]:
    """Few, where each has a cost that grows with the graph, such as its scratch space."""
    return blocks(size, max(grain or ROWS_A_PART, -(-size // most)))


def balanced(rows: np.ndarray) -> list[slice]:
    """Ranges of nodes with about a part's worth of rows each. A node is never cut in two."""
    through = np.cumsum(rows + 1)
    cuts = np.searchsorted(through, np.arange(ROWS_A_PART, through[-1], ROWS_A_PART))
    return [slice(*ends) for ends in pairwise(np.unique([0, *cuts, len(rows)]).tolist())]


def on_threads[T](work: Callable[[Any], T], parts: Collection[Any]) -> Iterator[T]:
    """Plain threads, not numba's own pool: its portable back end aborts when two runs overlap."""
    if len(parts) < 2:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        yield from in_turn((pool.submit(work, part) for part in parts), Future.result, THREADS + 1)


def spread[T](
    work: Callable[..., T], parts: Sequence[Any], take: Callable[[Any], tuple], *shared: Any
) -> Iterator[T]:
    """``work(*take(part), *shared)`` for each part, on the cluster if one is open."""
    if (remote := cluster.get()) is None:
        return on_threads(lambda part: work(*take(part), *shared), parts)
    return remote(work, on_threads(take, parts), shared)


def in_turn[T](started: Iterable[Any], finish: Callable[[Any], T], ahead: int) -> Iterator[T]:
    """The results of tasks that start as they are asked for, so that few are under way at once."""
    pending: deque[Any] = deque()
    for task in started:
        pending.append(task)
        if len(pending) > ahead:
            yield finish(pending.popleft())
    while pending:
        yield finish(pending.popleft())
