import numpy as np
import pandas as pd
import pytest

from gadengine.errors import InputError
from gadengine.graph import TEST, TRAIN, UNASSIGNED, VALIDATION
from gadengine.io import AmbiguousInput, ReadOptions, Upload, as_graph, read_graph, summary

EDGES = "from,to\na,b\nb,c\nc,d\n"
CHAIN = "".join(f"{node},{node + 1}\n" for node in range(199))


def test_attributes_keep_their_kind(read):
    nodes = (
        "balance;id;name;tier;active;opened;zip;same\n"
        "1.200,5;a;Ann;Gold;yes;31.01.2020;01234;x\n"
        ";b;;gold;no;01.02.2020;01234;x\n"
        "3;z;Zed;Gold;yes;;99999;x\n"
        "4;a;Again;Tin;no;;99999;x\n"
        "5;;Nobody;Tin;no;;99999;x\n"
    )
    graph = read(EDGES, nodes)
    attributes = graph.attributes
    assert list(graph.ids) == ["a", "b", "c", "d", "z"]
    assert list(graph.names) == ["Ann", "b", "c", "d", "Zed"]
    assert list(attributes) == ["balance", "tier", "active", "opened", "zip"]
    np.testing.assert_array_equal(attributes["balance"], [1200.5, np.nan, np.nan, np.nan, 3])
    assert attributes["tier"].dropna().tolist() == ["Gold"] * 3
    assert attributes["active"].dropna().tolist() == [True, False, True]
    assert attributes["opened"][1] == pd.Timestamp("2020-02-01")
    assert attributes["zip"].dtype == "category"
    facts = summary(graph)
    assert [facts[f"node_rows_{key}"] for key in ("read", "used", "repeated")] == [5, 3, 1]
    assert (facts["nodes_without_attributes"], facts["nodes_without_edges"]) == (2, 1)


def test_a_wide_table_of_counts_is_sparse(read):
    counts = pd.DataFrame(np.eye(200, 120, dtype=int)).rename_axis("id")
    graph = read(CHAIN, counts.to_csv())
    assert graph.sparse_attributes.shape == (200, 120) and graph.attributes.empty


@pytest.mark.parametrize(
    "labels",
    [
        "node,label\na,1\nb,0\n",
        "a,1.0\nb,0.0\nc,\n",
        "a fraud\nb benign\n",
        "id;is_fraud\na;TRUE\nb;False\nc;n/a\n",
        "status,account\nFraud.,a\nnot fraud,b\nunknown,c\n",
        "id,type\na,fraud\nb,normal\n",
        "node,label\na,0\na,1\nb,0\nstranger,1\n",
    ],
)
def test_labels_as_they_come(read, labels):
    assert read(EDGES, labels=labels).labels.tolist() == [1, 0, -1, -1]


@pytest.mark.parametrize(
    ("labels", "anomalous"),
    [("a,-1\nb,+1\n", "-1"), ("id,class\na,X\nb,Y\nb,Y\n", "x"), ("id,is_legit\na,0\nb,1\n", "0")],
)
def test_an_unclear_anomalous_value_is_asked_for(read, labels, anomalous):
    with pytest.raises(AmbiguousInput, match="--anomalous") as doubt:
        read(EDGES, labels=labels)
    assert anomalous in doubt.value.choices
    assert read(EDGES, labels=labels, anomalous=anomalous).labels.tolist() == [1, 0, -1, -1]


@pytest.mark.parametrize(
    "labels", ["a\nc\n", "account\na\nc\n", "account,\na,\nc,\n", "id,reason\na,theft\nc,tip-off\n"]
)
def test_a_list_of_anomalies_leaves_the_rest_unknown(read, labels):
    graph = read(EDGES, labels=labels)
    assert graph.labels.tolist() == [1, -1, 1, -1]
    assert any("unknown, not normal" in note for note in graph.import_report.notes)


