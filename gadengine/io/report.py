"""The report of an import, for scripts and for people."""

from typing import Any

import numpy as np

from gadengine import wording
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph
from gadengine.io.draft import listed

_CLASSES = {"anomalous": ANOMALOUS, "normal": NORMAL, "unknown": UNKNOWN}
_ROW_FATES = {
    "edges_of_rows": "joining a new pair",
    "repeats_merged": "joining a pair again",
    "self_loops": "self-transfers",
    "records": "records",
    "rows_in_later_files": "repeated in a later file",
    "rows_left_out": "left out as asked",
    "rows_with_blank_end": "with a blank end",
}
_TABLE_FATES = {
    "used": "used",
    "repeated": "repeats",
    "with_blank_id": "with a blank id",
    "matching_no_node": "matching no node",
}
_SUMS = {"rows_read": _ROW_FATES} | {
    f"{table}_rows_read": {f"{table}_rows_{key}": fate for key, fate in _TABLE_FATES.items()}
    for table in ("node", "label")
}
_TALLIES = {"links_by_relation": "Links by relation", "identifiers": "Shared values"}
_LACKS = {"nodes_without_edges": "an edge", "nodes_without_attributes": "a row of attributes"}


def summary(graph: Graph) -> dict[str, Any]:
    """What was read, ready for JSON.

    Args:
        graph: The graph.

    Example:
        >>> gadengine.io.summary(gadengine.sample_graph())["rows_read"]
        20909
    """
    report = graph.import_report
    sizes = {"nodes": len(graph), "edges": graph.edge_count, "rows": len(graph.events)}
    sparse, currencies = graph.sparse_attributes, graph.events.get("currency")
    facts = {
        "title": graph.title,
        "directed": graph.directed,
        "nodes_without_edges": int((graph.degree == 0).sum()),
        "attributes": [str(column) for column in graph.attributes.columns],
        "sparse_attributes": 0 if sparse is None else sparse.shape[1],
        "row_attributes": [str(column) for column in graph.event_attributes.columns],
        "relations": list(graph.relations),
        "links_by_relation": {name: links.nnz // 2 for name, links in graph.relations.items()},
        "currencies": [] if currencies is None else sorted(currencies.dropna().unique()),
        "identifiers": {},
    }
    if (held := graph.identifiers) is not None:
        facts["identifiers"] = held.values["kind"][held.linking].value_counts(sort=False).to_dict()
    for suffix, labels in (("", graph.labels), ("_rows", graph.event_labels)):
        for word, label in _CLASSES.items() if labels is not None else ():
            facts[word + suffix] = int(np.sum(labels == label))
    record = {"roles": dict(report.roles), "notes": list(report.notes)}
    return sizes | report.counts | sizes | facts | record | {"digests": dict(report.digests)}


def describe(graph: Graph) -> list[str]:
    """What was read, as plain lines.

    Args:
        graph: The graph.

    Example:
        >>> gadengine.io.describe(gadengine.sample_graph(labels=False))[4]
        'Labels: none.'
    """
    facts = summary(graph)
    size = f"{wording.count(len(graph), 'node')} and {wording.count(graph.edge_count, 'edge')}"
    lines = [f"{graph.title}: {size}, {'directed' if graph.directed else 'undirected'}."]
    for total, fates in _SUMS.items():
        if total in facts:
            terms = [f"{facts[key]:,} {fate}" for key, fate in fates.items() if facts.get(key)]
            heading = total.replace("_", " ").capitalize()
            lines.append(f"{heading}: {facts[total]:,} = {' + '.join(terms)}.")
    for key, heading in _TALLIES.items():
        if terms := [f"{name} {number:,}" for name, number in facts[key].items()]:
            lines.append(f"{heading}: {', '.join(terms[:20])}.")
    if facts["currencies"]:
        lines.append(f"Currencies: {listed(facts['currencies'])}.")
    for key, what in _LACKS.items():
        if facts.get(key):
            lines.append(f"Nodes without {what}: {facts[key]:,}.")
    kinds = [listed(facts["attributes"])]
    if facts["sparse_attributes"]:
        kinds.append(wording.count(facts["sparse_attributes"], "sparse column"))
    lines.append(f"Attributes: {'; '.join(filter(None, kinds)) or 'none'}.")
    for suffix, heading in (("_rows", "Row labels"), ("", "Labels")):
        if "anomalous" + suffix in facts:
            classes = [f"{facts[word + suffix]:,} {word}" for word in _CLASSES]
            lines.append(f"{heading}: {', '.join(classes)}.")
    return lines + ["Labels: none."] * (graph.labels is None) + facts["notes"]
