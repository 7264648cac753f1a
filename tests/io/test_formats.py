import io
import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
import torch
from torch_geometric.data import Data

from gadengine.io import (
    AmbiguousInput,
    ReadOptions,
    as_graph,
    read_graph,
    summary,
    to_mat,
    to_pyg,
)

PAIRS = [("007", "7"), ("7", "NA"), ("NA", "007")]


@pytest.fixture
def edges():
    times = pd.to_datetime(["2024-01-15 10:30", "2024-02-03 00:00", "2024-03-20 00:00"])
    return pd.DataFrame(PAIRS, columns=["payer", "payee"]).assign(amount=[1.5, 2, 3], time=times)


@pytest.fixture
def data():
    return Data(
        x=torch.arange(8.0).reshape(4, 2),
        edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]),
        y=torch.tensor([1, 0, -1, 0]),
        train_mask=torch.tensor([[True, False], [True, False], [False, True], [False, True]]),
        test_mask=torch.tensor([False, False, False, True]),
    )


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx", ".json"])
def test_tables_read_like_csv(edges, tmp_path, suffix):
    path = tmp_path / f"edges{suffix}"
    {
        ".parquet": lambda: edges.to_parquet(path),
        ".xlsx": lambda: edges.to_excel(path, startrow=2),
        ".json": lambda: edges.to_json(path, orient="records", date_format="iso"),
    }[suffix]()
    edges.to_csv(tmp_path / "edges.csv")
    graph, expected = read_graph(path), read_graph(tmp_path / "edges.csv")
    assert list(graph.ids) == list(expected.ids)
    pd.testing.assert_frame_equal(graph.edges, expected.edges)


def test_sheets_are_chosen_by_name_or_asked_for(edges, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"id": [7, "NA"], "age": [30, 41]}).to_excel(book, sheet_name="B", index=False)
        edges.to_excel(book, sheet_name="Payments", index=False)
    with pytest.raises(AmbiguousInput, match="--nodes-sheet"):
        read_graph(path, path)
    graph = read_graph(path, path, options=ReadOptions(nodes_sheet="b"))
    assert graph.attributes["age"].tolist()[:2] == [30, 41]


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
def test_exchange_formats_are_known_by_their_content(tmp_path, write):
    network = nx.MultiDiGraph([(*pair, {"weight": 2.5}) for pair in [*PAIRS, PAIRS[0]]])
    network.add_node("alone")
    write(network, tmp_path / "export")
    graph = read_graph(tmp_path / "export")
    assert (len(graph), graph.edge_count, graph.directed) == (4, 3, True)
    assert graph.edges["amount"].tolist() == [2.5] * 4


@pytest.mark.parametrize(
    ("nodes", "link", "ids"),
    [
        ([{"id": "x"}, {"id": "y"}], {"source": "y", "target": "x"}, ("y", "x")),
        ([{"id": "x"}, {"id": "y"}], {"source": 1, "target": 0}, ("y", "x")),
        ([{"name": "x"}, {"name": "y"}], {"source": "y", "target": "x"}, ("y", "x")),
        ([{"id": 1}, {"id": 0}], {"source": 1, "target": 0}, ("1", "0")),
    ],
)
def test_node_link_json(tmp_path, pairs, nodes, link, ids):
    (tmp_path / "g.json").write_text(json.dumps({"nodes": nodes, "links": [link]}))
    assert pairs(read_graph(tmp_path / "g.json")) == [ids]


def test_matrices(tmp_path, pairs):
    matrix = sp.csr_array([[0, 2, 0], [0, 0, 1], [0, 0, 1]])
    sp.save_npz(tmp_path / "sparse.npz", matrix)
    scipy.io.mmwrite(tmp_path / "market.mtx", matrix)
    np.savez(tmp_path / "listed.npz", edges=[[0, 1], [1, 2], [2, 2]], edge_weight=[2, 1, 1])
    for path in tmp_path.iterdir():
        graph = read_graph(path)
        a, b, c = "123" if path.suffix == ".mtx" else "012"
        assert pairs(graph) == [(a, b), (b, c)] and graph.directed
        assert graph.edges["amount"].tolist() == [2, 1]
    assert pairs(as_graph(sp.csr_array([[1, 0, 1]]))) == [("0", "1"), ("0", "3")]


def test_pyg_in_memory_in_a_file_and_back(data, tmp_path):
    torch.save(data, tmp_path / "data.pt")
    for graph in (as_graph(data), read_graph(tmp_path / "data.pt")):
        assert (len(graph), graph.directed) == (4, False)
        assert graph.split.tolist() == [0, 0, -1, 2]
        back = to_pyg(graph)
        assert all(back[key].equal(data[key]) for key in ("x", "y", "edge_index", "test_mask"))


@pytest.mark.parametrize("kinds", [["topology", "attribute"], ["cycle", "fan-in"]])
@pytest.mark.parametrize("directed", [True, False])
def test_a_written_matrix_reads_back(tmp_path, kinds, directed):
    edges = pd.DataFrame({"source": [*"abcd"], "target": [*"bcda"]})
    nodes = pd.DataFrame({"age": [1, 2, 3, np.nan]}, index=[*"abcd"])
    labels = pd.DataFrame(
        {"id": [*"abc"], "label": [1, 1, 0], "type": [*kinds, None], "ring": [3, 0, 0]}
    ).assign(split=["train", "test", "val"])
    graph = as_graph(edges, nodes, labels, ReadOptions(directed=directed))
    (tmp_path / "g.mat").write_bytes(to_mat(graph))
    back = read_graph(tmp_path / "g.mat")
    assert back.directed == directed and (back.adjacency != graph.adjacency).nnz == 0
    assert list(back.names) == list(graph.ids)
    assert back.anomaly_types.dropna().tolist() == kinds
    for field in ("labels", "split", "planted_rings", "attributes"):
        np.testing.assert_array_equal(getattr(back, field), getattr(graph, field))


def test_frames_are_matched_as_text_and_left_unchanged():
    edges = pd.DataFrame({"src": [10**12, 2, np.nan], "dst": [2, 3, 3]})
    nodes = pd.DataFrame({"node": ["2", "3"], "tags": [[1], [2]], "tier": pd.Categorical([*"ab"])})
    before = edges.copy(), nodes.copy()
    for labels in ({2: True, "3": False}, pd.Series([1, 0], index=[2, 3])):
        graph = as_graph(edges, nodes, labels)
        assert list(graph.ids) == ["2", "3", "1000000000000"]
        assert graph.labels.tolist() == [1, 0, -1]
    assert edges.equals(before[0]) and nodes.equals(before[1])
    assert as_graph(graph) is graph
    assert as_graph(graph, labels={3}).labels.tolist() == [-1, 1, -1]
    json.dump(summary(graph), io.StringIO())


def test_networkx():
    network = nx.karate_club_graph()
    nx.set_node_attributes(network, {node: node < 3 for node in network}, "is_fraud")
    graph = as_graph(network)
    assert (len(graph), graph.edge_count, graph.directed) == (34, 78, False)
    assert list(graph.attributes) == ["club"] and graph.labels.sum() == 3
    assert set(network.nodes[0]) == {"club", "is_fraud"}


def test_reading_text_loads_no_heavy_library():
    code = (
        "import sys, gadengine.io as io; io.read_graph(io.Upload('e', b'1 2'));"
        "print({'torch', 'numba', 'networkx', 'sklearn', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
