"""What graph formats and objects hold besides their edges."""

import io
import json
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
import torch
from torch_geometric.data import HeteroData

from gadengine import InputError
from gadengine.graph import TEST
from gadengine.io import (
    ReadOptions,
    Upload,
    as_graph,
    read_graph,
    summary,
)


def file(name, content):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def written(name, write):
    write(buffer := io.BytesIO())
    return Upload(name, buffer.getvalue())


def test_the_matrices_of_a_mat_file_are_relations(notes):
    def matrix(*pairs):
        return sp.csc_array(nx.to_numpy_array(nx.compose(nx.empty_graph(4), nx.Graph(pairs))))

    arrays = {
        "net_upu": matrix((0, 1)),
        "net_usu": matrix((0, 1), (1, 2)),
        "homo": matrix((0, 1), (1, 2), (2, 3)),
        "extra": [1],
    }
    graph = read_graph(written("g.mat", lambda out: scipy.io.savemat(out, arrays)))
    assert summary(graph)["links_by_relation"] == {"other": 1, "upu": 1, "usu": 2}
    assert graph.edge_count == 3 and "not used: 'extra'" in notes(graph)


def test_a_multigraphs_keys_or_types_are_relations():
    keyed = nx.MultiGraph([("a", "b", "calls", {}), ("a", "b", "pays", {}), ("b", "c", "pays", {})])
    typed = nx.MultiGraph([(u, v, {"type": key}) for u, v, key in keyed.edges])
    for network in (keyed, typed):
        assert summary(as_graph(network))["links_by_relation"] == {"calls": 1, "pays": 2}


def test_heterodata_in_memory_and_in_a_file(pairs, by_id, notes):
    data = HeteroData()
    data["user"].x, data["user"].y = torch.tensor([[1.0], [2], [3]]), torch.tensor([1, 0, 0])
    data["user"].test_mask = torch.tensor([False, False, True])
    data["shop"].x = torch.tensor([[7.0, 8]])
    data["user", "buys", "shop"].edge_index = torch.tensor([[0, 2], [0, 0]])
    data["user", "buys", "shop"].amount = torch.tensor([4.0, 6])
    data["shop", "rev_buys", "user"].edge_index = torch.tensor([[0, 0], [0, 2]])
    data["user", "knows", "user"].edge_index = torch.tensor([[0], [1]])
    for graph in (as_graph(data), read_graph(written("g.pt", lambda out: torch.save(data, out)))):
        assert pairs(graph) == [("user:0", "shop:0"), ("user:2", "shop:0"), ("user:0", "user:1")]
        assert graph.edges["relation"].tolist() == ["buys", "buys", "knows"]
        np.testing.assert_array_equal(graph.edges["amount"], [4, 6, np.nan])
        assert by_id(graph, graph.labels) == {"user:0": 1, "user:1": 0, "user:2": 0, "shop:0": -1}
        assert graph.attributes.iloc[3].tolist() == [0, 7, 8, "shop"]
        assert graph.ids[graph.split == TEST].tolist() == ["user:2"]
        assert "not used: 'shop rev_buys user'" in notes(graph)


def test_an_archives_edge_arrays_types_of_anomaly_and_lists_of_positions():
    arrays = {
        "edge_index": [[0, 1, 2], [1, 2, 6]],
        "amount": [2.5, 3, 4],
        "time": [1, 2, 3],
        "y": [0, 2, 0, 1, 0, 3, 0],
        "idx_train": [0, 1],
        "valid_mask": [2, 3],
        "test_mask": [0, 0, 0, 0, 1, 1, 0],
    }
    graph = read_graph(written("g.npz", lambda out: np.savez(out, **arrays)))
    assert graph.edges[["amount", "time"]].to_numpy().tolist() == [[2.5, 1], [3, 2], [4, 3]]
    assert graph.labels.tolist() == [0, 1, 0, 1, 0, 1, 0]
    assert graph.anomaly_types.dropna().tolist() == ["topology", "attribute", "both"]
    assert graph.split.tolist() == [0, 0, 1, 1, 2, 2, -1]


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_pajek, nx.write_gexf, nx.write_graphml])
def test_labels_land_on_the_nodes_that_networkx_wrote(write):
    graph = read_graph(
        written("g", lambda out: write(nx.star_graph([2, 0, 3, 1]), out)),
        labels=file("l.csv", "id,label\n2,1\n0,0\n"),
    )
    assert graph.degree[graph.labels == 1].tolist() == [3]


