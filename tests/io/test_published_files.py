import pytest

from gadengine.io import AmbiguousInput, ReadOptions, preview, read_graph, summary

COUNTS = [
    (["soc-sign-bitcoinotc.csv"], 5_881, 21_492),
    (["amlsim20k_transactions.csv", "amlsim20k_nodes.csv"], 20_000, 117_021),
    (["amlsim_tx.csv", "amlsim_accounts.csv"], 30, 37),
    (["amlsim_tx.csv", "amlsim_accounts.csv", "amlsim_alerts.csv"], 30, 37),
    (["finbench_transfers.csv"], 2_113, 1_172),
    (["wiki-Vote.txt"], 7_115, 100_762),
    (["out.subelj_euroroad_euroroad"], 1_174, 1_417),
    (["got-edges.csv", "got-nodes.csv"], 107, 352),
    (["neo4j_rels.csv"], 20, 20),
    (["galFiltered.sif"], 330, 358),
    (["chesapeake.mtx"], 39, 170),
    (["airlines.graphml"], 235, 1_297),
    (["LesMiserables.gexf"], 77, 254),
    (["polbooks.gml"], 105, 441),
    (["USAir97.net"], 332, 2_126),
    (["miserables.json"], 77, 254),
    (["../graphs/cora.mat"], 2_708, 5_803),
]


@pytest.mark.parametrize(("names", "nodes", "edges"), COUNTS, ids=["+".join(c[0]) for c in COUNTS])
def test_counts_with_and_without_the_previews_proposals(shared, names, nodes, edges):
    files = [shared / "files" / name for name in names]
    facts = summary(read_graph(*files))
    assert (facts["nodes"], facts["edges"]) == (nodes, edges)
    parts = ("edges", "repeats_merged", "self_loops", "rows_with_blank_end")
    assert facts["rows_read"] == sum(facts[part] for part in parts)
    proposal = preview(*files)
    assert not proposal.questions and not proposal.problem
    again = summary(read_graph(*files, options=proposal.options))
    assert again | {"notes": []} == facts | {"notes": []}


def test_overlapping_ids_of_a_bipartite_graph(shared):
    graph = read_graph(shared / "files/filmtrust_ratings.txt", options=ReadOptions(bipartite=True))
    assert (len(graph), graph.edge_count) == (3_579, 35_494)
    assert "rating" in graph.events and "amount" not in graph.events


def test_signed_ratings_with_labels_of_unclear_sign(shared):
    edges, labels = shared / "files/soc-sign-bitcoinotc.csv", shared / "files/otc_gt.csv"
    with pytest.raises(AmbiguousInput, match="--anomalous: '-1', '1'"):
        read_graph(edges, labels=labels)
    graph = read_graph(edges, labels=labels, options=ReadOptions(anomalous="-1"))
    assert (graph.labels >= 0).sum() == 316
    assert graph.edges["rating"].min() == -10
    assert graph.edges["time"].min().year == 2010


def test_a_leaking_column_is_left_out_and_named(shared):
    files = shared / "files"
    graph = read_graph(files / "amlsim20k_transactions.csv", files / "amlsim20k_nodes.csv")
    assert list(graph.attributes) == ["init_balance"]
    assert any("fraudStep" in note for note in graph.import_report.notes)


def test_gephis_label_is_a_name(shared):
    graph = read_graph(shared / "files/got-edges.csv", shared / "files/got-nodes.csv")
    assert graph.labels is None and graph.names is not None


def test_ground_truth_of_a_benchmark_matrix(shared):
    graph = read_graph(shared / "graphs/cora.mat")
    assert graph.anomaly_types.value_counts().to_dict() == {"attribute": 75, "topology": 75}
    assert graph.planted_rings.max() == 5
    assert graph.sparse_attributes.shape == (2_708, 1_433)
    assert graph.attributes.empty and not graph.directed
    assert list(graph.ids[:11]) == [str(node) for node in range(11)]


CASES = {
    "two_part_ids.csv": {"nodes": 4, "edges": 3, "rows": 4, "anomalous_rows": 1},
    "mobile_money.csv": {"rows": 5, "anomalous_rows": 2},
    "statement.csv": {"nodes": 4, "rows": 3},
    "signups.csv": {"nodes": 5, "edges": 2},
    "week1.csv week2.csv": {"nodes": 4, "edges": 3, "rows": 4},
    "relations.mat": {"edges": 4, "links_by_relation": {"rur": 2, "rsr": 3}},
    "two_mode.net": {"nodes": 5, "edges": 4},
    "dated.gexf": {"nodes": 3, "edges": 2},
    "nested.graphml": {"nodes": 4, "edges": 3},
    "graphology.json": {"directed": False, "attributes": ["age"]},
    "pygod_labels.npz": {"anomalous": 3},
    "address_case.csv": {"nodes": 4},
    "float_ids.csv": {"nodes": 3, "edges": 3},
    "null_words.csv": {"rows_with_blank_end": 5},
    "matrix_numbered.csv": {"nodes": 5, "edges": 5},
    "index_links_numeric.json": {"nodes": 4},
}


@pytest.mark.parametrize("names", CASES)
def test_the_counts_of_the_hard_cases(shared, names):
    files = [shared / "cases" / name for name in names.split()]
    for options in (ReadOptions(), preview(files).options):
        assert summary(read_graph(files, options=options)).items() >= CASES[names].items()
