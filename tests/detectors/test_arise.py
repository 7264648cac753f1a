from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from scipy.special import expit

import gadengine
from benchmarks.data import load
from gadengine.detectors.arise import Arise
from gadengine.detectors.arise.contrast import Contrast, Inputs
from gadengine.detectors.arise.places import places
from gadengine.detectors.arise.regions import propose_regions, topology_scores
from gadengine.features import Features
from gadengine.kernels.walks import sample_subgraphs


@pytest.fixture
def inputs():
    rng = np.random.default_rng(0)
    dense, sparse = rng.normal(size=(41, 3)), rng.random((41, 20)) * (rng.random((41, 20)) < 0.2)
    dense[-1] = sparse[-1] = 0
    return Inputs(torch.tensor(dense).float(), sp.csr_array(sparse, dtype=np.float32))


def test_the_network_follows_equations_3_to_6(inputs):
    graph = gadengine.as_graph(nx.gnm_random_graph(40, 45, seed=0))
    model, x = Contrast(23, 8), inputs.raw().toarray()
    nodes, links = sample_subgraphs(graph.adjacency, np.arange(40), 0)
    with torch.no_grad():
        projected = inputs.project(nodes.ravel(), model.weight).view(40, 4, 8)
        own, other = model(model.query(projected[:, 0]), projected[:, 1:], torch.tensor(links))

    weight, bilinear = model.weight.detach().numpy(), model.bilinear.detach().numpy()
    readouts = []
    for row in (row[row >= 0] for row in nodes):
        a = graph.adjacency[row][:, row].toarray() + np.eye(len(row))
        d = np.diag(a.sum(axis=1) ** -0.5)
        masked = x[row] * (np.arange(len(row)) > 0)[:, None]
        readouts.append(np.maximum(d @ a @ d @ masked @ weight, 0).mean(axis=0))
    z = np.maximum(x @ weight, 0)
    for i in range(40):
        assert own[i].sigmoid() == pytest.approx(expit(z[i] @ bilinear @ readouts[i]), abs=1e-5)
        assert other[i].sigmoid() == pytest.approx(
            expit(z[i] @ bilinear @ readouts[i - 1]), abs=1e-5
        )


def test_the_sparse_gradient_is_the_dense_one(inputs):
    weight, nodes = torch.randn(23, 8, requires_grad=True), np.array([3, 3, 7, 12])
    plain = torch.tensor(inputs.raw().toarray()[nodes]) @ weight
    gradients = [
        torch.autograd.grad(out.square().sum(), weight)[0]
        for out in (inputs.project(nodes, weight), plain)
    ]
    assert torch.allclose(*gradients, atol=1e-4)


@pytest.mark.parametrize("size", ["nodes", "pairs"])
@pytest.mark.parametrize("averaging", [True, False])
@pytest.mark.parametrize(("first_k", "rounded"), [("up", np.ceil), ("down", np.floor)])
def test_topology_scores_follow_equations_1_2_8_and_9(size, averaging, first_k, rounded):
    network = nx.disjoint_union_all(
        [nx.gnm_random_graph(60, 70, seed=0), *map(nx.complete_graph, (5, 7, 9))]
    )
    network.add_edges_from([(60, 65), (66, 72), (0, 61)])
    graph = gadengine.as_graph(network)
    z = np.random.default_rng(0).random((len(graph), 5))
    regions = propose_regions(Features.of(graph), Arise(first_k=first_k))
    ours, _ = topology_scores(regions, z, Arise(size=size, averaging=averaging))

    rounds, expected = range(int(rounded(graph.degree.mean())), 9), np.zeros(len(graph))
    unit = z / np.linalg.norm(z, axis=1, keepdims=True)
    for k in rounds:
        for region in map(list, nx.connected_components(nx.k_core(network, k))):
            cosines = [unit[u] @ unit[v] for u, v in combinations(region, 2)]
            weight = len(region) if size == "nodes" else len(cosines)
            expected[region] += weight / (np.mean if averaging else np.sum)(cosines) / len(rounds)
    assert np.allclose(ours, expected, rtol=1e-4)


def test_each_module_finds_its_own_kind_of_anomaly(planted):
    run = gadengine.detect(planted, ["arise"])
    for alpha, kind in ((0, "topology"), (1, "attribute")):
        precision = run.evaluate(alpha).precision_at_k(kind)["arise"]
        assert precision.loc[30] > 0.5


def test_quality_on_cora(shared):
    metrics = gadengine.detect(shared / "graphs/cora.mat", ["arise"]).evaluate().metrics
    assert metrics.loc["arise", "auc"] > 0.93
    assert metrics.loc["arise", "average_precision"] > 0.70


def test_a_clique_in_a_bare_edge_list_ranks_first():
    bare = gadengine.as_graph(nx.gnm_random_graph(400, 600, seed=0))
    run = gadengine.detect(
        gadengine.inject(bare, gadengine.Injection(1, 10, attribute_anomalies=0)), ["arise"]
    )
    assert run.evaluate().metrics.loc["arise", "auc"] > 0.95


def test_places_follow_their_formula():
    network = nx.compose(nx.barabasi_albert_graph(60, 3, seed=0), nx.complete_graph(8))
    rows = nx.to_pandas_edgelist(network)
    rows["rating"] = np.random.default_rng(0).choice([-4, 1, 2], len(rows))
    graph = gadengine.as_graph(rows)
    a, d = graph.adjacency.toarray().astype(float), graph.degree
    closed = np.diag(a @ a @ a) / 2
    expected = [
        sum(d[v] * d[w] for v, w in combinations(row.nonzero()[0], 2)) / a.sum() for row in a
    ]
    ordinary = np.minimum((d + 2 * np.array(expected)) / (d + 2 * closed), 1)
    received = graph.edges.groupby("target")["rating"]
    trust = (received.sum() / received.agg(lambda r: r.abs().sum())).reindex(
        range(60), fill_value=1
    )
    x = np.linalg.matrix_power(np.eye(60) + (ordinary / d)[:, None] * a, 4)
    x = x @ np.random.default_rng(0).standard_normal((60, 64), np.float32)
    x = trust.clip(0).to_numpy()[:, None] * (x - x.mean(axis=0))
    assert np.allclose(
        places(Features.of(graph)), x / np.sqrt((x**2).sum(axis=1).mean()), atol=1e-4
    )


@pytest.mark.parametrize("name", ["bitcoin_otc", "amlsim_transactions"])
def test_a_bare_edge_list_is_ranked_the_right_way_up(shared, name):
    run = gadengine.detect(load(shared, name), gadengine.make_detector("arise", rounds=32))
    assert run.evaluate().metrics.loc["arise", "auc"] > 0.6
