from dataclasses import replace
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import Injection, inject
from gadengine.evaluation.metrics import ring_recovery
from gadengine.experiments.profiles import copy_attributes
from gadengine.experiments.shuffling import shuffle_edges
from gadengine.runs.run import member_positions


def rings(graph):
    return gadengine.detect(graph, ["rings"])


def recovered(run):
    ranked = [member_positions(run, number) for number in run.substructures()["substructure"]]
    return ring_recovery(run.graph.planted_rings, ranked)


def confident_groups(run):
    sure = run.groups.loc[run.groups["confident"], "substructure"]
    return {frozenset(run.members_of(number)) for number in sure}


def with_links(graph, pairs, **columns):
    added = pd.DataFrame(pairs, columns=["source", "target"]).assign(**columns)
    return replace(graph, events=pd.concat([graph.edges, added], ignore_index=True))


@pytest.mark.parametrize("attributes", [True, False])
@pytest.mark.parametrize(
    "injection",
    [
        Injection(4, 10, attribute_anomalies=0),
        Injection(3, 16, 24, 0.5, 0.6, attribute_anomalies=0),
        Injection(0, blocks=3, block_size=10, density=0.7, camouflage=1, attribute_anomalies=0),
    ],
    ids=["cliques", "half density", "camouflaged blocks"],
)
def test_each_planted_group_comes_back_on_its_own(communities, injection, attributes):
    graph = communities if attributes else replace(communities, attributes=pd.DataFrame())
    run = rings(inject(graph, injection, 3))
    assert recovered(run) > 0.9
    leading = run.substructures()["substructure"][: injection.rings + injection.blocks]
    assert all(run.graph.labels[member_positions(run, number)].mean() > 0.9 for number in leading)
    assert 0 < len(confident_groups(run)) <= len(leading)


def test_rings_are_found_in_a_dense_graph():
    dense = gadengine.as_graph(nx.gnp_random_graph(1500, 0.06, seed=0))
    assert (
        recovered(rings(inject(dense, Injection(3, 22, density=0.85, attribute_anomalies=0))))
        > 0.95
    )


def test_friends_are_no_strong_lead_but_strangers_and_clones_are(communities):
    alike, unlike = range(12), range(125, 600, 40)
    graph = with_links(communities, [*combinations(alike, 2), *combinations(unlike, 2)])
    friends, strangers = (frozenset(graph.ids[list(nodes)]) for nodes in (alike, unlike))
    assert confident_groups(rings(graph)) == {strangers}
    cloned = copy_attributes(graph, np.array(alike), np.zeros(12, int))
    run = rings(cloned)
    assert confident_groups(run) == {friends, strangers}
    said = {frozenset(run.members_of(n)): " ".join(gadengine.group_reasons(run, n)) for n in (1, 2)}
    assert (
        "than those of friends" in said[friends] and "than those of friends" not in said[strangers]
    )


def test_negative_ratings_are_evidence_but_not_ties(communities):
    rated = replace(communities, events=communities.edges.assign(rating=1.0), directed=True)
    feud = list(combinations(range(125, 600, 40), 2))
    run = rings(with_links(rated, [*feud, *((rater, 0) for rater in range(300, 330))], rating=-1.0))
    assert not confident_groups(run)
    assert run.score().argmax() == 0


def test_a_group_carries_its_evidence(planted):
    run = rings(planted)
    group, degree = run.groups.iloc[0], planted.degree[member_positions(run, 1)]
    expected = sum(a * b for a, b in combinations(degree, 2)) / planted.degree.sum()
    assert (group["links"], group["possible"]) == (45, 45)
    assert group["expected"] == pytest.approx(expected)
    assert group["likeness"] < 0.3 and group["closeness"] < 1.5 and group["false_alarms"] < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_graph_holds_no_confident_group(sample, planted, seed):
    for graph in (sample, planted, gadengine.as_graph(nx.barabasi_albert_graph(2000, 8, seed))):
        assert not confident_groups(rings(shuffle_edges(graph, seed)))


