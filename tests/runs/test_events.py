"""Currencies, relations and labels on rows, from the table to the saved run."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import detect
from gadengine.experiments.sample import sample_files
from gadengine.exports import export_group, html_report
from gadengine.graph import TEST
from gadengine.io import (
    as_graph,
    describe,
)
from gadengine.review import group_queue, node_queue, source_rows


@pytest.fixture(scope="module")
def payments():
    rows = pd.read_csv(sample_files()[0])
    return rows.assign(currency=np.where(rows["sender"] < "h", "JPY", "EUR"))


def test_the_unit_of_one_currency_changes_no_score_and_no_group(payments):
    yen = payments.assign(
        amount=payments["amount"] * np.where(payments["currency"] == "JPY", 100, 1)
    )
    first, second = detect(payments), detect(yen)
    assert np.allclose(first.score(), second.score())
    assert first.members().equals(second.members())


def test_no_sum_that_is_shown_mixes_currencies(payments):
    run = detect(payments)
    verdicts = gadengine.Library().verdicts(run.graph)
    ring = run.groups.query("kind == 'ring'").iloc[0]["substructure"]
    sums = source_rows(run.graph, run.members_of(ring)).groupby("currency")["amount"].sum()
    assert f"exchanged {sums['EUR']:,.2f} EUR and {sums['JPY']:,.2f} JPY in" in " ".join(
        gadengine.group_reasons(run, ring)
    )
    assert "amount" not in group_queue(run, verdicts)
    assert "amount" not in node_queue(run, verdicts.labels(), 5)
    edges = nx.read_graphml(io.BytesIO(export_group(run, verdicts, ring, "graphml"))).edges
    assert all(data["amounts"][-3:] in ("EUR", "JPY") for data in edges.values())
    fan = run.groups.query("kind == 'fan-out'").iloc[0]["substructure"]
    assert any("JPY each" in r for r in gadengine.group_reasons(run, fan))


@pytest.fixture(scope="module")
def labelled(planted):
    ends = {end: planted.ids[planted.edges[end]] for end in ("source", "target")}
    rings = [planted.planted_rings[planted.edges[end]] for end in ends]
    return pd.DataFrame(ends | {"is_fraud": ((rings[0] == rings[1]) & (rings[0] > 0)).astype(int)})


@pytest.mark.parametrize("split", [False, True])
def test_no_held_out_row_label_changes_a_score(labelled, quick, split):
    rng = np.random.default_rng(0)
    rows = (
        labelled.assign(split=rng.choice(["train", "test"], len(labelled), p=[0.95, 0.05]))
        if split
        else labelled
    )
    first = detect(rows, quick)
    test = first.graph.ids[first.split == TEST]
    held_out = (
        rows["split"] == "test" if split else rows["source"].isin(test) | rows["target"].isin(test)
    )
    assert "trees" in (first.evaluate_rows() if split else first.evaluate()).metrics.index
    for labels in (1 - rows["is_fraud"], np.nan):
        other = detect(rows.assign(is_fraud=rows["is_fraud"].mask(held_out, labels)), quick)
        pd.testing.assert_frame_equal(first.scores(), other.scores(), check_exact=True)


def test_the_trees_learn_from_a_relation_and_score_an_export_that_lacks_it(communities, quick):
    rng = np.random.default_rng(0)
    rows = communities.edges.assign(
        type=rng.choice(["card", "wire"], len(communities.edges), p=[0.97, 0.03])
    )
    wired = set(rows.loc[rows["type"] == "wire", ["source", "target"]].stack())
    run = detect(as_graph(rows, labels={node: int(node in wired) for node in range(600)}), quick[3])
    assert run.evaluate().metrics.loc["trees", "auc"] > 0.99
    later = run.detectors["trees"].score(as_graph(rows.assign(type="card")))
    assert later.max() < np.median(run.score("trees")[run.graph.labels == 1])


def test_rows_identifiers_and_their_labels_reopen_and_can_be_planted_in(labelled, quick, tmp_path):
    rng, size = np.random.default_rng(0), len(labelled)
    rows = labelled.assign(
        tx_id=[f"t{n}" for n in range(size)],
        amount=rng.uniform(1, 99, size),
        currency=rng.choice(["EUR", "USD"], size),
        type=rng.choice(["card", "wire"], size),
        device=labelled["source"].str[:3],
        memo="x",
    )
    rows.loc[0, "target"] = rows.loc[0, "source"]
    run = detect(rows, quick)
    gadengine.save_run(run, tmp_path)
    reopened = gadengine.load_run(tmp_path)
    for name in ("events", "event_attributes"):
        pd.testing.assert_frame_equal(getattr(reopened.graph, name), getattr(run.graph, name))
    assert np.array_equal(reopened.graph.event_labels, rows["is_fraud"])
    assert (reopened.graph.adjacency != run.graph.adjacency).nnz == 0
    assert describe(reopened.graph) == describe(run.graph)
    assert 'stroke-dasharray="2 4"' in html_report(
        reopened, gadengine.Library().verdicts(run.graph)
    )
    recipe = gadengine.Injection(2, 12, attribute_anomalies=0)
    assert (
        detect(gadengine.inject(reopened.graph, recipe), "rings")
        .evaluate()
        .basis.endswith("24 of them planted anomalies")
    )
