"""The report of an import, for scripts and for people."""

from __future__ import annotations

from typing import Any

from gadengine import wording
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph
from gadengine.io.options import listed

SUMS = {
    "rows_read": (
        "Edge rows read",
        {
            "edges": "kept as edges",
            "repeats_merged": "repeats merged",
            "self_loops": "self-loops set aside",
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
    sizes = {"nodes": len(graph), "edges": graph.edge_count}
    sparse = graph.sparse_attributes
    facts = {
        "title": graph.title,
        "directed": graph.directed,
        "nodes_without_edges": int((graph.degree == 0).sum()),
        "attributes": [str(column) for column in graph.attributes.columns],
        "sparse_attributes": 0 if sparse is None else sparse.shape[1],
    }
    if graph.labels is not None:
        classes = {"anomalous": ANOMALOUS, "normal": NORMAL, "unknown": UNKNOWN}
        facts |= {word: int((graph.labels == label).sum()) for word, label in classes.items()}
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
        ("nodes_without_edges", "Nodes without an edge"),
        ("nodes_without_attributes", "Nodes without a row of attributes"),
    ):
        if facts.get(key):
            lines.append(f"{heading}: {facts[key]:,}.")
    kinds = [listed(facts["attributes"])]
    if facts["sparse_attributes"]:
        kinds.append(wording.count(facts["sparse_attributes"], "sparse column"))
    lines.append(f"Attributes: {'; '.join(filter(None, kinds)) or 'none'}.")
    if graph.labels is None:
        lines.append("Labels: none.")
    else:
        classes = ", ".join(
            f"{facts[word]:,} {word}" for word in ("anomalous", "normal", "unknown")
        )
        lines.append(f"Labels: {classes}.")
    return lines + facts["notes"]
