"""What holds for every detector, and for the call that runs them."""

import subprocess
import sys
from dataclasses import replace
from threading import Event

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import Cancelled, InputError, detect, make_detector
from gadengine.detectors import DETECTORS
from gadengine.detectors.contract import Task
from gadengine.detectors.trees import tree_inputs
from gadengine.features import Features
from gadengine.graph import TEST, TRAIN, VALIDATION
from gadengine.graph.splits import Supervision, stratified_split


def quick():
    return [
        "rings",
        make_detector("arise", epochs=3, rounds=4),
        make_detector("amnet", epochs=15),
        make_detector("trees", trees=8, boosting_rounds=8),
        "proximity",
    ]


def test_the_same_seed_gives_the_same_result(planted):
    first, again, other = (detect(planted, quick(), seed=seed).scores() for seed in (1, 1, 2))
    assert list(first) == ["node", "rank", "score", *DETECTORS]
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert not first["arise"].equals(other["arise"])


def test_test_labels_change_no_score(planted):
    split = stratified_split(planted.labels, 0)
    flipped = np.where(split == TEST, 1 - planted.labels, planted.labels)
    first, second = (
        detect(replace(planted, labels=labels, split=split), quick())
        for labels in (planted.labels, flipped)
    )
    pd.testing.assert_frame_equal(first.scores(), second.scores(), check_exact=True)


def test_label_free_scores_ignore_all_labels(planted):
    runs = detect(planted, quick()), detect(planted.without_truth(), quick()[:2])
    for name in ("rings", "arise"):
        assert np.array_equal(runs[0].score(name), runs[1].score(name))


def test_shuffled_labels_teach_nothing(sample):
    labels = (np.random.default_rng(0).random(len(sample)) < 0.3).astype(np.int8)
    metrics = detect(replace(sample, labels=labels)).evaluate().metrics
    assert (metrics.loc[["score", "amnet", "trees"], "auc"] - 0.5).abs().max() < 0.07


def test_a_nodes_own_label_never_reaches_its_features(planted):
    earlier, features = detect(planted, ["rings"]).detections, Features(planted)

    def row(labels, node):
        supervision = Supervision.of(labels, np.full(len(labels), TRAIN))
        return tree_inputs(Task(planted, features, supervision, 0, "cpu", earlier, print))[node]

    for node in (0, int(planted.degree.argmax())):
        flipped = planted.labels.copy()
        flipped[node] ^= 1
        assert np.array_equal(row(planted.labels, node), row(flipped, node))


@pytest.mark.parametrize(
    "network",
    [
        nx.path_graph(2),
        nx.star_graph(30),
        nx.complete_graph(12),
        nx.cycle_graph(40),
        nx.complete_bipartite_graph(9, 9),
    ],
    ids=["one edge", "star", "clique", "cycle", "biclique"],
)
@pytest.mark.parametrize(
    "extras", [{}, {"amount": 5.0, "time": 1.0}, {"rating": -1.0}, {"amount": np.nan}], ids=str
)
def test_tiny_and_uniform_graphs_give_finite_scores(network, extras, tmp_path):
    graph = gadengine.as_graph(network)
    labels = (np.arange(len(graph)) % 2).astype(np.int8)
    alike = pd.DataFrame({"same": np.ones(len(graph))}) if extras else pd.DataFrame()
    graph = replace(
        graph,
        edges=graph.edges.assign(**extras),
        directed=bool(extras),
        labels=labels,
        attributes=alike,
    )
    gadengine.save_run(detect(graph, quick()), tmp_path)
    run = gadengine.load_run(tmp_path)
    assert np.isfinite(run.scores().drop(columns="node").to_numpy(float)).all()
    assert gadengine.node_reasons(run, 0)
    assert all(gadengine.group_reasons(run, number) for number in run.groups["substructure"])


