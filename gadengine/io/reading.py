"""The ways in."""

from __future__ import annotations

from gadengine.graph import Graph
from gadengine.io.assemble import Inputs, assemble
from gadengine.io.files import FileInput, open_file
from gadengine.io.formats import read_dataset, read_table
from gadengine.io.options import PROPOSE, Ledger, ReadOptions


def read_graph(
    graph: FileInput,
    nodes: FileInput | None = None,
    labels: FileInput | None = None,
    options: ReadOptions = PROPOSE,
) -> Graph:
    """Read a graph file, with an optional node table and label table."""
    file = open_file(graph)
    dataset, digests, tables = read_dataset(file, options), {"graph": file.digest}, {}
    for role, given in (("nodes", nodes), ("labels", labels)):
        if given is not None:
            file = open_file(given)
            tables[role], digests[role] = read_table(file, role, options), file.digest
    inputs = Inputs(dataset, tables.get("nodes"), tables.get("labels"), digests)
    return assemble(inputs, Ledger(options))
