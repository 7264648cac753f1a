"""Which labels reach a score, and which nodes measure it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, detect, make_detector
from gadengine.graph import TEST, TRAIN, UNKNOWN, VALIDATION
from gadengine.graph.splits import stratified_split
from gadengine.io import ReadOptions, Upload


def test_test_labels_change_no_score(planted, quick):
    split = stratified_split(planted.labels, 0)
    flipped = np.where(split == TEST, 1 - planted.labels, planted.labels)
    first, second = (
        detect(replace(planted, labels=labels, split=split), quick)
        for labels in (planted.labels, flipped)
    )
    pd.testing.assert_frame_equal(first.scores(), second.scores(), check_exact=True)


def test_label_free_scores_ignore_all_labels(planted, quick):
    runs = detect(planted, quick), detect(planted.without_truth(), quick[:2])
    for name in ("rings", "arise"):
        assert np.array_equal(runs[0].score(name), runs[1].score(name))


def test_shuffled_labels_teach_nothing(sample):
    labels = (np.random.default_rng(0).random(len(sample)) < 0.3).astype(np.int8)
    metrics = detect(replace(sample, labels=labels)).evaluate().metrics
    assert (metrics.loc[["score", "amnet", "trees"], "auc"] - 0.5).abs().max() < 0.07


def test_a_split_without_test_rows_holds_nothing_out_and_measures_nothing_learned(planted):
    run = detect(replace(planted, split=np.full(len(planted), TRAIN)))
    assert not (run.split == TEST).any()
    assert list(run.evaluate().metrics.index) == ["rings", "degree", "degree and norm"]


@pytest.mark.parametrize("part", [TRAIN, VALIDATION])
def test_a_split_that_lacks_a_part_still_trains(planted, part, quick):
    split = np.where(np.arange(len(planted)) % 3 == 0, TEST, part)
    assert "amnet" in detect(replace(planted, split=split), quick).evaluate().metrics.index


def test_learning_from_verdicts_lifts_nodes_like_the_confirmed(communities):
    suspect = communities.attributes["x0"].to_numpy() > communities.attributes["x0"].quantile(0.8)
    first = gadengine.detect(communities)
    labels = np.where(np.arange(600) % 6 == 0, suspect, -1).astype(np.int8)
    learned = gadengine.learn(first, labels)
    assert {"amnet", "trees"} <= set(learned.detections)
    assert learned.graph.labels is None
    before, after = (
        suspect[np.argsort(np.where(labels < 0, -run.score(), np.inf))[:50]].mean()
        for run in (first, learned)
    )
    assert after > max(2 * before, 0.7)
    with pytest.raises(InputError, match="Confirm or dismiss at least one"):
        gadengine.learn(first, {})


def from_files(graph, nodes, **options):
    edges = graph.edges.assign(**{end: graph.ids[graph.edges[end]] for end in ("source", "target")})
    files = (Upload("a.csv", table.to_csv(index=False).encode()) for table in (edges, nodes))
    return gadengine.read_graph(*files, options=ReadOptions(**options))


@pytest.mark.parametrize("split_seed", [None, 4])
def test_from_files_with_no_split_held_out_labels_change_no_score(planted, quick, split_seed):
    nodes = planted.attributes.assign(id=planted.ids, is_fraud=planted.labels)
    test = detect(from_files(planted, nodes, split_seed=split_seed), quick[2]).split == TEST
    # Each of these columns gives the label away in one version of the held-out labels alone.
    flipped = np.where(test, 1 - planted.labels, planted.labels)
    nodes = nodes.assign(closed=7 * planted.labels, frozen=7 * flipped)
    first, *others = (
        detect(from_files(planted, nodes.assign(is_fraud=labels), split_seed=split_seed), quick)
        for labels in (planted.labels, flipped, pd.Series(planted.labels).mask(test))
    )
    assert 0.25 < test.mean() < 0.35
    for other in others:
        pd.testing.assert_frame_equal(first.scores(), other.scores(), check_exact=True)


def test_labels_that_removed_a_column_do_not_measure_label_free_detectors(planted):
    nodes = planted.attributes.assign(id=planted.ids, is_fraud=planted.labels)
    plain, screened = (
        detect(from_files(planted, table), "rings").evaluate().basis
        for table in (nodes, nodes.assign(closed=7 * planted.labels))
    )
    assert plain.startswith("600 labelled nodes")
    assert "held-out" in screened


def test_the_seed_moves_the_model_and_the_split_seed_the_held_out_nodes(planted, quick):
    first, reseeded, redrawn = (
        detect(replace(planted, split_seed=draw), quick[2], seed=seed).split == TEST
        for draw, seed in ((0, 0), (0, 1), (1, 0))
    )
    assert np.array_equal(first, reseeded)
    assert not np.array_equal(first, redrawn)


def test_training_nodes_that_go_to_validation_are_counted_aloud(planted, quick):
    split = np.where(np.arange(600) < 420, TRAIN, TEST)
    run = detect(replace(planted, split=split), quick[2])
    assert np.bincount(run.split).tolist() == [300, 120, 180]
    assert "300 training, 120 validation and 180 test nodes" in run.notes[0]
    assert "120 of its 420 training nodes went to validation" in run.notes[1]


def test_before_and_after_verdicts_are_measured_on_the_same_nodes(sample, sample_run, tmp_path):
    reviewed = np.argsort(-sample_run.score())[:120]
    verdicts = np.full(len(sample), UNKNOWN, np.int8)
    verdicts[reviewed] = sample.labels[reviewed]
    gadengine.save_run(gadengine.learn(sample_run, verdicts), tmp_path)
    learned = gadengine.load_run(tmp_path)
    assert np.array_equal(learned.split, sample_run.split)
    after, before = learned.evaluate().metrics, sample_run.evaluate().metrics.loc["score"]
    assert after.loc["before these verdicts"].tolist() == before.tolist()
    assert after.loc["score"].tolist() == pytest.approx(before.tolist())
    held_out = np.count_nonzero(sample_run.split[reviewed] == TEST)
    assert f"Verdicts on {held_out} held-out nodes taught nothing" in " ".join(learned.notes)


def test_a_verdict_on_a_held_out_node_changes_no_score(planted, quick):
    run = detect(planted, quick)
    test = planted.ids[run.split == TEST]
    confirmed, dismissed = (
        gadengine.learn(run, dict.fromkeys(test, verdict)) for verdict in ("confirmed", "dismissed")
    )
    pd.testing.assert_frame_equal(confirmed.scores(), dismissed.scores(), check_exact=True)


def test_learning_keeps_the_device_and_the_settings(planted, quick, tmp_path):
    gadengine.save_run(detect(planted, quick[:4], device="cpu", seed=3, alpha=0.6), tmp_path)
    run = gadengine.load_run(tmp_path)
    learned = gadengine.learn(run, {planted.ids[np.argmax(run.split == TRAIN)]: "confirmed"})
    assert learned.settings == run.settings | {"verdicts": 1}


@pytest.mark.parametrize("verdicts", [[3, 5], {"nobody": "confirmed"}, {"n1": "maybe"}])
def test_verdicts_that_fit_no_node_are_refused(planted, verdicts):
    with pytest.raises(InputError):
        detect(planted, verdicts=verdicts)


def test_a_fitted_detector_sees_no_held_out_label_either(planted, quick):
    run = detect(planted, quick[2:])
    flipped = replace(
        planted, labels=np.where(run.split == TEST, 1 - planted.labels, planted.labels)
    )
    for name, detector in run.detectors.items():
        assert np.array_equal(detector.score(flipped), run.score(name))
        assert np.array_equal(detector.using().fit(flipped).score(flipped), run.score(name))


def test_a_detector_that_waited_for_labels_learns_with_its_settings(planted, tmp_path):
    gadengine.save_run(detect(planted.without_truth(), make_detector("amnet", epochs=3)), tmp_path)
    learned = gadengine.learn(gadengine.load_run(tmp_path), planted.labels)
    assert len(learned.detections["amnet"].tables["history"]) == 3


def test_labels_that_are_read_keep_their_split(planted):
    with pytest.raises(InputError, match="has its split"):
        gadengine.as_graph(planted, options=ReadOptions(split_seed=3))
