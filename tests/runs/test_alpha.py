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
    low, high = (sample_run.evaluate(alpha).metrics.loc["score"] for alpha in (0, 1))
    assert (low - high)[["auc", "average_precision"]].abs().min() > 0.1


def test_the_default_alpha_is_the_tuned_blend_and_others_tilt_it(sample_run):
    terms = sample_run.blend.coefficients.items()
    blend = sum(weight * sample_run.score(name) for name, weight in terms)
    assert np.allclose(sample_run.score(), blend, atol=1e-5)
    parts = sample_run.detections["rings"].nodes
    tilt = (parts["attribute"] - parts["topology"]) / sample_run.score("rings").std()
    assert np.allclose(sample_run.score(alpha=0.3), blend + (0.3 - 0.8) * tilt, atol=1e-5)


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
