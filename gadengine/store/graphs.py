"""A graph by itself on disk, as one process hands it to another."""

import json
from pathlib import Path

from gadengine.graph import Graph
from gadengine.store.files import explained, map_table, write_table
from gadengine.store.tables import graph_facts, graph_from, graph_tables


def save_graph(graph: Graph, folder: Path) -> None:
    with explained(folder):
        for name, table in graph_tables(graph).items():
            with (folder / f"{name}.arrow").open("xb") as file:
                write_table(table, file)
        (folder / "graph.json").write_text(json.dumps(graph_facts(graph), default=int))


def load_graph(folder: Path) -> Graph:
    tables = {path.stem: map_table(path) for path in folder.glob("*.arrow")}
    return graph_from(json.loads((folder / "graph.json").read_text()), tables)
