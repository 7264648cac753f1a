"""Local search for groups whose links are improbable.

Each link carries a surprise, -log p under the null model. A group of density rho has the
log-likelihood ratio  sum over links (surprise + log rho) + missing links x log(1 - rho),  and
pays about log(n / size) for each member chosen. A ring has one side, linked within itself; a block
has two, linked across.
"""

from collections.abc import Iterator
from itertools import chain
from math import lgamma
from typing import Any, NamedTuple

import numpy as np

from gadengine.kernels.kernel import kernel, subroutine
from gadengine.kernels.seeds import Links, Seeds
from gadengine.machine.parts import blocks, on_threads

LOOSEST, TIGHTEST = 0.5, 0.9
LARGEST_GROUP = 600
SMALLEST_RING, SMALLEST_SIDE = 4, 3
_OUTSIDE = -1
# As plain numbers, each would have the kernel that takes it compiled anew.
_FIRST_SIDE, _ADD, _DROP = np.int64(0), np.int64(1), np.int64(-1)
_SEED_SIZE = 48  # shared neighbours to start from, the most surprising first
_SEEDS_A_CALL = 2_000
_WORK, _WORK_A_LINK = 50_000_000, 5  # candidates weighed
_HUB = 2_000  # a node with more neighbours is slow to try, so it may join a group but starts none


class Found(NamedTuple):
    nodes: np.ndarray
    """Side by side, each in ascending order."""
    first_side: int
    """Its size: all of a ring."""
    links: int
    evidence: float


class _Search(NamedTuple):
    """Scratch space. Row s of ``ties`` and ``surprise`` sums a node's links to side s."""

    side: np.ndarray
    ties: np.ndarray
    surprise: np.ndarray
    stage: np.ndarray
    """For each node: 0, or 1 once it is in ``reached``, or 2 once it is in ``candidates`` too."""
    reached: np.ndarray
    candidates: np.ndarray
    """The members, and those with two links to one side: no others could gain by a move."""
    sizes: np.ndarray
    """Members on side 0, members on side 1, nodes reached, work done, and candidates."""
    may_start: np.ndarray
    across: float
    """What a link between the sides of a block loses of its surprise."""


class _Batch(NamedTuple):
    """Room for the groups of some seeds, one after the other."""

    nodes: np.ndarray
    sides: np.ndarray
    starts: np.ndarray
    links: np.ndarray
    evidence: np.ndarray


def starters(links: Links) -> np.ndarray:
    degree = np.diff(links.indptr)
    return degree <= max(_HUB, 4 * degree.mean())


def find_groups(links: Links, seed_lists: list[Seeds], across: float) -> Iterator[Found]:
    """Grow rings, then blocks, from each list of seeds until it or its budget of work runs out."""
    size = len(links.indptr) - 1

    def grown(two_sided: int) -> list[Found]:
        search = _Search(
            side=np.full(size, _OUTSIDE, np.int8),
            ties=np.zeros((2, size), np.int32),
            surprise=np.zeros((2, size), np.float32),
            stage=np.zeros(size, np.int8),
            reached=np.empty(size, np.int32),
            candidates=np.empty(size, np.int32),
            sizes=np.zeros(5, np.int64),
            may_start=starters(links),
            across=across,
        )
        grouped, found = np.zeros(size, bool), []
        for seeds in (own.blocks if two_sided else own.rings for own in seed_lists):
            budget = search.sizes[3] + _WORK + _WORK_A_LINK * len(links.indices)
            for own in blocks(len(seeds), _SEEDS_A_CALL):
                found += _grow(links, search, seeds[own], two_sided, grouped, budget)
        return found

    return chain.from_iterable(on_threads(grown, (0, 1)))


def _grow(links: Links, search: _Search, seeds: np.ndarray, *terms: Any) -> list[Found]:
    nodes, sides = (np.empty(len(seeds) * LARGEST_GROUP, kind) for kind in (np.int32, np.int8))
    starts, counts = np.zeros((2, len(seeds) + 1), int)
    batch = _Batch(nodes, sides, starts, counts, np.empty(len(seeds)))
    count = _grow_all(links, search, seeds, *terms, batch)
    starts = batch.starts[: count + 1]
    nodes, sides = batch.nodes[: starts[-1]], batch.sides[: starts[-1]]
    group = np.arange(count).repeat(np.diff(starts))
    members = np.split(nodes[np.lexsort((nodes, sides, group))], starts[1:])
    first_sides = np.bincount(group[sides == 0], minlength=count)
    facts = (own[:count].tolist() for own in (first_sides, batch.links, batch.evidence))
    return list(map(Found, members, *facts))


