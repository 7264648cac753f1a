"""A bench's statistics against SciPy, and its tables as text."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gadengine import Results


def results(graphs=("g1", "g2", "g3"), splits=1, names=("a", "b", "degree", "norm"), seed=0):
    rows = pd.DataFrame(
        product(graphs, names, range(splits), range(4)),
        columns=["graph", "detector", "split_seed", "seed"],
    )
    values = np.random.default_rng(seed).uniform(0.3, 0.8, (3, len(rows)))
    rows = rows.assign(**dict(zip(("auc", "ap", "recall_at_k"), values, strict=True)))
    return Results(
        rows.assign(error="", protocol="full", seconds=1.0, peak_mb=2.0, tuned=0), pd.DataFrame()
    )


def interval(line):
    return [line["auc_difference_low"], line["auc_difference_high"]]


@pytest.mark.parametrize("splits", [1, 3])
def test_means_intervals_and_ranks_are_scipys(splits):
    found = results(splits=splits)
    summary = found.summary().set_index(["graph", "detector"])
    auc = found.rows.pivot(index=["graph", "split_seed", "seed"], columns="detector", values="auc")
    line, own = summary.loc["g2", "b"], auc.loc["g2"]
    assert [line["auc"], line["auc_spread"]] == pytest.approx([own["b"].mean(), own["b"].std()])
    pairs = own.groupby("split_seed").mean() if splits > 1 else own
    assert interval(line) == pytest.approx(
        stats.ttest_rel(pairs["b"], pairs["a"]).confidence_interval()
    )

    means = auc.groupby("graph").mean()
    total = summary.loc["all graphs"]
    assert interval(total.loc["b"]) == pytest.approx(
        stats.ttest_rel(means["b"], means["a"]).confidence_interval()
    )
    field = np.column_stack([means["a"], means["b"], means[["degree", "norm"]].max(axis=1)])
    assert total["auc_rank"].tolist() == pytest.approx(stats.rankdata(-field, axis=1).mean(axis=0))
    assert found.summary("b").query("detector == 'b'")["ap_difference"].eq(0).all()


def test_a_failure_ranks_last_and_gets_no_mean_over_easier_graphs():
    rows = results().rows
    rows.loc[rows.eval("graph == 'g1' and detector == 'b'"), ["auc", "error"]] = np.nan, "Broke."
    summary = Results(rows, pd.DataFrame()).summary().set_index(["graph", "detector"])
    assert summary.loc[("g1", "b"), "auc_rank"] == 3
    assert np.isnan(summary.loc[("all graphs", "b"), "auc"])


def test_a_bench_under_way_has_a_table_at_every_row():
    rows = results(graphs=("g1", "g2")).rows
    rows = rows.sort_values("detector", key=lambda names: names.str.len() == 1, kind="stable")
    for done in (1, 16, 17, 21, 25, 29):
        assert "trivial baseline" in Results(rows[:done], pd.DataFrame()).table("txt")


@pytest.mark.parametrize(
    ("name", "auc", "words"),
    [
        ("degree", 0.95, "degree alone has"),
        ("degree", 0.05, "upside down"),
        ("norm", 0.9, "norm of"),
    ],
)
def test_a_graph_that_a_baseline_solves_is_named(name, auc, words):
    rows = results().rows
    rows.loc[(rows["graph"] == "g2") & (rows["detector"] == name), "auc"] = auc
    (solved,) = [own for own in Results(rows, pd.DataFrame()).warnings() if "shows little" in own]
    assert solved.startswith("On g2") and words in solved


def test_a_warning_that_holds_on_several_graphs_is_given_once():
    rows = results(graphs=("g1", "g2")).rows
    rows.loc[rows["detector"] == "degree", ["auc", "ap"]] = 0.999
    warnings = Results(rows, pd.DataFrame()).warnings()
    assert len(warnings) == 1 + len(Results(rows, pd.DataFrame()).detectors)
    assert all(own.startswith("On g1 and g2, ") for own in warnings)


def test_names_stay_text_in_each_form():
    found = results(graphs=("a_b & 5%", "<i>|![x](y)"), names=("=1+1", r"\input{x}", "degree"))
    latex, markdown = found.table("tex"), found.table("md")
    assert r"a\_b \& 5\%" in latex and r"\input" not in latex
    assert r"\<i\>\|!\[x\](y)" in markdown and "<i>" not in markdown
    assert "'=1+1" in found.table("csv") and ",=1+1" not in found.table("csv")


def test_latex_has_minus_signs_and_keeps_hyphens():
    latex = results(graphs=("g-1",)).table("tex")
    assert "$-$." in latex and "-." not in latex and "g-1" in latex
