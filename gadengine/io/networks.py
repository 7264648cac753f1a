"""Graph exchange formats: GraphML, GEXF, GML, Pajek, SIF and node-link JSON."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gadengine.errors import InputError
from gadengine.io.files import File, reading
from gadengine.io.limits import check_graph_size
from gadengine.io.table import Dataset, Table, table_of

if TYPE_CHECKING:
    import networkx as nx

ENDS = {"source": "source", "target": "target"}
Record = Mapping[Any, Any]


def from_networkx(name: str, graph: nx.Graph) -> Dataset:
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError(
            f"{name} has different nodes that read alike, as 1 and '1' do. Rename them."
        )
    edges = [{**data, "source": ids[u], "target": ids[v]} for u, v, data in graph.edges(data=True)]
    nodes = [{**data, "id": ids[node]} for node, data in graph.nodes(data=True)]
    return _dataset(name, edges, nodes, graph.is_directed())


def read_xml(file: File) -> Dataset:
    import networkx as nx

    markup = file.data.replace(b"\0", b"")
    if b"<!ENTITY" in markup:
        raise InputError(
            f"{file.name} defines XML entities, which can expand without limit. "
            "Export it again without a DOCTYPE."
        )
    with reading(file.name, "GraphML or GEXF"):
        if b"<gexf" in markup:
            return from_networkx(file.name, nx.read_gexf(io.BytesIO(file.data)))
        graph = nx.read_graphml(io.BytesIO(file.data), force_multigraph=True)
        for _, data in graph.nodes(data=True):
            data |= graph.graph["node_default"] | data
        for *_, data in graph.edges(data=True):
            data |= graph.graph["edge_default"] | data
        return from_networkx(file.name, graph)


def read_gml(file: File) -> Dataset:
    import networkx as nx

    # networkx refuses repeated edges unless the file announces them.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", file.text(), count=1)
    with reading(file.name, "GML"):
        return from_networkx(file.name, nx.parse_gml(text, label=None))


def read_pajek(file: File) -> Dataset:
    """Nodes are known by their numbers; networkx would merge those that share a label."""
    import shlex

    nodes: list[Record] = []
    edges: list[Record] = []
    size, section, directed = 0, "", False
    with reading(file.name, "a Pajek network"):
        for line in file.text().splitlines():
            cells = line.split()
            if not cells or line.startswith("%"):
                continue
            if cells[0].startswith("*"):
                section, row = cells[0].lower(), 0
                size = int(cells[1]) if section == "*vertices" else size
                continue
            directed |= section in ("*arcs", "*arcslist", "*matrix")
            if section == "*vertices":
                nodes.append(
                    dict(zip(("id", "name"), shlex.split(line, posix=False), strict=False))
                )
            elif section in ("*arcs", "*edges"):
                edges.append({"source": cells[0], "target": cells[1], "weight": [*cells, "1"][2]})
            elif section in ("*arcslist", "*edgeslist"):
                edges += [{"source": cells[0], "target": target} for target in cells[1:]]
            elif section == "*matrix":
                row += 1
                edges += [
                    {"source": str(row), "target": str(column), "weight": weight}
                    for column, weight in enumerate(cells, 1)
                    if float(weight)
                ]
    check_graph_size(file.name, size, len(edges))
    names = {node["id"]: node.get("name", "").strip('"') for node in nodes}
    nodes = [{"id": str(node), "name": names.get(str(node))} for node in range(1, size + 1)]
    return _dataset(file.name, edges, nodes, directed)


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
    return _dataset(file.name, edges, nodes, None)


def read_json(file: File) -> Dataset:
    """Node-link JSON as D3 and networkx write it, or a plain list of records."""
    with reading(file.name, "node-link JSON"):
        document = json.loads(file.text())
        if isinstance(document, list):
            return Dataset(records_table(file.name, document))
        edges = document.get("links", document.get("edges"))
        if edges is None:
            raise InputError(f'{file.name} has no "links" or "edges". Export it as node-link JSON.')
        nodes = [n if isinstance(n, dict) else {"id": n} for n in document.get("nodes", [])]
        ends = [edge.get(end) for edge in edges for end in ENDS]
        # Without ids, links give a node's position or its name.
        by_name = any(isinstance(end, str) for end in ends)
        nodes = [
            {"id": node.get("key", node.get("name") if by_name else position), **node}
            for position, node in enumerate(nodes)
        ]
        if not any(str(node["id"]).isdecimal() for node in nodes) and not by_name and nodes:
            edges = [
                edge | {end: nodes[edge[end]]["id"] for end in ENDS if end in edge}
                for edge in edges
            ]
        return _dataset(file.name, edges, nodes, document.get("directed"))


def records_table(name: str, records: Sequence[Record], **details: Any) -> Table:
    """Records as a table; nested objects, which hold drawing styles, are passed over."""
    keys = dict.fromkeys(
        key for record in records for key, value in record.items() if not isinstance(value, dict)
    )
    return table_of(name, ((key, [row.get(key) for row in records]) for key in keys), **details)


def _dataset(
    name: str, edges: Sequence[Record], nodes: Sequence[Record], directed: bool | None
) -> Dataset:
    if not edges:
        raise InputError(f"{name} has no edges. Check that it is whole, or export it again.")
    roles = ENDS if ENDS.keys() <= edges[0].keys() else {}
    node_table = records_table(name, nodes, roles={"node_id": "id"}) if nodes else None
    return Dataset(records_table(name, edges, roles=roles), node_table, directed)
