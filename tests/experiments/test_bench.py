"""The bench against detect and scikit-learn, and under failures."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve
from sklearn.pipeline import make_pipeline

import gadengine
from gadengine import InputError, bench, detect
from gadengine.cli import main
from gadengine.detectors.outside import as_detector
from gadengine.experiments.bench.contenders import Contender
from gadengine.experiments.bench.protocols import Arena
from gadengine.graph import TEST, TRAIN, VALIDATION
from gadengine.graph.splits import stratified_split


def test_rows_are_what_detect_and_scikit_learn_give_on_one_split(planted, planted_twin):
    detectors = {
        "score": "score",
        "forest": IsolationForest(n_estimators=10),
        "learner": RandomForestClassifier(10),
    }
    graphs = {"a": planted, "b": planted_twin}
    results = bench(graphs, detectors, seeds=2, split_seed=4)
    rows = results.rows.set_index(["graph", "detector", "seed"])
    assert len(rows) == 2 * (3 + 3) * 2 and set(rows["protocol"]) == {"full"}
    for name, graph in graphs.items():
        split = stratified_split(graph.labels, 4, (0.4, 0.2, 0.4))
        truth = graph.labels[split == TEST]
        assert rows.loc[(name, "degree", 1), "auc"] == pytest.approx(
            roc_auc_score(truth, graph.degree[split == TEST])
        )
        for detector in detectors if name == "a" else ["forest"]:
            own = None if detector == "score" else detectors[detector]
            score = detect(replace(graph, split=split), own, seed=1).score()[split == TEST]
            row = rows.loc[name, detector, 1]
            assert row["auc"] == pytest.approx(roc_auc_score(truth, score))
            assert row["ap"] == pytest.approx(average_precision_score(truth, score))
            assert row["seconds"] > 0 and row["peak_mb"] >= 0
            if detector == "forest":
                top = np.argsort(-score)[: truth.sum()]
                assert row["recall_at_k"] == pytest.approx(truth[top].mean())
                drawn = results.curves.query(
                    "graph == @name and detector == 'forest' and seed == 1 and curve == 'roc'"
                )
                expected = np.interp(drawn["x"], *roc_curve(truth, score)[:2])
                assert np.mean(np.isclose(drawn["y"], expected, atol=1e-4)) > 0.95


@pytest.mark.parametrize("protocol", ["none", "few", "full"])
@pytest.mark.parametrize("seed", range(3))
def test_a_protocol_shows_its_labels_and_nothing_of_the_test(planted, protocol, seed):
    labels = np.where(np.arange(600) % 7 == 0, -1, planted.labels).astype(np.int8)
    arena = Arena.of("g", replace(planted, labels=labels), protocol, seed)
    shown, known = arena.shown, np.sum(labels >= 0)
    assert shown.planted_rings is None and shown.anomaly_types is None
    assert (labels[arena.nodes] >= 0).all()
    if protocol == "none":
        assert shown.labels is None and len(arena.nodes) == known
        return
    assert (shown.labels[arena.nodes] == -1).all()
    assert np.sum(shown.labels >= 0) + len(arena.nodes) == known
    if protocol == "few":
        assert np.bincount(shown.labels[shown.labels >= 0]).tolist() == [80, 20]
    else:
        shares = [np.sum(shown.split == part) / known for part in (TRAIN, VALIDATION)]
        assert shares == pytest.approx([0.4, 0.2], abs=0.005)
    inner = arena.for_tuning()
    assert inner.nodes.tolist() == np.flatnonzero(shown.split == VALIDATION).tolist()
    assert ((inner.shown.labels >= 0) == (shown.split == TRAIN)).all()


def test_a_graphs_own_test_nodes_are_kept_and_too_few_labels_are_refused(planted):
    own = replace(planted, split=stratified_split(planted.labels, 9))
    for protocol in ("few", "full"):
        arena = Arena.of("g", own, protocol, 0)
        assert arena.nodes.tolist() == np.flatnonzero(own.split == TEST).tolist()
    few = np.where(np.cumsum(planted.labels) > 20, 0, planted.labels).astype(np.int8)
    with pytest.raises(InputError, match="has only 20"):
        bench(replace(planted, labels=few), "rings", protocol="few")


def test_each_failure_costs_its_own_rows_and_memory_is_each_fits_own(planted):
    class Raises(gadengine.Detector):
        def score(self, graph):
            return np.linalg.inv(np.zeros((2, 2))) if self.options.seed else sys.exit("no card")

    class Crashes(gadengine.Detector):
        def score(self, graph):
            os.abort()

    class Hangs(gadengine.Detector):
        def score(self, graph):
            time.sleep(600)

    @dataclass
    class Holds(gadengine.Detector):
        megabytes: int = 0

        def score(self, graph):
            self.held_ = np.ones(self.megabytes * 125_000)
            time.sleep(0.1)
            return np.random.random(len(graph))  # noqa: NPY002

    detectors = [Raises(), Hangs(), Holds(200), Holds(), "amnet"]
    results = bench(planted, detectors, protocol="none", seeds=2, time_limit=2)
    rows = results.rows.set_index(["detector", "seed"])
    assert "SystemExit: no card" in rows.loc[("Raises", 0), "error"]
    assert "Singular matrix (score, line" in rows.loc[("Raises", 1), "error"]
    assert results.reference == "Holds"
    assert rows.loc["Hangs", "error"].tolist() == [
        "did not finish in 2 s",
        "not tried, as seed 0 did not finish in 2 s",
    ]
    assert "the protocol none" in rows.loc[("amnet", 0), "error"]
    assert rows.loc["Holds", "peak_mb"].between(180, 260).all()
    assert rows.loc[("Holds_2", 1), "peak_mb"] < 50
    assert rows.loc["Holds", "auc"].tolist() == rows.loc["Holds_2", "auc"].tolist()
    assert rows.loc["Holds", "auc"].nunique() == 2
    assert "over time" in results.table() and "failed" in results.table()
    after = bench(planted, [Crashes(), Holds()], seeds=1).rows
    assert "crashed" in after["error"][0] and after["auc"][1] == rows.loc[("Holds", 0), "auc"]


def test_tuning_has_one_budget_and_picks_by_validation_alone(planted):
    arena = Arena.of("g", planted, "full", 0)
    truth, is_test = planted.labels, np.isin(np.arange(600), arena.nodes)

    @dataclass
    class Knows(gadengine.Detector):
        which: str = gadengine.option("none", "Help.", search=("test", "others"))
        pinned: int = gadengine.option(1, "Help.", search=(3, 4))

        def score(self, graph):
            return truth * {"none": 0, "test": is_test, "others": ~is_test}[self.which]

    class Memorises(gadengine.Detector):
        needs = gadengine.Needs(any_label=True)

        def __init__(self, recall=False):
            self.recall = recall

        def score(self, graph):
            return graph.labels == 1 if self.recall else graph.degree

    detectors = [Knows(pinned=2), Memorises(), IsolationForest(), "rings"]
    results = bench(planted, detectors, seeds=1, tune=3, search={"Memorises": {"recall": [True]}})
    rows = results.rows.set_index("detector")
    assert json.loads(rows.loc["Knows", "settings"]) == {"which": "others", "pinned": 2}
    assert rows.loc["Memorises", "settings"] == "{}"
    assert rows["tuned"][:4].tolist() == [3, 2, 3, 1]
    assert "rings ran untuned" in results.warnings()[-1]
    with pytest.raises(InputError, match="validation labels"):
        bench(planted, "rings", protocol="none", tune=2)


def test_a_constructor_runs_again_under_each_seed_and_for_each_tuned_setting(planted):
    class Draws(gadengine.Detector):
        def __init__(self, size=600):
            self.noise = np.random.random(size)  # noqa: NPY002

        def score(self, graph):
            return self.noise

    class Derives(gadengine.Detector):
        def __init__(self, way="down"):
            self.way, self.sign = way, {"down": -1, "up": 1}[way]

        def score(self, graph):
            return self.sign * graph.degree

    detectors = {"a": Draws, "b": partial(Draws, size=600), "c": Derives(), "d": Derives}
    search = {name: {"way": ["up", "sideways"]} for name in "cd"}
    results = bench(planted, detectors, seeds=2, tune=3, search=search)
    rows = results.rows.set_index("detector")
    assert rows.loc["a", "auc"].nunique() == 2
    assert rows.loc["a", "auc"].tolist() == rows.loc["b", "auc"].tolist()
    assert rows.loc["c", "auc"].tolist() == rows.loc["degree", "auc"].tolist()
    assert rows.loc["d"].iloc[0][["settings", "tuned"]].tolist() == ['{"way": "up"}', 2]
    assert "a and b ran untuned" in results.warnings()[-1]
    with pytest.raises(InputError, match="Give its class"):
        bench(planted, Draws(), tune=2, search={"Draws": {"size": [600]}})


def test_a_setting_or_a_nested_one_changes_a_contenders_identity():
    def identity(estimator):
        return Contender("x", as_detector(estimator)).identity

    forests = [IsolationForest(), IsolationForest(), IsolationForest(n_estimators=5)]
    for found in (map(identity, forests), (identity(make_pipeline(own)) for own in forests)):
        first, same, other = found
        assert first == same != other


MINE = """
import os, pathlib, signal, time
import gadengine