@kernel
def _grow_all(
    links: Links,
    search: _Search,
    seeds: np.ndarray,
    two_sided: int,
    grouped: np.ndarray,
    budget: int,
    batch: _Batch,
) -> int:
    found = 0
    for seed in range(len(seeds)):
        anchor, partner = seeds[seed, 0], seeds[seed, 1]
        if (grouped[anchor] and grouped[partner]) or search.sizes[3] > budget:
            continue
        if not (search.may_start[anchor] and search.may_start[partner]):
            continue
        _start(links, search, anchor, partner, two_sided, batch.nodes[batch.starts[found] :])
        _climb(links, search, two_sided, LOOSEST)
        count, pairs, _ = _tally(search, two_sided)
        _climb(links, search, two_sided, min(max(count / max(pairs, 1), LOOSEST), TIGHTEST))

        smallest, end = min(search.sizes[0], search.sizes[two_sided]), batch.starts[found]
        is_group, evidence = smallest >= (SMALLEST_SIDE if two_sided else SMALLEST_RING), 0.0
        if is_group:
            count, pairs, surprise = _tally(search, two_sided)
            evidence = _evidence(count, pairs, surprise, search.sizes, len(search.side))
        for node in search.candidates[: search.sizes[4]]:
            if is_group and search.side[node] != _OUTSIDE:
                batch.nodes[end], batch.sides[end], grouped[node] = node, search.side[node], True
                end += 1
            search.side[node] = _OUTSIDE
        for node in search.reached[: search.sizes[2]]:
            search.stage[node] = 0
            for side in range(1 + two_sided):
                search.ties[side, node] = search.surprise[side, node] = 0
        search.sizes[0] = search.sizes[1] = search.sizes[2] = search.sizes[4] = 0
        if evidence > 0:
            batch.starts[found + 1] = end
            batch.links[found], batch.evidence[found] = count, evidence
            found += 1
    return found


@subroutine
def _start(
    links: Links, search: _Search, anchor: int, partner: int, two_sided: int, best: np.ndarray
) -> None:
    """With a pair and the neighbours that they share, the most surprising first."""
    _move(links, search, anchor, _FIRST_SIDE, _ADD)
    _move(links, search, partner, _FIRST_SIDE, _ADD)
    surprise, count = search.surprise[0], 0
    for place in range(search.sizes[4]):
        node, slot = search.candidates[place], count
        if search.ties[0, node] == 2 and search.may_start[node]:
            while slot and surprise[best[slot - 1]] < surprise[node]:
                best[slot], slot = best[slot - 1], slot - 1
            best[slot], count = node, min(count + 1, _SEED_SIZE)
    for place in range(count):
        _move(links, search, best[place], two_sided, _ADD)


@subroutine
def _climb(links: Links, search: _Search, two_sided: int, density: float) -> None:
    """Add the best candidate or drop the worst member, whichever gains more, while either does."""
    present, absent = np.log(density), np.log(1 - density)
    for _ in range(3 * LARGEST_GROUP):
        sizes = search.sizes[0], search.sizes[1]
        price = np.log(len(search.side) / (1 + sizes[0] + sizes[1]))
        worst_gain, worst, best_gain, best, best_side = 0.0, -1, 1e-3, -1, 0
        for node in search.candidates[: search.sizes[4]]:
            for side in range(1 + two_sided):
                facing = two_sided - side
                count, member = search.ties[facing, node], search.side[node] == side
                if member or (count > 1 and search.side[node] == _OUTSIDE):
                    missing = sizes[facing] - count - (member and not two_sided)
                    surprise = search.surprise[facing, node] - two_sided * search.across * count
                    gain = surprise + count * present + missing * absent - price
                    if member and gain < worst_gain:
                        worst_gain, worst = gain, node
                    elif not member and gain > best_gain:
                        best_gain, best, best_side = gain, node, side
        search.sizes[3] += search.sizes[2]
        if best >= 0 and sizes[0] + sizes[1] < LARGEST_GROUP and best_gain > -worst_gain:
            _move(links, search, np.int32(best), best_side, _ADD)
        elif worst >= 0:
            _move(links, search, np.int32(worst), np.int64(search.side[worst]), _DROP)
        else:
            return


@subroutine
def _move(links: Links, search: _Search, node: int, side: int, step: int) -> None:
    """Add a node to a side (step 1) or take it off (step -1)."""
    count, surprise = search.ties[side], search.surprise[side]
    for slot in range(links.indptr[node], links.indptr[node + 1]):
        other = links.indices[slot]
        count[other] += step
        surprise[other] += step * links.surprise[slot]
        _reach(search, other, count[other] > 1)
    _reach(search, node, step > 0)
    search.side[node] = side if step > 0 else _OUTSIDE
    search.sizes[side] += step


@subroutine
def _reach(search: _Search, node: int, as_candidate: bool) -> None:
    if search.stage[node] == 0:
        search.stage[node], search.reached[search.sizes[2]] = 1, node
        search.sizes[2] += 1
    if as_candidate and search.stage[node] == 1:
        search.stage[node], search.candidates[search.sizes[4]] = 2, node
        search.sizes[4] += 1


@subroutine
def _tally(search: _Search, two_sided: int) -> tuple[int, int, float]:
    """The group's links, the pairs that could be linked, and the links' surprise."""
    count, surprise = 0, 0.0
    for node in search.candidates[: search.sizes[4]]:
        if search.side[node] == 0:
            count += search.ties[two_sided, node]
            surprise += search.surprise[two_sided, node]
    if two_sided:
        return count, search.sizes[0] * search.sizes[1], surprise - search.across * count
    return count // 2, search.sizes[0] * (search.sizes[0] - 1) // 2, surprise / 2


@subroutine
def _evidence(count: int, pairs: int, surprise: float, sizes: np.ndarray, nodes: int) -> float:
    """The log-likelihood ratio, less the log of the number of such groups to pick from."""
    density = max(count / pairs, LOOSEST)
    fit = count * np.log(density) + (pairs - count) * np.log(max(1 - density, 1e-9))
    choices = lgamma(nodes + 1) - lgamma(nodes - sizes[0] - sizes[1] + 1)
    return surprise + fit - choices + lgamma(sizes[0] + 1) + lgamma(sizes[1] + 1)
