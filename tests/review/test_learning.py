"""Labels add to the label-free evidence, and a sample says what is missed."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import gadengine
from benchmarks.data import load
from benchmarks.review import replay
from gadengine.review import audit, similar_nodes


def test_on_launderers_no_review_makes_the_next_50_worse(shared):
    found = replay(load(shared, "amlgentex"), range(1))
    assert all(after >= before for before, after in found.values())
    assert found["Top 200"][1] > found["Top 200"][0]


def test_a_watch_list_raises_its_circle(shared):
    graph = load(shared, "amlgentex")
    watched = graph.ids[np.random.default_rng(0).choice(np.flatnonzero(graph.labels), 5)]
    run = gadengine.detect(graph.without_truth(), verdicts=dict.fromkeys(watched, "confirmed"))
    assert graph.labels[np.argsort(-run.score("proximity"))[:50]].sum() >= 48


@pytest.mark.parametrize(
    ("name", "column"), [("allow_list.csv", {}), ("known.csv", {"is_fraud": 0})]
)
def test_an_allow_list_takes_its_nodes_off_the_top_and_leaves_the_rest(
    planted, tmp_path, name, column
):
    first = gadengine.detect(planted.without_truth()).scores()["node"]
    pd.DataFrame({"id": first[:10]} | column).to_csv(tmp_path / name, index=False)
    after = gadengine.detect(
        gadengine.as_graph(planted.without_truth(), labels=tmp_path / name)
    ).scores()["node"]
    assert set(after[:20]) == set(first[10:30])


def test_more_like_a_ring_member_finds_other_rings(planted):
    run = gadengine.detect(planted.without_truth())
    alike = similar_nodes(run, planted.ids[planted.planted_rings == 1], 10)
    assert np.mean(planted.planted_rings[alike.index] > 1) >= 0.8


def test_the_audit_counts_the_head_of_its_sample_with_scipys_interval(sample_run):
    verdicts, truth = np.full(2500, -1, np.int8), sample_run.graph.labels
    drawn = audit(sample_run, verdicts, 50, 400).sample.index
    assert (sample_run.score()[drawn] <= np.sort(sample_run.score())[-50]).all()
    verdicts[drawn[:300]], verdicts[drawn[350]] = truth[drawn[:300]], 1
    found = audit(sample_run, verdicts, 50, 400)
    assert (found.reviewed, found.confirmed) == (300, truth[drawn[:300]].sum())
    interval = binomtest(found.confirmed, 300).proportion_ci()
    assert found.missed[1:] == pytest.approx(2450 * np.array(interval))
    assert found.missed[0] == pytest.approx(2450 * truth[drawn[:300]].mean())