def test_with_too_few_labels_amnet_says_how_many_and_the_rest_runs(planted):
    labels = np.full(len(planted), -1, np.int8)
    labels[np.flatnonzero(planted.labels == 1)[:2]] = 1
    run = detect(replace(planted, labels=labels))
    assert list(run.detections) == ["rings", "proximity"]
    assert "AMNet did not run: it needs 5 anomalous and 5 normal labels" in run.notes[0]
    assert run.evaluate() is None


@pytest.mark.parametrize("each", [1, 3, 6, 12])
def test_a_handful_of_labels_does_not_spoil_the_ranking(sample, each):
    rng, labels = np.random.default_rng(each), np.full(len(sample), -1, np.int8)
    for label in (0, 1):
        labels[rng.choice(np.flatnonzero(sample.labels == label), each, replace=False)] = label
    top = np.argsort(-detect(replace(sample, labels=labels)).score())[:100]
    assert sample.labels[top].mean() > 0.9


def test_a_split_without_test_rows_holds_nothing_out_and_measures_nothing_learned(planted):
    run = detect(replace(planted, split=np.full(len(planted), TRAIN)))
    assert not (run.split == TEST).any()
    assert list(run.evaluate().metrics.index) == ["rings", "degree", "degree and norm"]


def test_a_bare_edge_list_runs_and_says_that_attributes_were_derived():
    run = detect(nx.to_pandas_edgelist(nx.karate_club_graph())[["source", "target"]], quick()[:2])
    assert "derived from its edges" in run.notes[0]
    assert run.to_pyg().score.shape == (34,)


def test_alpha_fuses_scores_and_substructures_anew(sample_run):
    nodes = sample_run.detections["arise"].nodes
    assert np.allclose(
        sample_run.score("arise", 0.3), 0.7 * nodes["topology"] + 0.3 * nodes["attribute"]
    )
    low, high = (
        sample_run.substructures(alpha, "rings")["substructure"].tolist() for alpha in (0, 1)
    )
    assert low != high
    assert sorted(low) == sorted(high)


def test_labels_rerank_the_substructures(sample_run):
    with_labels, without = (
        sample_run.substructures(ranking=name)["substructure"].tolist()
        for name in ("score", "rings")
    )
    assert with_labels != without


def test_progress_is_reported_and_cancelling_stops_the_run(planted):
    cancel, seen, interims = Event(), [], []

    def progress(name, share):
        seen.append(name)
        if name == "arise" and share > 0:
            cancel.set()

    with pytest.raises(Cancelled):
        detect(planted, quick(), progress=progress, cancel=cancel, interim=interims.append)
    assert set(seen) == {"rings", "arise"}
    assert [list(run.detections) for run in interims] == [["rings"]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"alpha": 2}, "alpha"),
        ({"seed": -1}, "seed"),
        ({"device": "tpu"}, "device"),
        ({"detectors": ["nope"]}, "Choose from"),
    ],
)
def test_bad_options_are_named(planted, options, words):
    with pytest.raises(InputError, match=words):
        detect(planted, **options)


def test_a_run_that_cannot_fit_is_refused_before_it_starts(planted, monkeypatch):
    memory = type("Memory", (), {"available": 1000})
    monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
    with pytest.raises(InputError, match="more memory"):
        detect(planted)


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys, gadengine, gadengine.cli
assert not {"torch", "numba", "pandas"} & set(sys.modules)
gadengine.detect(__import__("pandas").DataFrame({"source": [1, 2], "target": [2, 3]}))
assert not {"torch", "sklearn", "streamlit", "plotly", "pyvis", "platformdirs"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("part", [TRAIN, VALIDATION])
def test_a_split_that_lacks_a_part_still_trains(planted, part):
    split = np.where(np.arange(len(planted)) % 3 == 0, TEST, part)
    assert "amnet" in detect(replace(planted, split=split), quick()).evaluate().metrics.index


def test_a_column_of_decisions_is_never_taken_for_a_list_of_known_bad_ids(planted):
    cases = pd.DataFrame({"id": planted.ids[:20], "status": ["open", "closed"] * 10, "by": "x"})
    with pytest.raises(InputError, match="which column is the label"):
        gadengine.as_graph(planted.without_truth(), labels=cases)
