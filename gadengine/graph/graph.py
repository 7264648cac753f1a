"""The one graph that every reader builds and every detector reads."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph.labels import UNKNOWN

Id = str | int
Ids = Id | Iterable[Id]


@dataclass(frozen=True)
class ImportReport:
    """What an import did with its input."""

    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Plain sentences on each choice made for the user."""
    digests: dict[str, str] = field(default_factory=dict)
    """SHA-256 of each input file, by role: graph, nodes, labels."""
    roles: dict[str, Any] = field(default_factory=dict)
    """The fields of ReadOptions that the import settled."""


@dataclass(frozen=True, eq=False)
class Graph:
    """An immutable graph. Every per-node field is aligned with ``ids``.

    ``edges`` keeps one row for each source row that joins two different nodes, repeats included:
    ``source`` and ``target`` are positions in ``ids``. It may also hold ``amount``, ``rating``
    (below zero is distrust), ``time`` (dates, or plain numbers for steps) and ``row`` (where the
    row stands in its file). Missing values are NaN or NaT.

    Example:
        >>> graph = gadengine.sample_graph()
        >>> len(graph), list(graph.edges)
        (2500, ['source', 'target', 'amount', 'time', 'row'])
    """

    ids: pd.Index
    edges: pd.DataFrame
    directed: bool = False
    edge_details: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The source rows' other columns, aligned with ``edges``. Shown, never scored."""
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Node columns as they came: numbers, booleans, categories or dates, gaps included."""
    sparse_attributes: sp.csr_array | None = None
    """Wide, mostly empty attributes such as word counts."""
    names: pd.Index | None = None
    labels: np.ndarray | None = None
    """ANOMALOUS, NORMAL or UNKNOWN."""
    split: np.ndarray | None = None
    """TRAIN, VALIDATION, TEST or UNASSIGNED, where the import fixed the split."""
    anomaly_types: pd.Categorical | None = None
    """Ground truth for evaluation alone; missing where a node has no type."""
    planted_rings: np.ndarray | None = None
    """Ground truth for evaluation alone; 0 is no ring."""
    title: str = "graph"
    import_report: ImportReport = field(default_factory=ImportReport)
    split_seed: int = 0
    """Seeds the draw of test nodes where there is no ``split``."""

    def __post_init__(self) -> None:
        if self.edges.empty:
            raise InputError(f"{self.title} has no edge between two different nodes.")
        source, target = self.endpoints
        if min(source.min(), target.min()) < 0 or max(source.max(), target.max()) >= len(self):
            raise InputError(f"An edge of {self.title} points outside its {len(self)} nodes.")
        if (source == target).any():
            raise InputError(f"Set the self-loops of {self.title} aside before building a Graph.")
        per_node = {
            "attributes": self.attributes if len(self.attributes.columns) else None,
            "sparse_attributes": self.sparse_attributes,
            "names": self.names,
            "labels": self.labels,
            "split": self.split,
            "anomaly_types": self.anomaly_types,
            "planted_rings": self.planted_rings,
        }
        for name, values in per_node.items():
            if values is not None and values.shape[0] != len(self):
                raise InputError(f"{name} has {values.shape[0]} rows for {len(self)} nodes.")

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Graph({self.title!r}, {len(self):,} nodes, {self.edge_count:,} edges)"

    @cached_property
    def endpoints(self) -> tuple[np.ndarray, np.ndarray]:
        return self.edges["source"].to_numpy(np.int32), self.edges["target"].to_numpy(np.int32)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """Undirected and boolean, without repeats, with each row's neighbours sorted."""
        return symmetric_adjacency(*self.endpoints, len(self))

    @cached_property
    def degree(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)

    @property
    def edge_count(self) -> int:
        """Undirected edges without repeats or self-loops."""
        return self.adjacency.nnz // 2

    @property
    def has_attributes(self) -> bool:
        return len(self.attributes.columns) > 0 or self.sparse_attributes is not None

    @property
    def dated(self) -> bool:
        """Whether times are dates, not steps."""
        return "time" in self.edges and pd.api.types.is_datetime64_any_dtype(self.edges["time"])

    @cached_property
    def memo(self) -> dict[str, Any]:
        """Work that detectors share, such as the features."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same ids and links in any order. Stored verdicts depend on it."""
        codes = np.array([zlib.crc32(node.encode()) for node in self.ids.tolist()], np.uint64)
        links = (self.adjacency @ codes) @ codes
        return f"{len(self)}-{self.edge_count}-{int(codes.sum()):x}-{int(links):x}"

    def positions(self, ids: Ids) -> np.ndarray:
        """Where nodes stand in ``ids``, and so in every array with a value for each node.

        Args:
            ids: One id or several. A number stands for its digits, never for a position.

        Example:
            >>> graph = gadengine.sample_graph()
            >>> graph.ids[graph.positions(["navy-yak-7", "fir-salon-11"])].tolist()
            ['navy-yak-7', 'fir-salon-11']
        """
        wanted = [str(node) for node in ids] if pd.api.types.is_list_like(ids) else [str(ids)]  # type: ignore[union-attr]
        found = np.flatnonzero(self.ids.isin(wanted)) if wanted else np.empty(0, int)
        places = self.ids[found].get_indexer(wanted)
        if (places < 0).any():
            raise InputError(f"{self.title} has no node {wanted[int(places.argmin())]!r}.")
        return found[places]

    def without_truth(self) -> Graph:
        """The same graph, sharing its arrays, with no labels, split or planted groups.

        Example:
            >>> gadengine.sample_graph().without_truth().labels is None
            True
        """
        blind = replace(self, labels=None, split=None, anomaly_types=None, planted_rings=None)
        return with_adjacency(blind, self.adjacency)

    def edge_values(self, column: str) -> np.ndarray | None:
        """An optional edge column as floats, dates in seconds; None where it is absent or empty.

        Args:
            column: ``amount``, ``rating`` or ``time``.

        Example:
            >>> gadengine.sample_graph().edge_values("amount")[:2].tolist()
            [37.83, 7.43]
        """
        if column not in self.edges or self.edges[column].isna().all():
            return None
        return as_numbers(self.edges[column])


