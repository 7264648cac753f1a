import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from gadengine import detect
from gadengine.graph import TEST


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


def top(run, alpha):
    return np.argsort(-run.score(alpha=alpha))[:50]


@pytest.mark.parametrize("labelled", [True, False])
def test_0_favours_groups_and_1_odd_nodes_with_or_without_labels(sample, sample_run, labelled):
    run = sample_run if labelled else detect(sample.without_truth())
    in_group = sample.planted_rings > 0
    odd = (sample.labels == 1) & ~in_group
    assert set(sample.ids[top(run, 0)]) <= set(run.members()["node"])
    assert in_group[top(run, 0)].mean() > 0.9
    assert in_group[top(run, 1)].mean() < 0.2
    assert odd[top(run, 1)].sum() > odd.sum() / 2


def test_alpha_moves_the_samples_curves(sample_run):
    low, tuned, high = (sample_run.evaluate(a).metrics.loc["score"] for a in (0, 0.8, 1))
    for one, other in ((tuned, low), (tuned, high), (low, high)):
        assert abs(one["average_precision"] - other["average_precision"]) > 0.1


def test_alpha_leads_in_a_straight_line_from_the_tuned_blend_to_either_score(sample_run):
    terms = sample_run.blend.coefficients.items()
    blend = sum(weight * sample_run.score(name) for name, weight in terms)
    parts = sample_run.detections["rings"].nodes / sample_run.score("rings").std()
    for alpha, expected in {
        0: parts["topology"],
        0.2: (blend + 3 * parts["topology"]) / 4,
        0.8: blend,
        0.9: (blend + parts["attribute"]) / 2,
        1: parts["attribute"],
    }.items():
        assert np.allclose(sample_run.score(alpha=alpha), expected, atol=1e-5)


def test_a_ranking_of_one_score_has_no_alpha(sample_run, planted, quick):
    assert [sample_run.has_alpha(name) for name in ("score", "arise", "trees")] == [
        True,
        True,
        False,
    ]
    assert not detect(planted, quick[2]).has_alpha()


def test_the_sweep_is_scikit_learns_on_the_held_out_nodes(sample_run):
    test = sample_run.split == TEST
    truth, score = sample_run.graph.labels[test], sample_run.score("arise", 0.35)[test]
    assert sample_run.sweep_alpha("arise").loc[0.35].tolist() == pytest.approx(
        [roc_auc_score(truth, score), average_precision_score(truth, score)]
    )
