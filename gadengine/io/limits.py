"""Size limits, checked against what a file claims before memory is spent on it."""

from gadengine import wording
from gadengine.errors import InputError

MAX_BYTES = 16 * 2**30
MAX_NODES = 100_000_000
MAX_EDGES = 500_000_000
MAX_CELLS = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
MAX_COLUMNS = 10_000_000


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Real tables shrink up to some thirty times, and a bomb a thousand times."""
    if unpacked > (allowed := min(MAX_BYTES, max(256 * 2**20, 200 * packed))):
        raise InputError(
            f"{name} unpacks to more than {allowed // 2**20:,} MB, the limit "
            "for an archive of its size. If it is real data, give it uncompressed."
        )


def check_claim(name: str, count: int, what: str, limit: int) -> None:
    if count > limit:
        raise InputError(
            f"{name} claims {count:,} {what}, and the limit is {limit:,}. "
            "Check that the file is whole, or give a part of the graph."
        )


def check_graph_size(name: str, nodes: int, edges: int) -> None:
    check_claim(name, nodes, "nodes", MAX_NODES)
    check_claim(name, edges, "edges", MAX_EDGES)
    if nodes > max(1_000_000, 100 * edges):
        raise InputError(
            f"{name} claims {nodes:,} nodes for only {wording.count(edges, 'edge')}. "
            "Check the size that it declares, or give the edges as a table."
        )