def with_adjacency(graph: Graph, adjacency: sp.csr_array) -> Graph:
    """The graph, spared from building an adjacency that its maker has already."""
    vars(graph)["adjacency"] = adjacency
    return graph


def view_of(graph: Graph, labels: np.ndarray | None, split: np.ndarray | None) -> Graph:
    """The graph under other labels, with tables whose changes stay with the view.

    It shares the memo, where no label has a part.
    """
    tables = {name: getattr(graph, name).copy(deep=False) for name in ("edges", "attributes")}
    view = replace(graph, labels=labels, split=split, **tables)
    vars(view)["memo"] = graph.memo
    return with_adjacency(view, graph.adjacency)


def labels_of(graph: Graph, verdicts: np.ndarray | None = None) -> np.ndarray:
    """A label for every node. A verdict outranks the graph's own."""
    labels = np.full(len(graph), UNKNOWN, np.int8) if graph.labels is None else graph.labels
    return labels if verdicts is None else np.where(verdicts == UNKNOWN, labels, verdicts)


def neighbours_at(graph: Graph, position: int) -> np.ndarray:
    start, stop = graph.adjacency.indptr[position : position + 2]
    return graph.adjacency.indices[start:stop]


def as_numbers(column: pd.Series) -> np.ndarray:
    """Numbers, booleans or dates (in epoch seconds) as floats, with NaN for gaps."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds()
    return column.to_numpy(np.float64, na_value=np.nan)


def symmetric_adjacency(source: np.ndarray, target: np.ndarray, size: int) -> sp.csr_array:
    one_way = sp.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    return (one_way + one_way.T).tocsr()
