"""Graphs as records of nodes and edges: networkx, GML, Pajek, SIF and node-link JSON."""

import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gadengine.errors import InputError
from gadengine.io.draft import unused
from gadengine.io.files import File, reading
from gadengine.io.limits import check_graph_size
from gadengine.io.table import ENDS, Dataset, Table, table_of

NUMBER = "(number)"
_MULTIGRAPH_KEYS = ("key", "networkx_key", "id")  # in JSON, GEXF and GraphML
_PAJEK_SECTION = r"(?i)(?<=\n)(?=\*(?:network|partition|vector|cluster|perm|hier))"
Records = Sequence[Mapping[Any, Any]]


def from_networkx(name: str, graph: Any, directed: bool | None = True) -> Dataset:
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError(f"{name} has nodes that read alike, as 1 and '1' do. Rename them.")
    links = list(graph.edges(keys=True, data=True) if graph.is_multigraph() else graph.edges.data())
    keyed = graph.is_multigraph() and _are_relations({link[2] for link in links}, len(links))
    edges = [
        {**({"relation": key[0]} if keyed else {}), **data, "source": ids[u], "target": ids[v]}
        for u, v, *key, data in links
    ]
    nodes = [{**data, "id": ids[node]} for node, data in graph.nodes(data=True)]
    return from_records(name, edges, nodes, directed and graph.is_directed(), graph.graph)


def _are_relations(keys: set[Any], edges: int) -> bool:
    """A multigraph's keys are relations, unless they only count."""
    are_words = all(isinstance(key, str) and not key.isdecimal() for key in keys)
    return are_words and len(keys) <= max(edges / 2, 10)


def read_dict_edges(file: File) -> Dataset:
    """networkx's own edge list, with a dict after each pair."""
    import networkx as nx

    with reading(file.name, "a networkx edge list"):
        graph = nx.parse_edgelist(file.text().splitlines(), create_using=nx.MultiDiGraph)
    return from_networkx(file.name, graph, directed=None)


def read_gml(file: File) -> Dataset:
    import networkx as nx

    # networkx refuses repeated edges unless the file announces them.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", file.text(), count=1)
    with reading(file.name, "GML"):
        return _by_label(file.name, nx.parse_gml(text, label=None), "label")


def read_pajek(file: File) -> Dataset:
    import igraph
    import networkx as nx

    text = file.text()
    sizes = re.findall(r"(?im)^\*vertices\s+(\d+)", text)
    check_graph_size(file.name, max(map(int, sizes), default=0), len(text))
    # igraph stops at an empty line, and reads only the first network of a project file.
    text = re.sub(r"(?m)^\s*(%.*)?\n", "", text + "\n")
    network, *rest = re.split(_PAJEK_SECTION, text)
    with reading(file.name, "a Pajek network"), warnings.catch_warnings(action="ignore"):
        found = igraph.Graph.Read_Pajek(str(file.holding(network.encode()).path))
    has_arcs = re.search(r"(?im)^\*arcs.*\n\s*\d", network)  # igraph goes by the last section
    graph = nx.MultiDiGraph() if found.is_directed() or has_arcs else nx.MultiGraph()
    graph.add_nodes_from((v.index + 1, {"name": v.attributes().get("name")}) for v in found.vs)
    if found.is_weighted() and set(found.es["weight"]) == {1}:  # as a matrix marks its links
        del found.es["weight"]
    graph.add_edges_from((e.source + 1, e.target + 1, e.attributes()) for e in found.es)
    left = [part.splitlines()[0] for part in rest] + found.vs.attributes()
    graph.graph = dict.fromkeys(set(left) - {"name"})
    return _by_label(file.name, graph, "name")


def _by_label(name: str, graph: Any, key: str) -> Dataset:
    """These formats number their nodes, and keep the ids in labels, if those all differ."""
    import networkx as nx

    labels = {node: str(label) for node, label in graph.nodes(data=key) if label not in (None, "")}
    if len(set(labels.values())) == len(graph):
        for number, data in graph.nodes(data=True):
            data[NUMBER] = number
            del data[key]
        graph = nx.relabel_nodes(graph, labels)
    return from_networkx(name, graph)


def read_sif(file: File) -> Dataset:
    """A line is a node, then optionally a kind of link and any number of targets."""
    text = file.text()
    separator = "\t" if "\t" in text else None
    rows = [line.strip().split(separator) for line in text.splitlines() if line.strip()]
    edges = [
        {"source": row[0], "target": target, "interaction": row[1]}
        for row in rows
        for target in (row[2:] or [""] * (len(row) - 1))
    ]
    nodes = [{"id": node} for node in dict.fromkeys(n for row in rows for n in (row[0], *row[2:]))]
    return from_records(file.name, edges, nodes, None)


def read_node_link(file: File) -> Dataset:
    """As D3, networkx and graphology write it."""
    with reading(file.name, "node-link JSON"):
        document = json.loads(file.text())
        edges = document.pop("links", None) or document.pop("edges", None)
        if edges is None:
            raise InputError(f'{file.name} has no "links" or "edges". Export it as node-link JSON.')
        edges = [_flat(edge) for edge in edges]
        nodes = [_flat(n) if isinstance(n, dict) else {"id": n} for n in document.pop("nodes", [])]
        ends = {edge[end] for edge in edges for end in ENDS if end in edge}
        # Links give a node's id, its name or its position.
        by_name = any(isinstance(end, str) for end in ends)
        for position, node in enumerate(nodes):
            if "id" not in node:
                node["id"] = node.pop("key", node.get("name") if by_name else position)
        known = {str(node["id"]) for node in nodes}
        if ends <= set(range(len(nodes))) and not set(map(str, ends)) <= known:
            edges = [edge | {end: nodes[edge[end]]["id"] for end in ENDS} for edge in edges]
        kind = document.pop("options", {}).get("type")
        directed = document.pop("directed", kind and kind != "undirected")
        left = [key for key, value in document.items() if value and key != "multigraph"]
        return from_records(file.name, edges, nodes, directed, left)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    is_nested = isinstance(record.get("attributes"), dict)
    return record.pop("attributes") | record if is_nested else record


def from_records(
    name: str, edges: Records, nodes: Records, directed: bool | None, left: Iterable[str] = ()
) -> Dataset:
    """``left`` names what else the file holds. Nested objects are drawing styles, and join it."""
    if not edges:
        raise InputError(f"{name} has no edges. Check that it is whole, or export it again.")
    nested = {k for row in (*edges, *nodes) for k, value in row.items() if isinstance(value, dict)}

    def table(records: Records, **details: Any) -> Table:
        keys = dict.fromkeys(key for row in records for key in row if key not in nested)
        return table_of(name, ((key, [row.get(key) for row in records]) for key in keys), **details)

    for key in (key for key in _MULTIGRAPH_KEYS if key in edges[0] and "relation" not in edges[0]):
        kinds = {str(edge.get(key, 0)) for edge in edges}
        if len(kinds) < len(edges) and _are_relations(kinds, len(edges)):
            edges = [{"relation" if k == key else k: v for k, v in e.items()} for e in edges]
    roles = ENDS if ENDS.keys() <= edges[0].keys() else {}
    node_table = table(nodes, roles={"node_id": "id", "index": NUMBER}) if nodes else None
    rows = table(edges, roles=roles, notes=unused(name, [*left, *nested]))
    return Dataset(rows, node_table, directed)
