"""Users' own detectors."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import IsolationForest, RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

import gadengine
from gadengine import InputError, Library, detect
from gadengine.exports import html_report
from gadengine.graph import TEST, TRAIN, UNKNOWN


class Scores(gadengine.Detector):
    def __init__(self, make, name="mine"):
        self._make, self.name = make, name

    def score(self, graph):
        return self._make(graph)


@dataclass
class Hubs(gadengine.Detector):
    gives = gadengine.Gives(groups=True)
    hubs: int = gadengine.option(2, "How many.", least=1)

    def examine(self, graph):
        stars = [
            [hub, *graph.adjacency[[hub]].indices] for hub in np.argsort(-graph.degree)[: self.hubs]
        ]
        members = [(group, node) for group, star in enumerate(stars) for node in star]
        tables = {
            "groups": pd.DataFrame({"kind": ["star"] * self.hubs}),
            "members": pd.DataFrame(members, columns=["group", "node"]),
        }
        return gadengine.Detection(pd.DataFrame({"score": graph.degree}), tables)


class Memory(gadengine.Detector):
    """Repeats the labels that it is shown."""

    needs = gadengine.Needs(anomalous=1, normal=1)

    def fit(self, graph):
        self.seen_ = graph.labels
        return self

    def score(self, graph):
        return self.seen_


def test_a_subclass_gets_its_column_curves_groups_and_saved_run(planted, tmp_path):
    gadengine.save_run(detect(planted, [Hubs(), "rings"]), tmp_path)
    run = gadengine.load_run(tmp_path)
    assert list(pd.read_csv(tmp_path / "scores.csv"))[2:] == ["score", "rings", "Hubs"]
    assert run.settings["detectors"]["Hubs"] == {"hubs": 2}
    comparison = run.evaluate()
    assert comparison.curves["Hubs"].equals(comparison.curves["degree"])
    star, hub = (
        run.groups.query("kind == 'star'").iloc[0],
        planted.ids[np.argsort(-planted.degree)[0]],
    )
    assert run.members_of(star["substructure"])[0] == hub
    assert f"{star['size']} nodes share" in gadengine.group_reasons(run, star["substructure"])[0]
    assert any(
        reason.startswith("Hubs scores it above 99") for reason in gadengine.node_reasons(run, hub)
    )
    assert "star of" in html_report(run, Library().verdicts(planted), ranking="Hubs")


def test_alone_it_is_the_ranking(planted):
    run = detect(planted, Scores(lambda graph: -graph.degree))
    assert np.array_equal(run.score(), -planted.degree)
    assert run.substructures().empty and not run.has_alpha()


def test_it_sees_no_held_out_label_and_does_not_sway_the_default_ranking(planted):
    run = detect(planted, ["rings", Memory(), Scores(lambda graph: [graph.labels is None] * 600)])
    assert run.score("mine").all()
    assert np.array_equal(run.score("Memory") == UNKNOWN, run.split == TEST)
    assert np.array_equal(run.score(), run.score("rings"))


def test_learning_fits_it_again_or_says_why_not(planted, tmp_path):
    run = detect(planted, ["rings", Memory()])
    node = np.flatnonzero((run.split == TRAIN) & (planted.labels == 0))[0]
    verdicts = {planted.ids[node]: "confirmed"}
    assert gadengine.learn(run, verdicts).score("Memory")[node] == 1
    gadengine.save_run(run, tmp_path)
    assert "Memory is left out" in gadengine.learn(gadengine.load_run(tmp_path), verdicts).notes[-1]


@pytest.mark.parametrize(
    ("name", "column"), [("rings", "own_rings"), ("Score", "own_Score"), ("degree", "degree")]
)
def test_its_name_displaces_no_other_column(planted, name, column):
    run = detect(planted, ["rings", Scores(lambda graph: -graph.degree, name)])
    metrics = run.evaluate().metrics
    assert len(metrics) == 4
    assert metrics.loc[column, "auc"] == pytest.approx(
        roc_auc_score(planted.labels, -planted.degree)
    )


@pytest.mark.parametrize(
    ("detector", "words"),
    [
        (Scores(lambda graph: [1, 2]), "each of 600 nodes"),
        (Scores(lambda graph: np.full(600, np.nan)), "finite"),
        (Scores(lambda graph: None), "with a number"),
        (Scores(lambda graph: graph.degree, "../up"), "A detector's name"),
        (gadengine.Detector, "is a class"),
        (type("Empty", (gadengine.Detector,), {})(), "give it a method score"),
        (RandomForestRegressor(), "is no detector"),
        (IsolationForest(n_estimators=0), "could not be fitted"),
        (type("Bare", (Scores,), {"k": gadengine.option(2, "K.")})(len), "needs @dataclass"),
        ("no_such_module:Thing", "cannot be imported"),
    ],
)
def test_what_is_no_detector_is_refused_in_words(planted, detector, words):
    with pytest.raises(InputError, match=words):
        detect(planted, [detector])


def test_a_series_of_scores_is_matched_by_id(planted):
    backwards = Scores(lambda graph: pd.Series(graph.degree, graph.ids)[::-1])
    assert np.array_equal(detect(planted, backwards).score(), planted.degree)


@pytest.mark.parametrize(
    "estimator",
    [
        IsolationForest(),
        LocalOutlierFactor(),
        LocalOutlierFactor(novelty=True),
        make_pipeline(StandardScaler(), OneClassSVM()),
    ],
    ids=str,
)
def test_a_scikit_learn_estimator_ranks_an_outlier_first(communities, estimator):
    attributes = communities.attributes.copy()
    attributes.iloc[7] = 500
    run = detect(replace(communities, attributes=attributes), [estimator])
    assert run.scores()["node"][0] == "n7"
    assert not hasattr(estimator, "n_features_in_")


def test_a_pygod_detector_ranks_an_outlier_first_and_is_saved(communities, tmp_path):
    detector = pytest.importorskip("pygod.detector").DOMINANT(epoch=5)
    attributes = communities.attributes.copy()
    attributes.iloc[7] = 500
    gadengine.save_run(detect(replace(communities, attributes=attributes), [detector]), tmp_path)
    run = gadengine.load_run(tmp_path)
    assert run.scores()["node"][0] == "n7"
    assert run.settings["detectors"]["DOMINANT"]["epoch"] == 5


def test_a_classifier_learns_from_the_labels_that_are_not_held_out(planted):
    run = gadengine.detect(planted, RandomForestClassifier(10))
    matrix, shown = gadengine.Features.of(planted).matrix, run.split != gadengine.graph.TEST
    forest = RandomForestClassifier(10, random_state=0).fit(matrix[shown], planted.labels[shown])
    assert (run.score() == forest.predict_proba(matrix)[:, 1]).all()


def test_pygods_gad_nr_runs_on_todays_pyg(planted):
    detector = pytest.importorskip("pygod.detector").GADNR(hid_dim=8, epoch=2)
    assert gadengine.detect(planted, detector).evaluate().metrics.loc["GADNR", "auc"] > 0.6


def test_a_pygod_detector_scores_as_it_does_on_its_own(planted):
    radar = pytest.importorskip("pygod.detector").Radar(epoch=10)
    run = detect(planted, radar, seed=3)
    data = gadengine.to_pyg(planted)
    data.x = torch.tensor(gadengine.Features.of(planted).attributes)
    torch.manual_seed(3)
    assert np.allclose(run.score(), radar.fit(data).decision_score_)


def test_numbers_that_could_be_ids_or_positions_are_refused():
    by_id = Scores(lambda graph: pd.Series(graph.degree, graph.ids.astype(int)).sort_index())
    assert detect(nx.star_graph([13, 10, 11, 12]), by_id).scores()["node"][0] == "13"
    with pytest.raises(InputError, match="ids or positions"):
        detect(nx.star_graph([3, 0, 1, 2]), by_id)


def test_a_frame_of_findings_is_matched_by_id_and_a_tensor_is_read(planted):
    class Sorted(gadengine.Detector):
        def examine(self, graph):
            return gadengine.Detection(
                pd.DataFrame({"score": graph.degree}, graph.ids).sort_values("score")
            )

    tensor = Scores(lambda graph: torch.tensor(1.0 * graph.degree, requires_grad=True))
    run = detect(planted, [Sorted(), tensor])
    assert all(np.array_equal(run.score(name), planted.degree) for name in ("Sorted", "mine"))


def test_it_changes_neither_the_callers_graph_nor_the_callers_objects(sample):
    class Careless(gadengine.Detector):
        def __init__(self):
            self.model = StandardScaler()

        def score(self, graph):
            graph.edges["amount"] = self.model.fit_transform(graph.edges[["amount"]])
            return graph.degree

    careless, total = Careless(), sample.edges["amount"].sum()
    assert detect(sample, careless).graph.edges["amount"].sum() == total
    assert not hasattr(careless.model, "mean_")


def test_an_estimator_knows_the_graph_that_it_was_fitted_on(planted, planted_twin):
    run = detect(planted, LocalOutlierFactor())
    assert np.array_equal(run.detectors["LocalOutlierFactor"].score(planted), run.score())
    with pytest.raises(InputError, match="novelty=True"):
        run.detectors["LocalOutlierFactor"].score(planted_twin)
