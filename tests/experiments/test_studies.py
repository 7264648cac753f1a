"""Each study against its own plain statement: plant, detect, and ask scikit-learn."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

import gadengine
from gadengine import Injection, InputError, detect, inject, run_studies
from gadengine.experiments.injection import thin_rings
from gadengine.experiments.presets import STUDIES
from gadengine.experiments.studies import best_alphas
from gadengine.graph import TEST
from gadengine.graph.splits import stratified_split

SHORT = {"arise": {"epochs": 4, "rounds": 4}, "amnet": {"epochs": 5}}
RECIPE = Injection(3, 8, 14, 0.6, attribute_anomalies=30)


def short(name, **settings):
    return gadengine.make_detector(name, **SHORT.get(name, {}) | settings)


def studied(graph, names, **options):
    return run_studies(graph, names, settings=SHORT, **options)


@pytest.fixture(scope="module")
def plain_studies(communities):
    return studied(communities, list(STATEMENTS), seeds=2, injection=RECIPE)


@pytest.fixture(scope="module")
def sweeps(planted):
    results = studied(planted, ["alpha", "precision"], seeds=1)
    return dict(list(results.groupby("study")))


def held_out(statement):
    """On the test nodes of a 40/20/40 split."""

    def measured(graph, seed):
        split = stratified_split(graph.labels, seed, (0.4, 0.2, 0.4))
        return [values[split == TEST] for values in statement(replace(graph, split=split), seed)]

    return measured


def by(name, fuse=None, **settings):
    def measured(graph, seed):
        run = detect(graph, short(name, **settings), seed=seed)
        parts = run.detections[name].nodes
        score = run.score() if fuse is None else fuse(parts["topology"], parts["attribute"])
        return graph.labels, np.asarray(score)

    return measured


def trivial(graph, seed):
    norm = np.linalg.norm(gadengine.Features.of(graph).attributes, axis=1)
    return graph.labels, np.maximum(rankdata(graph.degree), rankdata(norm))


def thinned(name):
    return lambda graph, seed: by(name)(thin_rings(graph, 0.1, seed), seed)


STATEMENTS = {
    "detectors": [*map(held_out, (by("arise"), by("rings"), by("amnet"), trivial))],
    "edge-drop": [thinned("arise"), thinned("rings")],
    "similarity": [by("arise", similarity="attributes"), by("arise")],
    "regions": [
        by("arise", regions=regions)
        for regions in ("greedy-modularity", "label-propagation", "louvain", "k-core")
    ],
    "size": [
        by("arise", size=size, averaging=averaging)
        for size, averaging in (
            ("pairs", True),
            ("nodes", False),
            ("pairs", False),
            ("nodes", True),
        )
    ],
    "fusion": [by("arise", np.maximum), by("arise", np.add), by("arise")],
    "amnet-ablation": [
        held_out(by("amnet", **own)) for own in ({"network": "chebyshev"}, {"beta": 0}, {})
    ],
    "amnet-filters": [
        held_out(by("amnet", filters=k, order=m))
        for k, m in ((1, 5), (2, 2), (2, 5), (2, 8), (3, 5), (4, 5))
    ],
    "gnn-baselines": [
        held_out(by("amnet", network=network))
        for network in ("gcn", "graphsage", "gat", "gin", "bernstein")
    ],
}


@pytest.mark.parametrize("name", [name for name in STUDIES if STUDIES[name].sweep is None])
def test_each_variant_has_the_mean_and_spread_of_its_statement(communities, plain_studies, name):
    results = plain_studies[plain_studies["study"] == name]
    assert set(results["measured_on"]) == {"planted anomalies"}
    for label, statement in zip(STUDIES[name].variants, STATEMENTS[name], strict=True):
        pairs = [statement(inject(communities, RECIPE, seed), seed) for seed in (0, 1)]
        values = [(roc_auc_score(*pair), average_precision_score(*pair)) for pair in pairs]
        found = results[results["variant"] == label]
        assert found["mean"].tolist() == pytest.approx(np.mean(values, axis=0), abs=1e-5)
        assert found["spread"].tolist() == pytest.approx(np.std(values, 0, ddof=1), abs=1e-5)


def test_cliques_in_a_bare_tree_are_found_without_a_mistake():
    tree = gadengine.as_graph(nx.random_labeled_tree(600, seed=0))
    results = studied(tree, ["alpha"], seeds=2).query("x == 0")
    assert results["mean"].tolist() == [1.0] * 4
    assert tree.labels is None


def test_a_study_reports_what_detect_gives_and_marks_a_picked_alpha(planted, sweeps):
    results = sweeps["alpha"]
    point = results.query("variant == 'Rings' and x == 0.3 and metric == 'auc'")["mean"].item()
    assert point == pytest.approx(
        roc_auc_score(planted.labels, detect(planted, "rings").score(alpha=0.3))
    )
    best = results.query("variant == 'Rings' and metric == 'auc'").nlargest(1, "mean").iloc[0]
    assert best_alphas(results)[1].startswith(
        f"Rings: the best alpha is {best['x']:g} (AUC {best['mean']:.3f})"
    )
    assert all("looking at the labels" in sentence for sentence in best_alphas(results))


def test_each_ratio_plants_its_own_mix(communities):
    results = studied(communities, ["ratios"], seeds=1).query("metric == 'auc' and x == 0")
    for label, rings in (("9:1", 9), ("1:1", 5), ("1:9", 1)):
        graph = inject(communities, Injection(rings, attribute_anomalies=150 - 15 * rings))
        expected = roc_auc_score(*by("arise", lambda topology, _: topology)(graph, 0))
        assert results.loc[results["variant"] == label, "mean"].item() == pytest.approx(expected)


def test_precision_by_type_counts_the_top_k(planted, sweeps):
    results = sweeps["precision"].set_index(["variant", "x"])["mean"]
    run = detect(planted, short("arise"))
    for alpha in (0.2, 0.8):
        top = planted.anomaly_types[np.argsort(-run.score(alpha=alpha))[:41]]
        for kind in ("topology", "attribute"):
            assert results[f"Alpha {alpha}, {kind}", 41] == pytest.approx(np.mean(top == kind))


def test_an_unknown_study_lists_the_others(planted):
    with pytest.raises(InputError, match="amnet-ablation"):
        run_studies(planted, ["nope"])