def test_labels_match_another_name_where_no_id_does():
    network = nx.relabel_nodes(nx.star_graph(2), "n{}".format)
    nx.set_node_attributes(network, dict(zip(network, ["hub", "x", "y"], strict=True)), "name")
    named = read_graph(
        written("g", lambda out: nx.write_graphml(network, out)), labels=file("l", "hub")
    )
    pajek = file("g.net", '*Vertices 2\n1 "x"\n2 "y"\n*Edges\n1 2')
    numbered = read_graph(pajek, labels=file("l", "id,label\n2,1"))
    assert (named.labels.tolist(), numbered.labels.tolist()) == ([1, -1, -1], [-1, 1])


def test_pajeks_two_modes_partitions_and_repeated_names(pairs, notes):
    two_modes = read_graph(
        file("g.net", '*Vertices 3 1\n1 "ann"\n2 "tea"\n3 "jam"\n\n*Matrix\n0 1\n')
    )
    assert pairs(two_modes) == [("ann", "jam")] and "amount" not in two_modes.edges
    project = '% made up\n*Network n\n*Vertices 3\n1 "Li"\n2 "Li"\n3 "Bo"\n*Arcs\n2 1 3.5\n'
    project += "*Partition club\n*Vertices 3\n1\n2\n1\n"
    graph = read_graph(file("g.paj", project))
    assert (pairs(graph), list(graph.names), graph.edges["amount"][0]) == (
        [("2", "1")],
        ["Li", "Li", "Bo"],
        3.5,
    )
    assert "'*Partition club'" in notes(graph)


@pytest.mark.parametrize(
    "namespace", ["http://www.gexf.net/1.3", "http://gexf.net/1.3", "http://www.gexf.net/1.2draft"]
)
def test_gexf_with_defaults_times_and_mixed_edges(namespace):
    graph = read_graph(
        file(
            "g.gexf",
            f"""<gexf xmlns="{namespace}"><graph defaultedgetype="undirected">
      <attributes class="node">
      <attribute id="k" title="age"><default>30</default></attribute></attributes>
      <nodes><node id="p"><attvalues><attvalue for="k" value="44"/></attvalues></node>
      <node id="q"/></nodes>
      <edges><edge source="p" target="q" type="directed" start="2023-06-01"/>
      <edge source="q" target="r" start="2023-06-02"/></edges></graph></gexf>""",
        )
    )
    assert graph.attributes["age"][:2].tolist() == [44, 30] and graph.directed
    assert graph.edges["time"].dt.day.tolist() == [1, 2]


def test_graphml_with_nested_and_further_graphs(pairs, notes):
    graph = read_graph(
        file(
            "g.graphml",
            """<graphml><graph edgedefault="directed"><node id="p"><graph>
      <node id="q"/><node id="r"/><edge source="q" target="r"/></graph></node>
      <edge source="p" target="q"/>
      </graph><graph id="old"><node id="z"/></graph></graphml>""",
        )
    )
    assert (list(graph.ids), pairs(graph)) == (["p", "q", "r"], [("q", "r"), ("p", "q")])
    assert "further graph old" in notes(graph)


def test_json_with_nested_attributes_or_links_by_position(pairs):
    nodes = [{"key": key, "attributes": {"age": age}} for key, age in (("p", 1), ("q", 2))]
    edges = [{"source": "q", "target": "p", "attributes": {"amount": 3}}]
    document = {"options": {"type": "undirected"}, "nodes": nodes, "edges": edges}
    graph = read_graph(file("g.json", json.dumps(document)))
    assert (graph.directed, graph.attributes.to_dict("list"), graph.edges["amount"][0]) == (
        False,
        {"age": [1, 2]},
        3,
    )
    by_position = {"nodes": [{"id": 1}, {"id": 9}], "links": [{"source": 1, "target": 0}]}
    assert pairs(read_graph(file("g.json", json.dumps(by_position)))) == [("9", "1")]


def test_json_lines_keep_long_ids_and_keys_that_come_late():
    lines = [{"from": 4801400152730384780, "to": "007"}] * 3 + [{"from": 1, "to": 2, "amount": 5}]
    graph = read_graph(file("g.jsonl", "\n".join(map(json.dumps, lines))))
    assert {"4801400152730384780", "007"} < set(graph.ids) and graph.edges["amount"][3] == 5