@pytest.mark.parametrize("attributes", [True, False])
def test_names_row_order_and_units_change_no_ranking(sample, attributes):
    graph = sample if attributes else replace(sample, attributes=pd.DataFrame())
    order = np.random.default_rng(0).permutation(len(graph))
    position = np.argsort(order)
    edges = graph.edges.sample(frac=1, random_state=0, ignore_index=True)
    edges = edges.assign(
        source=position[edges["source"]],
        target=position[edges["target"]],
        amount=edges["amount"] * 100,
        time=(edges["time"] - edges["time"].min()).dt.total_seconds() / 3600,
    )
    table = graph.attributes.iloc[order].reset_index(drop=True) if attributes else pd.DataFrame()
    renamed = rings(gadengine.Graph("new " + graph.ids[order], edges, True, attributes=table))
    original = rings(graph)
    assert [set(renamed.members_of(number)) for number in renamed.groups["substructure"]] == [
        {f"new {node}" for node in original.members_of(number)}
        for number in original.groups["substructure"]
    ]
    np.testing.assert_allclose(renamed.score(), original.score()[order], atol=1e-4)


def test_the_samples_schemes_are_found_with_their_kinds_and_nothing_else(sample):
    run = rings(sample)
    kinds = {"clique": "ring", "loose ring": "ring"}
    sure = run.groups[run.groups["confident"]]
    for group in sure.itertuples():
        truth = pd.Series(sample.anomaly_types[member_positions(run, group.substructure)]).mode()[0]
        assert group.kind == kinds.get(truth, truth)
    assert len(sure) == sample.planted_rings.max()
    assert recovered(run) > 0.95


@pytest.mark.parametrize("column", ["amount", "time"])
def test_a_fan_is_found_from_times_or_amounts_alone(communities, column):
    values = np.random.default_rng(0).uniform(0, 1000, len(communities.edges))
    graph = replace(communities, events=communities.edges.assign(**{column: values}), directed=True)
    senders = range(30, 600, 50)
    run = rings(
        with_links(
            graph, [(sender, 0) for sender in senders], **{column: np.linspace(500, 502, 12)}
        )
    )
    assert confident_groups(run) == {frozenset(graph.ids[[0, *senders]])}
    assert run.groups["kind"][0] == "fan-in"


@pytest.mark.parametrize("payments", [True, False])
def test_no_group_is_a_near_duplicate(sample, payments):
    """Schemes may share accounts, so it is their rows that must differ."""
    run = rings(sample if payments else replace(sample, events=sample.events[["source", "target"]]))
    held = run.by_row.of if payments else partial(member_positions, run)
    groups = [set(held(number)) for number in run.groups["substructure"]]
    assert all(len(a & b) <= max(len(a), len(b)) / 2 for a, b in combinations(groups, 2))


@pytest.mark.parametrize(
    ("name", "auc", "precision", "recovery"),
    [
        ("cora", 0.985, 0.89, 0.95),
        ("dblp_hard", 0.95, 0.8, 0.95),
        ("pubmed_edges_only", 0.99, 0.93, 0.95),
        ("blogcatalog", 0.96, 0.78, 0.9),
        ("wiki_blocks", 0.99, 0.92, 0.9),
    ],
)
def test_quality_on_public_graphs(shared, name, auc, precision, recovery):
    run = rings(shared / f"graphs/{name}.mat")
    metrics = run.evaluate().metrics.loc["rings"]
    assert metrics["auc"] > auc
    assert metrics["average_precision"] > precision
    assert recovered(run) > recovery


def test_a_flows_figures_are_those_of_its_rows_not_of_their_means(communities):
    rng, size = np.random.default_rng(0), len(communities.edges)
    edges = communities.edges.assign(
        time=rng.uniform(0, 1200, size), amount=rng.uniform(1, 900, size)
    )
    pairs = [(sender, 0) for sender in range(30, 600, 50)] * 2
    fan = {"time": np.linspace(510, 516.5, 24), "amount": np.repeat([950.25, 990.75], 12)}
    run = rings(with_links(replace(communities, events=edges, directed=True), pairs, **fan))
    assert gadengine.group_reasons(run, 1)[:2] == [
        "From time 510 to 516.5, n0 received 23,292 in 24 payments from 12 accounts.",
        "The 24 payments are for 950.25 to 990.75 each; 24 lie just under 1,000.",
    ]
