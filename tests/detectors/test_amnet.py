from dataclasses import replace
from math import comb

import networkx as nx
import numpy as np
import pytest
import torch

import gadengine
from gadengine.detectors.amnet import BASELINES
from gadengine.detectors.amnet.filters import chebyshev_terms, normalised_adjacency, responses
from gadengine.detectors.amnet.model import Network, margin_violation
from gadengine.graph.splits import stratified_split
from gadengine.review.insides import attention_by_class


@pytest.mark.parametrize("order", [1, 5, 12])
def test_filters_are_the_restricted_bernstein_polynomials(order):
    network = nx.connected_watts_strogatz_graph(30, 4, 0.3, seed=0)
    laplacian = nx.normalized_laplacian_matrix(network).toarray() / 2
    x, model = torch.randn(30, 4), Network(4, 8, 2, order, restricted=True)
    torch.nn.init.normal_(model.theta)
    operator = normalised_adjacency(gadengine.as_graph(network).adjacency, torch.device("cpu"))
    coefficients = model.coefficients().detach()
    ours = torch.tensordot(coefficients, torch.stack(list(chebyshev_terms(operator, x, order))), 1)

    power = np.linalg.matrix_power
    bases = [
        comb(order, m) * power(laplacian, m) @ power(np.eye(30) - laplacian, order - m)
        for m in range(order + 1)
    ]
    filters = np.tensordot(model.theta.sigmoid().detach().numpy(), bases, 1)
    assert np.allclose(ours, filters @ x.numpy(), atol=1e-4)
    eigenvalues, vectors = np.linalg.eigh(laplacian)
    assert np.allclose(
        responses(coefficients.numpy(), eigenvalues)[0],
        np.diag(vectors.T @ filters[0] @ vectors),
        atol=1e-4,
    )


def test_the_margin_follows_equation_9():
    attention = torch.tensor([[0.9, 0.9, 0.2], [0.1, 0.1, 0.8]])
    violation = margin_violation(attention, torch.tensor([1.0, 0.0, 0.0]), 0.1)
    assert violation.tolist() == pytest.approx([0.9, 0, 0.7])


def test_the_filters_do_not_collapse_and_anomalies_attend_to_the_high_pass(sample_run):
    runs = sample_run, *(gadengine.detect(sample_run.graph, "amnet", seed=seed) for seed in (1, 2))
    filters = sum(run.detections["amnet"].tables["filters"] for run in runs) / len(runs)
    assert filters["filter_0"].iloc[0] > filters["filter_0"].iloc[-1] + 0.3
    assert filters["filter_1"].iloc[-1] > filters["filter_1"].iloc[0] + 0.3
    by_class, basis = attention_by_class(sample_run, "amnet", np.full(len(sample_run.graph), -1))
    assert basis == "held-out"
    assert by_class["anomalous"].mean() > by_class["normal"].mean() + 0.1


def test_a_personal_filter_is_the_attention_weighted_mix(sample_run):
    found = sample_run.detections["amnet"]
    node, filters = found.nodes.iloc[5], found.tables["filters"]
    mix = node["attention_0"] * filters["filter_0"] + node["attention_1"] * filters["filter_1"]
    assert np.allclose(sample_run.personal_filter(sample_run.graph.ids[5]), mix)


def test_training_stops_early_and_keeps_the_best_epoch(planted):
    run = gadengine.detect(planted, [gadengine.make_detector("amnet", patience=5)])
    history = run.detections["amnet"].tables["history"]
    merit = history["auc"] + history["average_precision"]
    assert len(history) == merit.idxmax() + 1 + 5
    assert merit[history["kept"]].item() == merit.max()


@pytest.mark.parametrize("network", ["chebyshev", *BASELINES])
def test_every_variant_learns_through_the_same_loop(planted, network):
    graph = replace(planted, split=stratified_split(planted.labels, 0))
    run = gadengine.detect(graph, [gadengine.make_detector("amnet", network=network, epochs=60)])
    assert run.evaluate().metrics.loc["amnet", "auc"] > 0.65


def test_a_general_gnn_has_its_own_training_unless_told_otherwise():
    own, general = (
        gadengine.make_detector("amnet", network=n).settings for n in ("bernstein", "gcn")
    )
    assert general["weight_decay"] < own["weight_decay"] and general["epochs"] > own["epochs"]
    assert gadengine.make_detector("amnet", network="gcn", epochs=7).training.epochs == 7
