from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import gadengine
from gadengine import make_detector
from gadengine.detectors.evidence import SUSPICION
from gadengine.detectors.trees.inputs import NodeInputs


def test_a_nodes_own_label_never_reaches_its_features(planted):
    def row(labels, node):
        graph = replace(planted, labels=labels)
        return list(NodeInputs(graph, gadengine.Features.of(graph)).at([node]).values())

    for node in (0, int(planted.degree.argmax())):
        flipped = planted.labels.copy()
        flipped[node] ^= 1
        assert np.array_equal(row(planted.labels, node), row(flipped, node))


def test_no_node_is_scored_by_a_model_that_saw_its_label(communities):
    noise = (np.random.default_rng(0).random(600) < 0.4).astype(np.int8)
    graph = replace(communities, labels=noise)
    trees = make_detector("trees", boosting_rounds=30).fit(graph)
    for same_ids in (graph, replace(graph)):
        assert roc_auc_score(noise, trees.score(same_ids)) == pytest.approx(0.5, abs=0.08)


def test_a_correction_that_is_not_trusted_is_given_as_no_reason(sample):
    trees = make_detector("trees", boosting_rounds=10).fit(sample)
    assert trees.examine(sample).tables["drivers"]["feature"].nunique() > 1
    trees.nodes_ = trees.nodes_._replace(trust=0)
    assert set(trees.examine(sample).tables["drivers"]["feature"]) == {SUSPICION}
