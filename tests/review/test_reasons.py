from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, detect
from gadengine.review import node_contrasts, source_rows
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
    weak = groups.query("lead == 'weak'").iloc[0]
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
