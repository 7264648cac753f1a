"""The report of an import, for scripts and for people."""

from typing import Any

import numpy as np

from gadengine import wording
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph
from gadengine.io.draft import listed

_CLASSES = {"anomalous": ANOMALOUS, "normal": NORMAL, "unknown": UNKNOWN}
SUMS = {
    "rows_read": (
        "Rows read",
        {
            "edges_of_rows": "joining a new pair",
            "repeats_merged": "joining a pair again",
            "self_loops": "self-transfers",
            "records": "records",
            "rows_in_later_files": "repeated in a later file",
            "rows_left_out": "left out as asked",
            "rows_with_blank_end": "with a blank end",
        },
    ),
    "node_rows_read": (
        "Node rows read",
        {
            "node_rows_used": "used",
            "node_rows_repeated": "repeats",
            "node_rows_with_blank_id": "with a blank id",
            "node_rows_matching_no_node": "matching no node",
        },
    ),
    "label_rows_read": (
        "Label rows read",
        {
            "label_rows_used": "used",
            "label_rows_repeated": "repeats",
            "label_rows_with_blank_id": "with a blank id",
            "label_rows_matching_no_node": "matching no node",
        },
    ),
}


def summary(graph: Graph) -> dict[str, Any]:
    """What was read, ready for JSON.

    Args:
        graph: The graph.

    Example:
        >>> gadengine.io.summary(gadengine.sample_graph())["rows_read"]
        19968
    """
    report = graph.import_report
    sizes = {"nodes": len(graph), "edges": graph.edge_count, "rows": len(graph.events)}
    sparse = graph.sparse_attributes
    facts = {
        "title": graph.title,
        "directed": graph.directed,
        "nodes_without_edges": int((graph.degree == 0).sum()),
        "attributes": [str(column) for column in graph.attributes.columns],
        "sparse_attributes": 0 if sparse is None else sparse.shape[1],
        "row_attributes": [str(column) for column in graph.event_attributes.columns],
        "relations": list(graph.relations),
        "links_by_relation": {name: links.nnz // 2 for name, links in graph.relations.items()},
        "currencies": sorted(graph.events["currency"].dropna().unique())
        if "currency" in graph.events
        else [],
        "identifiers": {},
    }
    if (held := graph.identifiers) is not None:
        facts["identifiers"] = held.values["kind"][held.linking].value_counts(sort=False).to_dict()
    for suffix, labels in (("", graph.labels), ("_rows", graph.event_labels)):
        for word, label in _CLASSES.items() if labels is not None else ():
            facts[word + suffix] = int(np.sum(labels == label))
    record = {
        "roles": dict(report.roles),
        "notes": list(report.notes),
        "digests": dict(report.digests),
    }
    return sizes | report.counts | sizes | facts | record


def describe(graph: Graph) -> list[str]:
    """What was read, as plain lines.

    Args:
        graph: The graph.

    Example:
        >>> gadengine.io.describe(gadengine.sample_graph(labels=False))[4]
        'Labels: none.'
    """
    facts, counts = summary(graph), graph.import_report.counts
    lines = [
        f"{graph.title}: {wording.count(len(graph), 'node')} and "
        f"{wording.count(graph.edge_count, 'edge')}, "
        f"{'directed' if graph.directed else 'undirected'}."
    ]
    for total, (heading, parts) in SUMS.items():
        if total in counts:
            terms = [f"{counts[key]:,} {what}" for key, what in parts.items() if counts.get(key)]
            lines.append(f"{heading}: {counts[total]:,} = {' + '.join(terms)}.")
    for key, heading in (
        ("links_by_relation", "Links by relation"),
        ("identifiers", "Shared values"),
    ):
        if terms := [f"{name} {number:,}" for name, number in facts[key].items()]:
            lines.append(f"{heading}: {', '.join(terms[:20])}.")
    if facts["currencies"]:
        lines.append(f"Currencies: {listed(facts['currencies'])}.")
    for key, heading in (
        ("nodes_without_edges", "Nodes without an edge"),
        ("nodes_without_attributes", "Nodes without a row of attributes"),
    ):
        if facts.get(key):
            lines.append(f"{heading}: {facts[key]:,}.")
    kinds = [listed(facts["attributes"])]
    if facts["sparse_attributes"]:
        kinds.append(wording.count(facts["sparse_attributes"], "sparse column"))
    lines.append(f"Attributes: {'; '.join(filter(None, kinds)) or 'none'}.")
    for suffix, heading in (("_rows", "Row labels"), ("", "Labels")):
        if classes := [
            f"{facts[key]:,} {word}" for word in _CLASSES if (key := word + suffix) in facts
        ]:
            lines.append(f"{heading}: {', '.join(classes)}.")
    return lines + ["Labels: none."] * (graph.labels is None) + facts["notes"]
