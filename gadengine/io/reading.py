"""The ways in: files, or Python objects, to a Graph."""

from __future__ import annotations

import os
from typing import Any

from gadengine.graph import Graph
from gadengine.io.assemble import Inputs, annotate, assemble
from gadengine.io.files import FileInput, Upload, open_file
from gadengine.io.formats import read_dataset, read_table
from gadengine.io.objects import object_dataset, object_table
from gadengine.io.options import PROPOSE, ImportDraft, ReadOptions
from gadengine.io.table import Table

FILE_INPUTS = (str, os.PathLike, Upload)


def read_graph(
    graph: FileInput,
    nodes: FileInput | None = None,
    labels: FileInput | None = None,
    options: ReadOptions = PROPOSE,
) -> Graph:
    """Read a graph file, with an optional node table and label table.

    Raises InputError for a file that cannot be used, and its subclass AmbiguousInput for one that
    needs an option to be set.
    """
    return as_graph(graph, nodes, labels, options)


def as_graph(
    data: Any, nodes: Any = None, labels: Any = None, options: ReadOptions = PROPOSE
) -> Graph:
    """A Graph from a file, a frame of edges, a networkx graph, a PyG Data or a sparse matrix.

    ``nodes`` is a file or a frame. ``labels`` may also be a Series or dict from id to label, or a
    set of anomalous ids. A Graph is returned as it is, or with the given nodes and labels added.
    """
    digests: dict[str, str] = {}

    def table(given: Any, role: str) -> Table | None:
        if not isinstance(given, FILE_INPUTS):
            return None if given is None else object_table(given, role)
        file = open_file(given)
        digests[role] = file.digest
        return read_table(file, role, options, head_only=False)

    if isinstance(data, Graph):
        if nodes is None and labels is None:
            return data
        tables = table(nodes, "nodes"), table(labels, "labels")
        return annotate(data, *tables, digests, ImportDraft(options))
    if isinstance(data, FILE_INPUTS):
        file = open_file(data)
        dataset, digests["graph"] = read_dataset(file, options, head_only=False), file.digest
        del file  # its bytes would otherwise stay in memory to the end
    else:
        dataset = object_dataset(data)
    inputs = Inputs(dataset, table(nodes, "nodes"), table(labels, "labels"), digests)
    return assemble(inputs, ImportDraft(options))
