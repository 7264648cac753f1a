"""All detectors' substructures in one numbered table."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.detection import Detection, link_odds
from gadengine.graph import Graph
from gadengine.graph.money import sums_in_words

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


def group_table(graph: Graph, detections: dict[str, Detection]) -> pd.DataFrame:
    """Each detector's own evidence, with links, expected links and money filled in for the rest."""
    amount = graph.edge_values("amount")
    leaving_rows = None
    if amount is not None:
        # Rows by the node that they leave, so that a group's are found without a pass over all.
        source, target = graph.endpoints
        leaving_rows = sp.csr_array(
            (np.ones(len(source), bool), (source, np.arange(len(source)))),
            (len(graph), len(source)),
        )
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
            if leaving_rows is not None and amount is not None:
                among = (leaving := leaving_rows[nodes].indices)[inside[target[leaving]] > 0]
                if graph.mixed_currencies:
                    row["amounts"] = sums_in_words(graph.edges.iloc[among])
                else:
                    row["amount"] = np.nansum(amount[among])
            inside[nodes] = 0
            own = {key: value for key, value in evidence.items() if pd.notna(value)}
            rows.append(row | own | identity)
    table = pd.DataFrame(rows).drop(columns=["rank", "score", "lead"], errors="ignore")
    whole = dict.fromkeys(["substructure", "size", "links", "possible"], int)
    return table.reindex(columns=list(dict.fromkeys([*_FIRST, *table]))).astype(
        whole | {"detector": str, "kind": str, "confident": "boolean"}
    )
