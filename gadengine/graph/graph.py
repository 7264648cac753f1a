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
from gadengine.graph.events import event_keys
from gadengine.graph.identifiers import Identifiers
from gadengine.graph.labels import UNKNOWN
from gadengine.graph.links import code_sums, symmetric_adjacency
from gadengine.machine.scratch import on_disk, rows_on_disk

Id = str | int
Ids = Id | Iterable[Id]
_NODE_TRUTH = ("labels", "own_labels", "split", "anomaly_types", "planted_rings")
NO_TRUTH: dict[str, Any] = dict.fromkeys([*_NODE_TRUTH, "event_labels", "event_split"])
NODE_FIELDS = ("attributes", "sparse_attributes", "names", *_NODE_TRUTH)
EVENT_FIELDS = ("event_attributes", "event_labels", "event_split")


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

    ``events`` has a row for each input row, repeats and self-transfers included: ``source`` and
    ``target`` are positions in ``ids``. It may also hold ``amount``, ``currency``, ``rating``
    (below zero is distrust), ``time`` (dates, or plain numbers for steps), ``relation``, the
    row's own ``id``, and ``row`` (where it stands in the input). Missing values are NaN or NaT.

    Example:
        >>> graph = gadengine.sample_graph()
        >>> len(graph), list(graph.edges)
        (2500, ['source', 'target', 'amount', 'time', 'row'])
    """

    ids: pd.Index
    events: pd.DataFrame
    directed: bool = False
    event_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows' other columns, aligned with ``events``. Shown, never scored."""
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Node columns as they came: numbers, booleans, categories or dates, gaps included."""
    sparse_attributes: sp.csr_array | None = None
    """Wide, mostly empty attributes such as word counts."""
    names: pd.Index | None = None
    labels: np.ndarray | None = None
    """ANOMALOUS, NORMAL or UNKNOWN. A node on an anomalous row is anomalous."""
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

    identifiers: Identifiers | None = None
    event_labels: np.ndarray | None = None
    event_split: np.ndarray | None = None
    """Aligned with ``events``. ``labels`` and ``split`` take them into account."""
    own_labels: np.ndarray | None = None
    """Beside ``event_labels``, the labels that were given to the nodes themselves."""

    def __post_init__(self) -> None:
        ends = self.events["source"].to_numpy(), self.events["target"].to_numpy()
        if self.events.empty or not all(0 <= end.min() <= end.max() < len(self) for end in ends):
            raise InputError(f"{self.title} needs rows, with ends among its {len(self)} nodes.")
        for names, rows in ((NODE_FIELDS, len(self)), (EVENT_FIELDS, len(self.events))):
            for name in names:
                values = getattr(self, name)
                if values is not None and values.shape[1:] != (0,) and values.shape[0] != rows:
                    raise InputError(f"{name} has {values.shape[0]} rows, and needs {rows}.")

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Graph({self.title!r}, {len(self):,} nodes, {self.edge_count:,} edges)"

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The events that join two different nodes."""
        joins = self._joins()
        return self.events if joins.all() else rows_on_disk(self.events, joins)

    @cached_property
    def edge_rows(self) -> np.ndarray:
        """Where each of ``edges`` stands in ``events``."""
        return on_disk(np.arange(len(self.events), dtype=np.int32)[self._joins()])

    def _joins(self) -> np.ndarray:
        return self.events["source"].to_numpy() != self.events["target"].to_numpy()

    @cached_property
    def traffic(self) -> np.ndarray:
        """(2, nodes): the ``edges`` that start at each, and those that end there."""
        return np.array([np.bincount(end, minlength=len(self)) for end in self.endpoints], np.int32)

    @cached_property
    def row_numbers(self) -> np.ndarray:
        """Where each event stands in the input, from 1. Planted ones follow the last."""
        if (given := self.events.get("row")) is None:
            return np.arange(1, len(self.events) + 1)
        if given.hasnans:
            given = given.fillna(given.isna().cumsum() + given.fillna(0).max())
        return given.to_numpy(np.int32)

    @cached_property
    def endpoints(self) -> tuple[np.ndarray, np.ndarray]:
        return self.edges["source"].to_numpy(np.int32), self.edges["target"].to_numpy(np.int32)

    @cached_property
    def event_ids(self) -> pd.Index:
        """What each event is known by in any export: its own id, or else a digest."""
        if "id" in self.events and self.events["id"].is_unique and not self.events["id"].hasnans:
            return pd.Index(self.events["id"].astype(str))
        keys = event_keys(self.ids, self.events, self.event_attributes)
        return pd.Index(keys).astype(str)

    @cached_property
    def event_adjacency(self) -> sp.csr_array:
        """Undirected and boolean, without repeats, with each row's neighbours sorted."""
        return symmetric_adjacency(*self.endpoints, len(self))

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """The links that detectors see: those of events, and those of shared identifiers."""
        if self.identifiers is None:
            return self.event_adjacency
        return (self.event_adjacency + self.identifiers.links).tocsr()

    @cached_property
    def relations(self) -> dict[str, sp.csr_array]:
        """The links of each relation; none where the rows have no types."""
        if "relation" not in self.events:
            return {}
        source, target = self.endpoints
        rows = self.edges.groupby("relation", observed=True).indices
        own = {
            name: rows.get(name, []) for name in sorted(self.events["relation"].dropna().unique())
        }
        return {
            str(name): symmetric_adjacency(source[at], target[at], len(self))
            for name, at in own.items()
        }

    @cached_property
    def mixed_currencies(self) -> bool:
        return "currency" in self.events and self.events["currency"].nunique(dropna=False) > 1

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

    @cached_property
    def has_flows(self) -> bool:
        """Whether rows run one way, with times or amounts."""
        return self.directed and any(
            name in self.edges and self.edges[name].notna().any() for name in ("time", "amount")
        )

    @property
    def planted(self) -> bool:
        """Whether it is a test copy that ``inject`` made."""
        return "planted_nodes" in self.import_report.counts

    @property
    def dated(self) -> bool:
        """Whether times are dates, not steps."""
        return "time" in self.events and self.events["time"].dtype.kind == "M"

    @cached_property
    def memo(self) -> dict[str, Any]:
        """Work that detectors share, such as the features."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same ids and links in any order. Stored verdicts depend on it."""
        codes = np.array([zlib.crc32(node.encode()) for node in self.ids.tolist()], np.uint64)
        adjacency = self.event_adjacency if len(self.edges) else self.adjacency
        links = code_sums(adjacency, codes) @ codes
        return f"{len(self)}-{adjacency.nnz // 2}-{int(codes.sum()):x}-{int(links):x}"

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
        return changed(self, **NO_TRUTH)

    def edge_values(self, column: str) -> np.ndarray | None:
        """An optional edge column as floats, dates in seconds; None where it is absent or empty.

        Args:
            column: ``amount``, ``rating`` or ``time``.

        Example:
            >>> gadengine.sample_graph().edge_values("amount")[:2].tolist()
            [37.83, 7.43]
        """
        return numbers_in(self.edges, column)