class Mine(gadengine.Detector):
    def score(self, graph):
        with open("calls", "a") as log:
            log.write(f"{self.options.seed}")
        if self.options.seed == 1 and pathlib.Path("calls").read_text() == "01":
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(60)
        return graph.degree + self.options.seed
"""


def test_a_killed_bench_goes_on_and_never_mixes_in_other_results(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "=g.mat").write_bytes(gadengine.io.to_mat(planted))
    words = [sys.executable, "-m", "gadengine", "bench", "=g.mat", "--detectors", "mine:Mine"]

    def command(*more):
        return subprocess.run([*words, "--out", "b.csv", *more], capture_output=True, text=True)

    assert command().returncode == -9
    with (tmp_path / "b.csv").open("a") as file:
        file.write("=g.mat,Mine,1,0.")
    done = command("--table", "t.tex")
    assert "0 of 3 fits" in command("--table", "t.tex").stderr
    assert "2 of 3 fits" in done.stderr and "trivial baseline" in done.stdout
    assert (tmp_path / "calls").read_text() == "0112"
    rows = pd.read_csv("b.csv")
    assert list(rows)[:7] == ["graph", "detector", "seed", "auc", "ap", "seconds", "error"]
    assert rows.query("detector == 'Mine'")["seed"].tolist() == [0, 1, 2]
    assert set(rows["graph"]) == {"'=g.mat"}
    assert gadengine.load_bench("b.csv").mean_curves("=g.mat").shape == (101, 4)

    before = (tmp_path / "b.csv").read_bytes()
    (tmp_path / "mine.py").write_text(MINE.replace("graph.degree", "-graph.degree"))
    refused = command()
    assert refused.returncode == 2 and "other data, settings or code" in refused.stderr
    assert (tmp_path / "b.csv").read_bytes() == before
    assert command("--force", "--seeds", "1").returncode == 0
    after = pd.read_csv("b.csv").query("detector == 'Mine'").set_index("seed")["auc"]
    assert after[0] == pytest.approx(1 - after[1])


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("--detectors nope", "no detector 'nope'"),
        ("--protocol half", "protocol takes one of"),
        ("--seeds 0", "seeds takes"),
        ("--set arise.depth=2", "no setting 'depth'"),
        ("--search arise.hidden=8,16", "Set --tune"),
        ("--table t.pdf", "not .pdf"),
        ("--table nowhere/t.md", "no folder nowhere"),
        ("--out b.csv --table b.curves.csv --force", "--out writes"),
        ("--out b.xlsx", "written as .csv"),
        ("--detectors gnc", "graphsage"),
        ("--against nobody", "names none of"),
        ("--labels a --labels b", "once for each graph"),
        ("--out notes.csv", "exists already"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_fit(
    planted, tmp_path, monkeypatch, capsys, more, words
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.mat").write_bytes(gadengine.io.to_mat(planted))
    (tmp_path / "notes.csv").write_text("mine")
    assert main(["bench", "g.mat", *more.split()]) == 2
    assert words in capsys.readouterr().err
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_few_labels_never_cost_the_default_ranking_much_on_a_public_graph(shared):
    graph = gadengine.read_graph(shared / "graphs" / "dblp_hard.mat")
    for seed in range(2):
        arena = Arena.of("g", graph, "few", seed)
        run = detect(arena.shown, seed=seed)
        auc = {
            n: roc_auc_score(arena.anomalous, run.score(n)[arena.nodes])
            for n in run.scores().columns[2:]
        }
        assert auc["score"] > max(auc.values()) - 0.002
