"""All detectors' substructures in one numbered table."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.detection import Detection, link_odds
from gadengine.graph import Graph, numbers_in
from gadengine.graph.money import sums_in_words
from gadengine.kernels.lists import RowIndex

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


def named_rows(detections: dict[str, Detection]) -> dict[int, np.ndarray]:
    """By substructure, the events that its detector says it consists of."""
    named: dict[int, np.ndarray] = {}
    first = 1
    for found in detections.values():
        if (table := found.tables.get("group_rows")) is not None:
            rows = table["row"].to_numpy()
            named |= {
                first + group: rows[at] for group, at in table.groupby("group").indices.items()
            }
        first += len(found.tables.get("groups", ()))
    return named


def group_table(graph: Graph, detections: dict[str, Detection]) -> pd.DataFrame:
    """Each detector's own evidence, with links, money and times filled in from its rows."""
    amount, time = (numbers_in(graph.events, column) for column in ("amount", "time"))
    index, named, spans = None, named_rows(detections), []
    if amount is not None or time is not None:
        index = RowIndex((graph.events[end].to_numpy() for end in ("source", "target")), len(graph))
    inside = np.zeros(len(graph))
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
                "links": inside[graph.adjacency[nodes].indices].sum() / 2,
                **link_odds(graph.degree[nodes], len(nodes), graph.adjacency.nnz),
            }
            if index is not None:
                held = named[len(rows) + 1] if len(rows) + 1 in named else index.among(nodes)
                row["rows"] = len(held)
                if amount is not None and graph.mixed_currencies:
                    row["amounts"] = sums_in_words(graph.events.iloc[held])
                elif amount is not None:
                    row["amount"] = np.nansum(amount[held])
                if time is not None and len(held := held[~np.isnan(time[held])]):
                    spans.append((len(rows), held[time[held].argmin()], held[time[held].argmax()]))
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