def changed(graph: Graph, **fields: Any) -> Graph:
    """``replace`` for changes that leave the events' ends alone, so that the links are shared."""
    copy = replace(graph, **fields)
    shared = ["event_adjacency", "traffic", *["adjacency"] * ("identifiers" not in fields)]
    vars(copy).update({name: getattr(graph, name) for name in shared})
    if copy.events is graph.events:
        vars(copy)["edges"] = graph.edges
    return copy


def view_of(graph: Graph, **truth: np.ndarray) -> Graph:
    """The graph under other labels, with tables whose changes stay with the view.

    It shares the memo, where no label has a part.
    """
    tables = {name: getattr(graph, name).copy(deep=False) for name in ("events", "attributes")}
    view = changed(graph, **truth, **tables)
    vars(view)["edges"] = graph.edges.copy(deep=False)
    vars(view)["memo"] = graph.memo
    return view


def labels_of(graph: Graph, verdicts: np.ndarray | None = None) -> np.ndarray:
    """A label for every node. A verdict outranks the graph's own."""
    labels = np.full(len(graph), UNKNOWN, np.int8) if graph.labels is None else graph.labels
    return labels if verdicts is None else np.where(verdicts == UNKNOWN, labels, verdicts)


def row_position(graph: Graph, row: int) -> int:
    if not len(found := np.flatnonzero(graph.row_numbers == row)):
        raise InputError(f"{graph.title} has no row {row}.")
    return int(found[0])


def neighbours_at(graph: Graph, position: int) -> np.ndarray:
    start, stop = graph.adjacency.indptr[position : position + 2]
    return graph.adjacency.indices[start:stop]


def numbers_in(rows: pd.DataFrame, column: str) -> np.ndarray | None:
    return as_numbers(rows[column]) if column in rows and rows[column].notna().any() else None


def as_numbers(column: pd.Series) -> np.ndarray:
    """Numbers, booleans or dates (in epoch seconds) as floats, with NaN for gaps."""
    if pd.api.types.is_datetime64_any_dtype(column):
        ticks = column.to_numpy(f"datetime64[{column.dt.unit}]")
        return (ticks - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return column.to_numpy(np.float64, na_value=np.nan)
