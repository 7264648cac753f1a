"""The one graph that every reader builds and every detector reads."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph.labels import UNKNOWN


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
    """TRAIN, VALIDATION, TEST or UNASSIGNED, where the user chose the split."""
    anomaly_types: pd.Categorical | None = None
    """Ground truth for evaluation alone; missing where a node has no type."""
    planted_rings: np.ndarray | None = None
    """Ground truth for evaluation alone; 0 is no ring."""
    title: str = "graph"
    import_report: ImportReport = field(default_factory=ImportReport)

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
    def fingerprint(self) -> str:
        """The same for the same ids and links in any order. Stored verdicts depend on it."""
        codes = np.array([zlib.crc32(node.encode()) for node in self.ids.tolist()], np.uint64)
        links = (self.adjacency @ codes) @ codes
        return f"{len(self)}-{self.edge_count}-{int(codes.sum()):x}-{int(links):x}"

    def positions(self, ids: Sequence[str]) -> np.ndarray:
        """Where the nodes with these ids stand."""
        found = np.flatnonzero(self.ids.isin(ids)) if len(ids) else np.empty(0, int)
        places = self.ids[found].get_indexer(ids)
        if (places < 0).any():
            raise InputError(f"{self.title} has no node {ids[int(places.argmin())]!r}.")
        return found[places]

    def labels_with(self, verdicts: np.ndarray | None) -> np.ndarray:
        """A label for every node. A verdict outranks the graph's own."""
        labels = np.full(len(self), UNKNOWN, np.int8) if self.labels is None else self.labels
        return labels if verdicts is None else np.where(verdicts == UNKNOWN, labels, verdicts)

    def without_truth(self) -> Graph:
        """The same graph, sharing its arrays, with nothing that a detector must not see."""
        blind = replace(self, labels=None, split=None, anomaly_types=None, planted_rings=None)
        return blind.with_adjacency(self.adjacency)

    def with_adjacency(self, adjacency: sp.csr_array) -> Graph:
        """This graph, spared from building an adjacency that its maker has already."""
        vars(self)["adjacency"] = adjacency
        return self

    def neighbours(self, node: int) -> np.ndarray:
        start, stop = self.adjacency.indptr[node : node + 2]
        return self.adjacency.indices[start:stop]

    def edge_values(self, column: str) -> np.ndarray | None:
        """An optional edge column as floats, dates in seconds; None where it is absent or empty."""
        if column not in self.edges or self.edges[column].isna().all():
            return None
        return as_numbers(self.edges[column])


def as_numbers(column: pd.Series) -> np.ndarray:
    """Numbers, booleans or dates (in epoch seconds) as floats, with NaN for gaps."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds()
    return column.to_numpy(np.float64, na_value=np.nan)


def symmetric_adjacency(source: np.ndarray, target: np.ndarray, size: int) -> sp.csr_array:
    one_way = sp.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    return (one_way + one_way.T).tocsr()
