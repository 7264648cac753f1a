import subprocess
import sys
from dataclasses import replace
from threading import Event

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import gadengine
from gadengine import Cancelled, InputError, detect, make_detector
from gadengine.detectors.registry import DETECTORS


def test_the_same_seed_gives_the_same_result(planted, quick):
    first, again, other = (detect(planted, quick, seed=seed).scores() for seed in (1, 1, 2))
    assert list(first) == ["node", "rank", "score", *DETECTORS]
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert not first["arise"].equals(other["arise"])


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
def test_tiny_and_uniform_graphs_give_finite_scores(network, extras, tmp_path, quick):
    graph = gadengine.as_graph(network)
    labels = (np.arange(len(graph)) % 2).astype(np.int8)
    alike = pd.DataFrame({"same": np.ones(len(graph))}) if extras else pd.DataFrame()
    graph = replace(
        graph,
        events=graph.edges.assign(**extras),
        directed=bool(extras),
        labels=labels,
        attributes=alike,
    )
    gadengine.save_run(detect(graph, quick), tmp_path)
    run = gadengine.load_run(tmp_path)
    assert np.isfinite(run.scores().drop(columns="node").to_numpy(float)).all()
    assert gadengine.node_reasons(run, graph.ids[0])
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


def test_a_bare_edge_list_runs_and_says_that_attributes_were_derived(quick):
    run = detect(nx.to_pandas_edgelist(nx.karate_club_graph())[["source", "target"]], quick[:2])
    assert "derived from its edges" in run.notes[-1]
    assert run.to_pyg().score.shape == (34,)


def test_progress_is_reported_and_cancelling_stops_the_run(planted, quick):
    cancel, seen, interims = Event(), [], []

    def progress(name, share):
        seen.append(name)
        if name == "arise" and share > 0:
            cancel.set()

    with pytest.raises(Cancelled):
        detect(planted, quick, progress=progress, cancel=cancel, interim=interims.append)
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


def test_two_settings_of_one_detector_both_get_a_column(planted, tmp_path):
    short, long = (make_detector("arise", epochs=epochs, rounds=4) for epochs in (1, 4))
    gadengine.save_run(detect(planted, [short, long]), tmp_path)
    run = gadengine.load_run(tmp_path)
    assert [settings["epochs"] for settings in run.settings["detectors"].values()] == [1, 4]
    for column, detector in (("arise", short), ("arise_2", long)):
        assert np.array_equal(run.score(column), detect(planted, [detector]).score())
    assert set(run.substructures()["detector"]) == {"arise", "arise_2"}


def test_a_second_setting_is_measured_but_does_not_count_twice(planted, quick):
    run = detect(planted, ["rings", quick[2], make_detector("amnet", epochs=2)])
    assert list(run.blend.coefficients) == ["rings", "amnet"]
    assert "amnet_2" in run.evaluate().metrics.index


def test_a_run_keeps_its_fitted_detectors_and_leaves_the_callers_alone(
    planted, planted_twin, quick
):
    run = detect(planted, quick)
    assert not hasattr(quick[3], "folds_")
    score = run.detectors["trees"].score(planted_twin.without_truth())
    assert roc_auc_score(planted_twin.labels, score) > 0.85


def test_a_detector_added_later_changes_neither_ranking_nor_group_numbers(planted, quick):
    run = detect(planted, ["rings", quick[3]])
    more = gadengine.add_detectors(run, quick[1])
    assert np.array_equal(more.score(), run.score())
    assert np.array_equal(more.score("arise"), detect(planted, quick[1]).score())
    assert more.members_of(1).equals(run.members_of(1))
    assert more.evaluate().basis == run.evaluate().basis
    with pytest.raises(InputError, match="learns from labels"):
        gadengine.add_detectors(run, "amnet")
