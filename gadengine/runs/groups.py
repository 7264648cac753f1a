"""All detectors' substructures in one numbered table."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.detection import Detection, link_odds
from gadengine.errors import InputError
from gadengine.graph import Graph, as_numbers
from gadengine.graph.money import sums_in_words
from gadengine.kernels.lists import RowIndex, ranges

if TYPE_CHECKING:
    from gadengine.runs.run import Run

_FIRST = [
    "substructure",
    "detector",
    "size",
    "kind",
    "links",
    "possible",
    "expected",
    "topology",
    "attribute",
    "false_alarms",
    "confident",
]


def membership_matrix(detections: dict[str, Detection], size: int) -> sp.csr_array:
    """Row s - 1 marks the members of substructure s, in the order that their detector gave."""
    tables = [found.tables["members"] for found in detections.values() if "members" in found.tables]
    sizes = np.concatenate([[0], *(np.bincount(table["group"]) for table in tables)])
    nodes = np.concatenate([np.empty(0, int), *(table["node"] for table in tables)])
    return sp.csr_array((np.ones(len(nodes)), nodes, np.cumsum(sizes)), (len(sizes) - 1, size))


def leads(groups: pd.DataFrame) -> pd.Series:
    """Strong or weak, and blank for a detector that does not say."""
    return groups["confident"].map({True: "strong", False: "weak"}).fillna("").astype(str)


class GroupRows:
    """A substructure's events: those that its detector named, or else all among its members."""

    def __init__(self, graph: Graph, detections: dict[str, Detection]) -> None:
        self._graph, first = graph, 1
        self._named: dict[int, np.ndarray] = {}
        for found in detections.values():
            if (table := found.tables.get("group_rows")) is not None:
                rows, places = table["row"].to_numpy(), table.groupby("group").indices
                self._named |= {first + group: rows[at] for group, at in places.items()}
            first += len(found.tables.get("groups", ()))

    def __call__(self, substructure: int, members: np.ndarray) -> np.ndarray:
        named = self._named.get(substructure)
        return np.sort(self._index.among(members)) if named is None else named

    @cached_property
    def _index(self) -> RowIndex:
        source, target = (self._graph.events[end].to_numpy() for end in ("source", "target"))
        return RowIndex.of(source, target, len(self._graph))


def group_table(graph: Graph, detections: dict[str, Detection]) -> pd.DataFrame:
    """Each detector's own evidence, with links, money and times filled in from its rows."""
    measures = [name for name in ("amount", "time") if name in graph.events]
    measures = [name for name in measures if graph.events[name].notna().any()]
    rows_of, spans = GroupRows(graph, detections), []
    inside, links = np.zeros(len(graph), bool), graph.adjacency
    rows: list[dict[str, object]] = []
    for name, found in detections.items():
        if "groups" not in found.tables:
            continue
        members = found.tables["members"]
        topology, attribute = (
            found.nodes[part if found.has_alpha else "score"].to_numpy()
            for part in ("topology", "attribute")
        )
        groups = np.split(members["node"].to_numpy(), np.cumsum(np.bincount(members["group"])))
        listed = found.tables["groups"].reset_index(drop=True).to_dict("index").values()
        for evidence, nodes in zip(listed, groups, strict=False):
            inside[nodes] = 1
            identity = {"substructure": len(rows) + 1, "detector": name, "size": len(nodes)}
            row = {
                "kind": "group",
                "topology": topology[nodes].mean(),
                "attribute": attribute[nodes].mean(),
                "links": inside[
                    links.indices[ranges(links.indptr[nodes], graph.degree[nodes])]
                ].sum()
                / 2,
                **link_odds(graph.degree[nodes], len(nodes), graph.adjacency.nnz),
            }
            if measures:
                held = rows_of(len(rows) + 1, nodes)
                row["rows"] = len(held)
                if "amount" in measures and graph.mixed_currencies:
                    row["amounts"] = sums_in_words(graph.events.iloc[held])
                elif "amount" in measures:
                    row["amount"] = np.nansum(as_numbers(graph.events["amount"].iloc[held]))
                time = (
                    as_numbers(graph.events["time"].iloc[held])
                    if "time" in measures
                    else np.empty(0)
                )
                if not np.isnan(time).all():
                    spans.append((len(rows), held[np.nanargmin(time)], held[np.nanargmax(time)]))
            inside[nodes] = 0
            own = {key: value for key, value in evidence.items() if pd.notna(value)}
            rows.append(row | own | identity)
    table = pd.DataFrame(rows).drop(columns=["rank", "score", "lead"], errors="ignore")
    if spans:
        places, *ends = zip(*spans, strict=True)
        for column, at in zip(("first_time", "last_time"), ends, strict=True):
            table[column] = graph.events["time"].iloc[list(at)].set_axis(places)
    whole = dict.fromkeys(["substructure", "size", "links", "possible"], int)
    return table.reindex(columns=list(dict.fromkeys([*_FIRST, *table]))).astype(
        whole | {"detector": str, "kind": str, "confident": "boolean"}
    )


def member_positions(run: Run, substructure: int) -> np.ndarray:
    if not 1 <= substructure <= run.membership.shape[0]:
        raise InputError(f"This run has no substructure {substructure}.")
    start, stop = run.membership.indptr[substructure - 1 : substructure + 1]
    return run.membership.indices[start:stop]
