import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, detect
from gadengine.review import group_rows, node_contrasts, source_rows
from gadengine.review.reasons import kind_in_words


def test_a_groups_reasons_and_money_agree_with_its_rows(sample_run):
    group = sample_run.groups.query("kind == 'ring'").iloc[0]
    rows = source_rows(sample_run.graph, sample_run.members_of(group["substructure"]))
    links = nx.from_pandas_edgelist(rows).number_of_edges()
    said = " ".join(gadengine.group_reasons(sample_run, group["substructure"]))
    assert f"share {links} of {group['possible']} possible links" in said
    assert group["amount"] == pytest.approx(rows["amount"].sum())


def test_a_nodes_reasons_name_what_is_odd(communities):
    attributes = communities.attributes.copy()
    attributes.loc[5, "x3"] = 900
    run = gadengine.detect(replace(communities, attributes=attributes))
    assert node_contrasts(run, "n5")["feature"][0] == "x3"
    assert any(
        reason.startswith("x3: 900, against") for reason in gadengine.node_reasons(run, "n5")
    )


def test_a_number_names_the_node_with_that_id():
    run = detect(nx.star_graph(range(40, 0, -1)))
    assert any(reason.startswith("Neighbours: 39,") for reason in gadengine.node_reasons(run, 40))
    with pytest.raises(InputError, match="no node '0'"):
        gadengine.node_reasons(run, 0)


def test_a_weak_lead_is_called_one_and_a_strong_lead_is_not(sample_run):
    groups = sample_run.substructures().query("detector == 'rings'")
    assert set(groups["lead"]) == {"strong", "weak"}
    for group in groups.itertuples():
        said = " ".join(gadengine.group_reasons(sample_run, group.substructure))
        assert ("weak lead" in said) == (group.lead == "weak")
    weak = groups.query("lead == 'weak' and kind == 'ring'").iloc[0]
    members, kind = sample_run.members_of(weak["substructure"]), kind_in_words(weak["kind"])
    said = [reason for node in members for reason in gadengine.node_reasons(sample_run, node)]
    words = f"group {weak['substructure']}, a {kind} of {weak['size']}, a weak lead."
    assert any(reason.endswith(words) for reason in said)


def test_the_figures_shown_are_exact_however_large_the_graph():
    rng, size = np.random.default_rng(0), 24_001
    balance = rng.lognormal(8, 1, size).round(2)
    rows = pd.DataFrame({"source": 0, "target": range(1, 12_002), "amount": 12_345.67})
    nodes = pd.DataFrame(
        {"id": range(size), "balance": balance, "tier": rng.choice(["a", "b"], size, p=[0.7, 0.3])}
    )
    table = node_contrasts(detect(gadengine.as_graph(rows, nodes)), 0).set_index("feature")
    shown = (
        table.loc["balance", ["value", "neighbours", "graph"]].str.replace(",", "").astype(float)
    )
    assert shown.tolist() == [balance[0], np.median(balance[1:12_002]), np.median(balance)]
    assert table.loc["tier", "graph"] == f"a ({(nodes['tier'] == 'a').mean():.0%})"
    assert table.loc["Total amount sent", "value"] == "148,160,385.67"


def test_the_samples_median_balance_is_the_files(sample_run):
    medians = {
        node_contrasts(sample_run, node).set_index("feature").loc["balance", "graph"]
        for node in sample_run.scores()["node"].head(5)
    }
    assert medians == {f"{sample_run.graph.attributes['balance'].median():,.3f}"}


def test_every_figure_in_a_groups_story_can_be_checked_against_its_rows(sample_run):
    roles = sample_run.members().set_index(["substructure", "node"])["role"].sort_index()
    for number in sample_run.groups.query("detector == 'rings' and rows > 1")["substructure"]:
        rows, role = group_rows(sample_run, number), roles[number]
        story = " ".join(gadengine.group_reasons(sample_run, number)[:2])
        entering = rows[rows["source"].map(role) == "origin"]
        arriving = rows[rows["target"].map(role) != "mule"]
        figures = {
            len(rows),
            len(role),
            (role == "mule").sum(),
            rows["amount"].min(),
            rows["amount"].max(),
        }
        for own in (rows, entering, arriving):
            figures |= {own["amount"].sum(), own["source"].nunique(), own["target"].nunique()}
        figures |= {
            part for time in rows["time"].agg(["min", "max"]) for part in (time.day, time.year)
        }
        if len(entering):
            figures.add(np.floor(100 * arriving["amount"].sum() / entering["amount"].sum()))
        if under := re.search(r"; (\d+) lie just under ([\d,]+)", story):
            limit, story = float(under[2].replace(",", "")), story.replace(under[0], "")
            assert rows["amount"].between(0.9 * limit, limit, "neither").sum() == int(under[1])
        for said in re.finditer(r"(?<![\w.,-])(\d[\d,]*(?:\.\d+)?)(%?)", story):
            value = float(said[1].replace(",", ""))
            assert np.isclose(
                np.floor(value) if said[2] else value, list(figures), atol=0.006
            ).any(), story


def test_the_rows_of_a_distrusted_ring_include_its_bad_ratings_from_outside(shared):
    run = detect(shared / "files/soc-sign-bitcoinotc.csv")
    told = 0
    for number in run.groups["substructure"][:30]:
        rows, members = group_rows(run, number), run.members_of(number)
        outside = rows[~rows["source"].isin(members) & (rows["rating"] < 0)]
        if said := re.search(
            r"got (\d+) negative ratings? from (\d+)",
            " ".join(gadengine.group_reasons(run, number)),
        ):
            told += 1
            assert (int(said[1]), int(said[2])) == (len(outside), outside["source"].nunique())
    assert told


def test_what_members_share_is_said_in_the_files_own_columns(planted):
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        3 * np.random.default_rng(0).permutation(600), "D"
    )
    ring = planted.planted_rings == 1
    opened = opened.where(
        ~ring, pd.Timestamp("2024-03-03") + pd.to_timedelta(ring.cumsum() % 3, "D")
    )
    run = detect(replace(planted, attributes=planted.attributes.assign(opened=opened)), "rings")
    said = " ".join(
        reason for number in (1, 2, 3) for reason in gadengine.group_reasons(run, number)
    )
    assert said.count("All 10 have opened within 2 days from 3 March 2024.") == 1