def test_split_types_and_rings(read):
    labels = (
        "node,label,split,pattern,ring\na,1,Train,cycle,4\nb,0,val,,0\nc,1,test,fan,2\nx,0,,,\n"
    )
    graph = read(EDGES, labels=labels)
    assert graph.split.tolist() == [TRAIN, VALIDATION, TEST, UNASSIGNED]
    assert graph.anomaly_types.dropna().tolist() == ["cycle", "fan"]
    assert graph.planted_rings.tolist() == [4, 0, 2, 0]
    assert graph.import_report.counts["label_rows_matching_no_node"] == 1


def table_with_leaks():
    rng = np.random.default_rng(0)
    bad = np.arange(200) % 5 == 0
    return pd.DataFrame(
        {
            "id": range(200),
            "label": bad.astype(int),
            "closed_in": np.where(bad & (np.arange(200) < 120), rng.integers(1, 50, 200), -1),
            "state": np.where(bad, "frozen", "open"),
            "income": rng.normal(size=200) + bad,
            "type": rng.choice(["shop", "person"], 200),
        }
    )


def test_columns_that_give_the_label_away_are_left_out_unless_chosen(read):
    nodes = table_with_leaks().to_csv(index=False)
    graph = read(CHAIN, nodes)
    assert list(graph.attributes) == ["income", "type"]
    assert any("'closed_in', 'state'" in note for note in graph.import_report.notes)
    assert list(read(CHAIN, nodes, attributes=("state",)).attributes) == ["state"]
    with pytest.raises(InputError, match="another role"):
        read(CHAIN, nodes, attributes=("label",))


def test_test_labels_do_not_steer_the_choice_of_columns(read):
    nodes = table_with_leaks().assign(split=["train"] * 150 + ["test"] * 50)
    flipped = nodes.assign(label=nodes["label"].mask(nodes["split"] == "test", 1 - nodes["label"]))
    for table in (nodes, flipped):
        assert list(read(CHAIN, table.to_csv(index=False)).attributes) == ["income", "type"]


def test_a_column_of_decisions_is_never_taken_for_a_list_of_known_bad_ids(planted):
    cases = pd.DataFrame({"id": planted.ids[:20], "status": ["open", "closed"] * 10, "by": "x"})
    with pytest.raises(InputError, match="which column is the label"):
        as_graph(planted.without_truth(), labels=cases)


def masked(**masks):
    import torch
    from torch_geometric.data import Data

    return Data(
        edge_index=torch.tensor([[0, 1, 2], [1, 2, 3]]),
        y=torch.tensor([0, 1, 0, 1]),
        **{name: torch.tensor(mask, dtype=torch.bool) for name, mask in masks.items()},
    )


def test_of_several_splits_the_one_used_is_named_and_can_be_chosen():
    data = masked(
        train_mask=[[1, 0], [1, 0], [0, 1], [0, 1]], test_mask=[[0, 1], [0, 1], [1, 0], [1, 0]]
    )
    first, second = (as_graph(data, options=ReadOptions(split_seed=seed)) for seed in (None, 1))
    assert first.split.tolist() == [TRAIN, TRAIN, TEST, TEST]
    assert second.split.tolist() == [TEST, TEST, TRAIN, TRAIN]
    assert "holds 2 splits, and number 0 is used" in " ".join(first.import_report.notes)
    with pytest.raises(InputError, match="--split-seed cannot be 2"):
        as_graph(data, options=ReadOptions(split_seed=2))


def test_a_split_without_validation_is_not_called_obeyed():
    notes = as_graph(masked(train_mask=[1, 1, 1, 0], test_mask=[0, 0, 0, 1])).import_report.notes
    assert (
        "The given split has 3 training, 0 validation and 1 test nodes. "
        "A run that learns will set some training nodes aside for validation."
    ) in notes


def test_labels_as_numpy_saves_them_and_a_spreadsheets_day_numbers_on_nodes():
    edges = Upload("e.csv", b"from,to\na,b\nb,c\n")
    nodes = Upload("n.csv", b"id,opened,label\na,45292,1.000e+00\nb,45293,0.000e+00\nc,45300,0e+00")
    graph = read_graph(edges, nodes)
    assert graph.labels.tolist() == [1, 0, 0]
    assert str(graph.attributes["opened"][0].date()) == "2024-01-01"
