import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from gadengine.evaluation.comparison import Comparison
from gadengine.evaluation.metrics import Ranking, ring_recovery
from gadengine.graph import TEST, TRAIN, UNASSIGNED, VALIDATION
from gadengine.graph.splits import complete_split, stratified_split

tied_scores = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=60)


@given(tied_scores)
def test_metrics_match_scikit_learn_under_ties(pairs):
    scores, truth = map(np.array, zip(*pairs, strict=True))
    assume(0 < truth.sum() < len(truth))
    ranking = Ranking.of(scores, truth)
    assert ranking.auc == pytest.approx(roc_auc_score(truth, scores))
    assert ranking.average_precision == pytest.approx(average_precision_score(truth, scores))


@given(tied_scores)
def test_precision_at_k_is_the_mean_over_the_orders_of_tied_nodes(pairs):
    scores, truth = map(np.array, zip(*pairs, strict=True))
    expected_hits = np.array(
        [truth[scores == score].mean() for score in -np.sort(-scores)]
    ).cumsum()
    k = np.arange(1, len(scores) + 1)
    assert np.allclose(Ranking.of(scores, truth).precision_at(k), expected_hits / k)


def test_intervals_cover_the_true_value_about_95_times_in_100():
    rng = np.random.default_rng(0)

    def draw(size):
        truth = np.arange(size) < size // 10
        return Ranking.of(rng.normal(size=size) + 1.5 * truth, truth)

    whole, samples = draw(500_000), [draw(600) for _ in range(300)]
    for metric in ("auc", "average_precision"):
        bounds = np.array([getattr(sample, f"{metric}_interval")() for sample in samples])
        true = getattr(whole, metric)
        assert 0.9 < np.mean((bounds[:, 0] <= true) & (true <= bounds[:, 1])) < 0.995


def test_a_detector_behind_the_baseline_is_named():
    truth = np.arange(1000) < 100
    noise = np.random.default_rng(0).normal(size=1000)
    scores = {"rings": noise + 5 * truth, "arise": noise, "degree": noise + truth}
    findings = Comparison(scores, ["degree"], truth, None, "").findings()
    assert findings == ["ARISE does no better here than a trivial baseline."]


def test_ring_recovery_reads_only_twice_as_many_groups_as_rings():
    planted, stray = np.array([1, 1, 1, 0, 0]), np.array([3, 4])
    assert ring_recovery(planted, [stray, np.array([0, 1])]) == pytest.approx(0.8)
    assert ring_recovery(planted, [stray, stray, np.array([0, 1, 2])]) == 0


def test_splits_are_stratified_and_leave_unknown_nodes_out():
    labels = np.repeat([1, 0, -1], [20, 200, 30])
    split = stratified_split(labels, 0)
    assert np.bincount(split[:20]).tolist() == [10, 4, 6]
    assert (split[220:] == UNASSIGNED).all()


def test_a_given_split_keeps_its_test_rows_and_gains_validation():
    labels, given_split = np.tile([0, 1], 20), np.repeat([TRAIN, TEST], 20)
    split = complete_split(labels, given_split, 0)
    assert np.array_equal(split == TEST, given_split == TEST)
    assert set(labels[split == VALIDATION]) == {0, 1}
