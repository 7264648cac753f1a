"""Size limits, checked against what a file claims before memory is spent on it."""

from gadengine import wording
from gadengine.errors import InputError

MAX_BYTES = 64 * 2**30
LIMITS = {
    "bytes": MAX_BYTES,
    "nodes": 100_000_000,
    **dict.fromkeys(["edges", "rows"], 500_000_000),
    "cells": 5_000_000_000,
    "cells on one sheet": 100_000_000,
    "attributes": 10_000_000,
}


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Real tables shrink up to some thirty times, and a bomb a thousand times."""
    if unpacked > (allowed := min(MAX_BYTES, max(256 * 2**20, 200 * packed))):
        raise InputError(
            f"{name} unpacks to more than {allowed // 2**20:,} MB, the limit "
            "for an archive of its size. If it is real data, give it uncompressed."
        )


def check_claim(name: str, count: int, what: str, where: str = "") -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{name} claims {count:,} {what}{where}, and the limit is {LIMITS[what]:,}. "
            "Check that the file is whole, or give a part of the graph."
        )


def check_graph_size(name: str, nodes: int, edges: int) -> None:
    check_claim(name, nodes, "nodes")
    check_claim(name, edges, "edges")
    if nodes > max(1_000_000, 100 * edges):
        raise InputError(
            f"{name} claims {nodes:,} nodes for only {wording.count(edges, 'edge')}. "
            "Check the size that it declares, or give the edges as a table."
        )
