"""More fraud never scores less, too alike is evidence too, and the false alarms are true."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadengine
from benchmarks.adversaries import FAMILIES, best_f1, clean_payments, strong_leads
from gadengine import Injection, inject
from gadengine.detectors.rings.calibration import ordinary_tail

RING = Injection(1, 12, attribute_anomalies=0)
SEEDS = st.integers(0, 1000)


@pytest.fixture(scope="module")
def clean():
    return clean_payments(2500, seed=7)


def leads(graph):
    return {frozenset(graph.ids[lead]) for lead in strong_leads(graph)}


@given(
    size=st.integers(12, 30),
    density=st.floats(0.8, 1),
    repeats=st.integers(1, 6),
    split=st.integers(1, 4),
    camouflage=st.floats(0, 2),
    clone=st.booleans(),
    seed=SEEDS,
)
def test_a_ring_stays_strong_whatever_it_adds(
    clean, size, density, repeats, split, camouflage, clone, seed
):
    recipe = replace(
        RING,
        ring_size=size,
        density=density,
        repeats=repeats,
        split=split,
        ring_camouflage=camouflage,
        clone=clone,
    )
    assert best_f1(inject(clean, recipe, seed)) >= 0.8


@given(size=st.integers(5, 8), repeats=st.integers(1, 8), split=st.integers(1, 5), seed=SEEDS)
def test_a_cycle_stays_strong_when_repeated_or_split(clean, size, repeats, split, seed):
    recipe = replace(RING, rings=0, cycles=1, cycle_size=size, repeats=repeats, split=split)
    assert best_f1(inject(clean, recipe, seed)) >= 0.8


@pytest.mark.parametrize("laps", [3, 6])
@pytest.mark.parametrize("kind", ["cycle", "fan"])
def test_a_scheme_repeated_like_clockwork_is_no_standing_relation(clean, kind, laps):
    members = np.arange(100, 1400, 260 if kind == "cycle" else 100)
    step = np.arange(len(members))
    targets = np.roll(members, -1) if kind == "cycle" else np.full_like(members, 7)
    lap = pd.DataFrame({"source": members, "target": targets, "amount": 990.0 - 8 * step})
    start = clean.events["time"].min() + pd.to_timedelta(3 * step, "h")
    rows = [lap.assign(time=start + pd.Timedelta(days=14 * number)) for number in range(laps)]
    graph = replace(clean, events=pd.concat([clean.events, *rows], ignore_index=True))
    assert frozenset(graph.ids[np.r_[members, targets]]) in leads(graph)


def test_a_node_with_thousands_of_neighbours_joins_its_ring():
    graph = gadengine.as_graph(nx.gnm_random_graph(30_000, 120_000, seed=0))
    planted = inject(graph, replace(RING, hub_links=2500))
    assert planted.degree.max() > 2500 and best_f1(planted) == 1


@pytest.mark.parametrize("noise", [0, 0.02])
def test_near_identical_profiles_are_a_farm_with_no_link_among_them(communities, noise):
    rng, table = np.random.default_rng(0), communities.attributes.copy()
    farm = rng.choice(600, 15, replace=False)
    table.iloc[farm] = table.iloc[0].to_numpy() + 1 + noise * rng.normal(size=(15, 12))
    run = gadengine.detect(replace(communities, attributes=table))
    assert set(run.members_of(1)) == set(communities.ids[farm])
    assert run.substructures()[["kind", "lead"]].iloc[0].tolist() == ["farm", "strong"]
    assert "same rare profile" in " ".join(gadengine.group_reasons(run, 1))


def test_blank_or_common_profiles_are_no_farm(communities):
    blank = communities.attributes.copy()
    blank.iloc[::20] = np.nan
    few = pd.DataFrame(np.random.default_rng(0).integers(3, size=(600, 3))).astype("category")
    for table in (blank, few):
        assert not leads(replace(communities, attributes=table))


def test_one_device_is_a_farm_but_a_household_or_a_carrier_is_not():
    rng, ids = np.random.default_rng(0), [f"u{number}" for number in range(2000)]
    homes = np.arange(2000).repeat(rng.integers(1, 7, 2000))[:2000]
    table = pd.DataFrame({"user": ids, "address": [f"{home} Elm Street" for home in homes]})
    table["device_id"] = [f"d{number}" if number % 100 else "one" for number in range(2000)]
    table["ip"] = [f"10.0.{n // 200}.{n % 200}" if n % 7 else "10.9.9.9" for n in range(2000)]
    assert leads(gadengine.as_graph(table)) == {frozenset(ids[::100])}


def test_accounts_in_lockstep_on_popular_targets_are_a_farm():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "user": rng.integers(2000, size=20_000),
            "item": (60 * rng.random(20_000) ** 2).astype(int),
            "time": rng.uniform(0, 1000, 20_000),
        }
    )
    farm = [(u, i, 150 * i + rng.uniform(0, 0.2)) for u in range(0, 2000, 100) for i in range(5)]
    rows = pd.concat([rows, pd.DataFrame(farm, columns=rows.columns)])
    run = gadengine.detect(gadengine.as_graph(rows, options=gadengine.ReadOptions(bipartite=True)))
    assert set(run.members_of(1)) == set(map(str, range(0, 2000, 100)))
    assert "in lockstep" in gadengine.group_reasons(run, 1)[1]
    assert len(gadengine.review.group_rows(run, 1)) >= len(farm)
    assert run.groups["confident"].sum() == 1


def test_each_relation_has_its_own_background():
    pays = list(nx.gnm_random_graph(3000, 15_000, seed=0).edges)
    family = [
        pair for start in range(0, 360, 9) for pair in combinations(range(start, start + 9), 2)
    ]
    ring = list(combinations(range(1000, 1009), 2))
    rows = pd.DataFrame([*pays, *ring, *family], columns=["source", "target"])
    rows["type"] = ["pays"] * (len(pays) + len(ring)) + ["family"] * len(family)
    assert leads(gadengine.as_graph(rows)) == {frozenset(map(str, range(1000, 1009)))}


@pytest.mark.parametrize("seed", range(3))
def test_a_smear_among_real_ratings_is_a_strong_lead(shared, seed):
    options = gadengine.ReadOptions(bipartite=True)
    films = gadengine.read_graph(shared / "files/filmtrust_ratings.txt", options=options)
    assert best_f1(inject(films, replace(RING, rings=0, smears=1), seed)) >= 0.8


def test_each_side_is_ranked_on_its_own():
    graph = gadengine.as_graph(FAMILIES["two-sided"](2000, 0))
    odd = gadengine.detect(graph).score(alpha=1)
    is_item = graph.ids.astype(int) >= 2000
    assert is_item[odd > np.quantile(odd, 0.9)].mean() == pytest.approx(1 / 6, abs=0.02)


def test_at_most_one_clean_graph_in_five_has_a_strong_lead():
    graphs = [clean_payments(size, seed) for size in (700, 2000) for seed in range(3)]
    for make in FAMILIES.values():
        graphs += [gadengine.as_graph(make(size, 11)) for size in (400, 1500, 4000)]
    assert np.mean([bool(leads(graph)) for graph in graphs]) <= 0.2


@pytest.mark.parametrize("scale", [1, 5, 40])
def test_an_exponential_tail_gives_about_the_false_alarms_that_it_states(scale):
    rng, strong = np.random.default_rng(scale), 0
    for _ in range(400):
        evidence = np.sort(rng.exponential(scale, 200))[::-1]
        tail = ordinary_tail(evidence, np.full(200, 10), 5000)
        strong += np.sum(tail.surprise(evidence) > np.log(10))
    assert 0.05 < strong / 400 < 0.2


@pytest.mark.parametrize(
    ("name", "auc", "precision"), [("tolokers", 0.62, 0.3), ("reddit", 0.55, 0.04)]
)
def test_real_anomalies_rank_above_chance(shared, name, auc, precision):
    metrics = gadengine.detect(shared / f"graphs/{name}.mat", ["rings"]).evaluate().metrics
    assert (metrics.loc["rings", ["auc", "average_precision"]] > [auc, precision]).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_ring_whose_clones_differ_in_a_column_stays_strong(clean, seed):
    planted = inject(clean, replace(RING, clone=True), seed)
    own_dates = planted.attributes.assign(opened=clean.attributes["opened"])
    assert best_f1(replace(planted, attributes=own_dates)) >= 0.8


def test_dormant_accounts_are_no_farm_and_a_categorys_name_does_not_matter(communities):
    dormant = communities.attributes.abs() + 1
    dormant.iloc[::25] = 0
    assert not leads(replace(communities, attributes=dormant))
    for name in ("aaa", "zzz"):
        table = pd.DataFrame(np.random.default_rng(0).choice(list("bcdefg"), (600, 5)))
        table.iloc[::25] = name
        farm = replace(communities, attributes=table.astype("category"))
        assert leads(farm) == {frozenset(communities.ids[::25])}


def test_one_stray_date_changes_no_lead(sample):
    time = sample.events["time"].mask(sample.events.index == 0, pd.Timestamp(0))
    assert leads(replace(sample, events=sample.events.assign(time=time))) == leads(sample)
