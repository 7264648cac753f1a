"""Laundering schemes as groups of rows, and a score for every row."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadengine
from benchmarks import transactions
from benchmarks.adversaries import clean_payments
from gadengine import Injection, inject
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.scene import Scene
from gadengine.detectors.rings.survey import ONE_OFF
from gadengine.graph.money import threshold_over
from gadengine.options.planting import TYPOLOGIES
from gadengine.review import group_rows

ONE = Injection(0, attribute_anomalies=0, schemes=1)


@pytest.fixture(scope="module")
def clean():
    return clean_payments(2500, seed=7)


def best_match(run):
    planted = run.graph.planted_rings == 1
    f1 = 2 * (run.membership @ planted) / (planted.sum() + run.groups["size"])
    return run.groups.loc[f1.idxmax()], f1.max()


@pytest.mark.parametrize("typology", TYPOLOGIES)
def test_each_typology_comes_back_whole_with_its_kind_times_and_money(clean, typology):
    graph = inject(clean, replace(ONE, typology=typology, scheme_size=14), seed=1)
    run = gadengine.detect(graph, "rings")
    group, f1 = best_match(run)
    assert (group["kind"], group["confident"]) == (typology, True) and f1 >= 0.8
    rows, members = group_rows(run, group["substructure"]), run.members()
    assert (
        np.mean(rows["label"] == "anomalous") > 0.75 and len(rows) > 0.75 * graph.event_labels.sum()
    )
    assert [group["first_time"], group["last_time"]] == [rows["time"].min(), rows["time"].max()]
    role = members[members["substructure"] == group["substructure"]].set_index("node")["role"]
    assert group["money_in"] == pytest.approx(
        rows["amount"][rows["source"].map(role) == "origin"].sum()
    )
    assert group["money_out"] == pytest.approx(
        rows["amount"][rows["target"].map(role) != "mule"].sum()
    )
    planted = graph.events[graph.event_labels == 1]
    assert set(
        role[role.index.isin(graph.ids[np.intersect1d(planted["source"], planted["target"])])]
    ) <= {"mule"}
    assert (run.rows()["substructure"].iloc[rows.index] == group["substructure"]).all()
    assert run.evaluate_rows().metrics.loc["rings", "average_precision"] > 0.5


@given(
    typology=st.sampled_from(["stack", "scatter-gather", "bipartite", "structuring"]),
    size=st.integers(9, 15),
    split=st.integers(1, 3),
    seed=st.integers(0, 1000),
)
def test_a_scheme_is_a_strong_lead_at_any_size_and_pace(clean, typology, size, split, seed):
    graph = inject(clean, replace(ONE, typology=typology, scheme_size=size, split=split), seed)
    group, f1 = best_match(gadengine.detect(graph, "rings"))
    assert group["confident"] and f1 >= 0.8


def test_two_schemes_through_one_account_stay_two(clean):
    start, step = clean.events["time"].min(), np.arange(6)
    chains = [
        np.array([10, 200, 400, 300, 600, 800, 1000]),
        np.array([20, 210, 300, 410, 610, 810, 1010]),
    ]
    rows = [
        pd.DataFrame(
            {"source": chain[:-1], "target": chain[1:], "amount": total * 0.98**step}
        ).assign(time=start + pd.to_timedelta(day + step / 4, "D"))
        for chain, total, day in zip(chains, (8_300, 12_700), (10, 50), strict=True)
    ]
    run = gadengine.detect(
        replace(clean, events=pd.concat([clean.events, *rows], ignore_index=True))
    )
    leads = run.groups.query("confident")
    assert {tuple(run.members_of(n)) for n in leads["substructure"]} == {
        tuple(clean.ids[c]) for c in chains
    }
    assert set(leads["kind"]) == {"chain"}


@pytest.mark.parametrize("seed", range(4))
def test_payroll_rent_takings_and_a_hot_wallet_are_no_strong_leads(seed):
    assert not gadengine.detect(clean_payments(5000, seed)).groups["confident"].any()


def test_every_loop_and_pass_is_one_by_a_plain_check(sample):
    ledger = Ledger(Scene.of(sample))
    deals, loops, passes = ledger.deals, ledger.loops.rows.reshape(-1, 4), ledger.passes
    assert len(loops) > 50 and len(passes.nats) > 50
    for loop in loops:
        network = nx.DiGraph(zip(deals.source[loop], deals.target[loop], strict=True))
        assert nx.is_isomorphic(network.to_undirected(), nx.cycle_graph(4))
        assert (
            len(set(ledger.acquaintance[loop] == ONE_OFF)) == 1 and ledger.duration(loop) <= 1 / 3
        )
    for own in np.split(passes.rows, passes.starts[1:]):
        came = deals.target[own] == deals.target[own[0]]
        assert (deals.source[own[~came]] == deals.target[own[0]]).all()
        assert deals.time[own[came]].max() <= deals.time[own[~came]].min()
        assert 0.699 < deals.amount[own[~came]].sum() / deals.amount[own[came]].sum() < 1.011


def test_round_thresholds():
    amounts = np.array([9_999.99, 10_000, 8_999, 2_950, 14_000, 0.95, 0, -99, np.nan])
    expected = [10_000, np.nan, np.nan, 3_000, 15_000, 1, np.nan, np.nan, np.nan]
    np.testing.assert_array_equal(threshold_over(amounts), expected)


@given(
    seed=st.integers(0, 1000),
    size=st.integers(3, 40),
    columns=st.sampled_from([["amount"], ["time"], ["amount", "time"]]),
)
def test_any_small_table_of_payments_gets_a_finite_score_for_each_row(seed, size, columns):
    rng = np.random.default_rng(seed)
    values = {name: rng.choice([np.nan, 0, -5, 95, 99, 100, 1e12], size) for name in columns}
    ends = {end: rng.integers(6, size=size) for end in ("source", "target")}
    run = gadengine.detect(
        gadengine.Graph(pd.Index(list("abcdef")), pd.DataFrame(ends | values), True)
    )
    assert np.isfinite(run.rows()["score"]).sum() == size
    assert all(gadengine.group_reasons(run, number) for number in run.groups["substructure"])


def test_quality_on_an_outside_generator(shared):
    rows = transactions.read(shared)
    found = transactions.without_labels(rows)
    assert (
        np.greater(found["Accounts"], [0.97, 0.8]).all()
        and np.greater(found["Rows"], [0.98, 0.5]).all()
    )
    assert found["Recovered"] > 0.6 and found["Of the top 50"] >= 40
    metrics = gadengine.detect(transactions.with_truth(rows), "trees").evaluate_rows().metrics
    assert (metrics.loc["score", ["auc", "average_precision"]] > [0.997, 0.84]).all()


@pytest.mark.parametrize("spread", [0, 0.2])
def test_a_chain_on_a_schedule_is_no_standing_relation(clean, spread):
    chain, step, rng = np.array([10, 200, 400, 300, 600]), np.arange(4), np.random.default_rng(0)
    hops = pd.DataFrame({"source": chain[:-1], "target": chain[1:]})
    laps = [
        hops.assign(
            amount=7_500 * rng.uniform(1 - spread, 1 + spread) * 0.97**step,
            time=clean.events["time"].min() + pd.to_timedelta(3 + 14 * lap + step / 5, "D"),
        )
        for lap in range(5)
    ]
    run = gadengine.detect(
        replace(clean, events=pd.concat([clean.events, *laps], ignore_index=True))
    )
    assert run.members_of(1).tolist() == clean.ids[chain].tolist()
    assert run.groups.loc[0, ["kind", "rows", "confident"]].tolist() == ["chain", 20, True]
