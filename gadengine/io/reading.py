"""The ways in: files, or Python objects, to a Graph."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.io.assemble import Inputs, annotate, assemble
from gadengine.io.files import FileInput, Upload, open_file
from gadengine.io.formats import read_dataset, read_table
from gadengine.io.objects import object_dataset, object_table
from gadengine.io.options import PROPOSE, ImportDraft
from gadengine.io.table import Table
from gadengine.options import ReadOptions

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

    Args:
        graph: An edge list or a graph file, as a path or an Upload.
        nodes: A table of node attributes.
        labels: A table of labels, or a list of known-bad ids.
        options: What is not to be proposed from the data.

    Example:
        >>> import pathlib
        >>> _ = pathlib.Path("edges.csv").write_text("from,to\\nann,bo\\nbo,cy\\n")
        >>> gadengine.read_graph("edges.csv")
        Graph('edges.csv', 3 nodes, 2 edges)
    """
    return as_graph(graph, nodes, labels, options)


def as_graph(
    data: Any, nodes: Any = None, labels: Any = None, options: ReadOptions = PROPOSE
) -> Graph:
    """A Graph from a file, a frame of edges, a networkx graph, a PyG Data or a sparse matrix.

    Args:
        data: The edges. A Graph is returned as it is, or with the given nodes and labels added.
        nodes: A file or a frame.
        labels: A file, a frame, a Series or dict from id to label, or a set of anomalous ids.
        options: What is not to be proposed from the data.

    Example:
        >>> import networkx as nx
        >>> gadengine.as_graph(nx.path_graph("abc"), labels={"a": 1, "b": 0}).labels.tolist()
        [1, 0, -1]
    """
    digests: dict[str, str] = {}

    def table(given: Any, role: str) -> Table | None:
        if not isinstance(given, FILE_INPUTS):
            return None if given is None else object_table(given, role)
        file = open_file(given)
        digests[role] = file.digest
        return read_table(file, role, options, head_only=False)

    if isinstance(data, Graph):
        if options.split_seed not in (None, data.split_seed):
            if data.labels is not None:  # they have had their say in the choice of columns
                raise InputError(f"{data.title} has its split. Give split_seed with its files.")
            data = replace(data, split_seed=options.split_seed)
        if nodes is None and labels is None:
            return data
        options = replace(options, split_seed=data.split_seed)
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
