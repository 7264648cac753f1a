import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, roc_auc_score

from gadengine.evaluation.comparison import Comparison
from gadengine.evaluation.metrics import auc_interval, average_precision_interval, ring_recovery
from gadengine.kernels.ranks import Ranking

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


def coverage(whole, samples):
    for metric, interval in (
        ("auc", auc_interval),
        ("average_precision", average_precision_interval),
    ):
        low, high = np.array([interval(sample) for sample in samples]).T
        yield np.mean((low <= getattr(whole, metric)) & (getattr(whole, metric) <= high))


def test_intervals_cover_the_true_value_about_95_times_in_100():
    rng = np.random.default_rng(0)

    def draw(size):
        truth = np.arange(size) < size // 10
        return Ranking.of(rng.normal(size=size) + 1.5 * truth, truth)

    whole, samples = draw(500_000), [draw(600) for _ in range(300)]
    assert all(0.93 <= covered < 0.995 for covered in coverage(whole, samples))


@pytest.mark.parametrize("anomalies", [3, 10])
@pytest.mark.parametrize(("shift", "hidden"), [(0, 0), (1, 0), (2, 0), (3.5, 0), (8, 0.2)], ids=str)
def test_intervals_keep_their_promise_with_few_anomalies(anomalies, shift, hidden):
    rng = np.random.default_rng(0)

    def draw(times):
        truth = np.arange(times * (anomalies + 300)) < times * anomalies
        shows = truth & (rng.random(len(truth)) >= hidden)
        return Ranking.of(rng.normal(size=len(truth)) + shift * shows, truth)

    assert min(coverage(draw(3000), [draw(1) for _ in range(400)])) >= 0.93


def test_where_every_anomaly_ranks_first_or_last_the_bounds_are_clopper_and_pearsons():
    scores = np.r_[np.full(7, 2), np.zeros(3), np.ones(1_000_000)]
    bounds = auc_interval(Ranking.of(scores, np.arange(len(scores)) < 10))
    assert bounds == pytest.approx(tuple(binomtest(7, 10).proportion_ci()), abs=1e-4)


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