def test_networkxs_edge_list_keeps_its_data():
    network = nx.Graph([("p", "q", {"weight": 1.5, "time": 3}), ("q", "r", {})])
    edges = read_graph(written("g.txt", lambda out: nx.write_edgelist(network, out))).edges
    np.testing.assert_array_equal(edges[["amount", "time"]], [[1.5, 3], [np.nan, np.nan]])


def test_parquets_saved_index_and_bytes(by_id):
    nodes = pd.DataFrame({"age": [2, 0, 1], "pay": [5.5, 6, 7]}, pd.RangeIndex(3, name="who"))
    graph = read_graph(file("e.csv", "0,1\n1,2"), written("n.parquet", nodes.to_parquet))
    assert graph.attributes.to_dict("list") == nodes.to_dict("list")
    rows = pd.DataFrame({"source": ["é".encode()], "target": [b"\xff\x01"]})
    assert set(read_graph(written("e.parquet", rows.to_parquet)).ids) == {"é", "ff01"}


@pytest.mark.parametrize("way", ["names", "numbers", "columns alone", "bare"])
def test_an_adjacency_matrix_as_a_table(way):
    network = nx.path_graph("pqrs" if way in ("names", "columns alone") else 4)
    matrix = nx.to_pandas_adjacency(network, dtype=int)
    text = matrix.to_csv(index=way in ("names", "numbers"), header=way != "bare")
    graph = read_graph(file("m.csv", text))
    assert (list(graph.ids), graph.degree.tolist()) == (list(map(str, network)), [1, 2, 2, 1])


@pytest.mark.parametrize("text", ["p;q;r\nq;r;s\ns;t;p\n", "p q r\nq r\nr s\ns t p q\nt\n"])
def test_lists_of_neighbours_are_asked_about(text):
    with pytest.raises(InputError, match="--layout"):
        read_graph(file("g.txt", text))
    graph = read_graph(file("g.txt", text), options=ReadOptions(layout="neighbours"))
    expected = nx.parse_adjlist(text.replace(";", " ").splitlines())
    assert (len(graph), graph.edge_count) == (len(expected), expected.number_of_edges())


def test_a_web_page_is_called_one():
    with pytest.raises(InputError, match="web page, not a table"):
        read_graph(file("export.csv", "\n<html><body>Sign in, please</body></html>"))


@pytest.mark.parametrize(
    "write",
    [nx.generate_graphml, nx.generate_gexf, lambda graph: [json.dumps(nx.node_link_data(graph))]],
)
def test_a_saved_multigraphs_keys_are_relations(write):
    graph = nx.MultiDiGraph(
        [("a", "b", "pays", {}), ("a", "b", "calls", {}), ("b", "c", "pays", {})]
    )
    saved = Upload("g", "\n".join(write(graph)).encode())
    assert summary(read_graph(saved))["links_by_relation"] == {"calls": 1, "pays": 2}


def test_pajeks_arcs_keep_their_direction_beside_edges():
    assert read_graph(Upload("g.net", b"*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n")).directed


def test_an_edge_types_y_labels_its_rows():
    data = HeteroData()
    data["user", "pays", "user"].edge_index = torch.tensor([[0, 1, 2], [1, 2, 0]])
    data["user", "pays", "user"].y = torch.tensor([0, 1, 0])
    assert as_graph(data).event_labels.tolist() == [0, 1, 0]


def test_the_fields_of_nested_records_are_columns(pairs):
    record = {"from": {"id": "a"}, "to": {"id": "b"}, "amount": {"value": 5, "currency": "EUR"}}
    parquet, lines = pd.DataFrame([record]).to_parquet(), json.dumps(record).encode()
    for graph in map(read_graph, [Upload("g.parquet", parquet), Upload("g.jsonl", lines)]):
        assert pairs(graph) == [("a", "b")]
        assert graph.events[["amount", "currency"]].to_numpy().tolist() == [[5, "EUR"]]


def test_whole_decimals_are_the_same_ids_as_integers():
    rows = pd.DataFrame({"from": [Decimal("1.00"), Decimal("2.00")], "to": [2, 3]})
    assert list(as_graph(rows).ids) == ["1", "2", "3"]
