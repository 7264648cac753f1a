"""The ways in: files, or Python objects, to a Graph."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from gadengine.errors import InputError
from gadengine.graph import Graph, ImportReport, changed
from gadengine.io.assemble import annotate, assemble
from gadengine.io.draft import PROPOSE, ImportDraft
from gadengine.io.files import FileInput, Upload
from gadengine.io.formats import read_files
from gadengine.io.objects import object_dataset, object_table
from gadengine.io.rows import read_rows
from gadengine.machine.scratch import tidy
from gadengine.options import ReadOptions

FILE_INPUTS = (str, os.PathLike, Upload)


def read_graph(
    graph: FileInput | Sequence[FileInput],
    nodes: FileInput | None = None,
    labels: FileInput | None = None,
    options: ReadOptions = PROPOSE,
) -> Graph:
    """Read a graph file, with an optional node table and label table.

    Raises InputError for a file that cannot be used, and its subclass AmbiguousInput for one that
    needs an option to be set.

    Args:
        graph: An edge list or a graph file, as a path or an Upload. Several tables, or a
            folder of them, are read as one.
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
    if isinstance(data, Graph) and options.split_seed not in (None, data.split_seed):
        if data.labels is not None:  # they have had their say in the choice of columns
            raise InputError(f"{data.title} has its split. Give split_seed with its files.")
        data = replace(data, split_seed=options.split_seed)
    if isinstance(data, Graph) and nodes is None and labels is None:
        return _linked(data)
    draft, digests = ImportDraft(options), dict[str, list[str]]()

    def read(given: Any, role: str) -> Any:
        entries = given if isinstance(given, list | tuple) else [given]
        if all(isinstance(entry, FILE_INPUTS) for entry in entries):
            return read_files(given, role, options, digests)
        if role == "graph":
            return object_dataset(given, options)
        return None if given is None else object_table(given, role)

    with ThreadPoolExecutor(1) as pool:  # encoding the ids keeps only one core busy
        dataset = None if isinstance(data, Graph) else read(data, "graph")
        tables = pool.map(read, (nodes, labels), ("nodes", "labels"))
        rows = dataset and read_rows(dataset, draft)
        nodes, labels = tables
    if dataset and rows:
        graph = assemble(dataset, rows, nodes, labels, draft)
    else:
        graph = annotate(data, nodes, labels, draft)
    old, sums = graph.import_report, {role: " ".join(found) for role, found in digests.items()}
    counts, notes = old.counts | draft.counts, old.notes + draft.notes
    report = ImportReport(counts, notes, old.digests | sums, old.roles | draft.roles)
    del dataset, rows, nodes, labels
    tidy()
    return _linked(changed(graph, import_report=report))


def _linked(graph: Graph) -> Graph:
    if not graph.edge_count:
        raise InputError(
            f"{graph.title} has no edge between two different nodes, and no shared identifier. "
            "Check the file, or choose other columns with --source and --target, or --link-by."
        )
    return graph
