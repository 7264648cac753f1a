"""Week after week: exports join projects, groups keep cases, and verdicts follow."""

import json
import shutil
import sqlite3
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from benchmarks.adversaries import FAMILIES
from gadengine import InputError, Library
from gadengine.cli import main
from gadengine.experiments.sample import sample_files
from gadengine.review import group_queue

RING = list(range(1000, 1010))


def export(*rings, extra=()):
    pairs = [*nx.gnm_random_graph(2000, 6000, seed=0).edges, *extra]
    pairs += [pair for ring in rings for pair in combinations(ring, 2)]
    return pd.DataFrame(pairs, columns=["source", "target"])


def case_of(library, run, member):
    queue = group_queue(run, library.verdicts(run))
    return next(
        group for group in queue.itertuples() if str(member) in run.members_of(group.substructure)
    )


def test_one_new_edge_loses_no_verdict_and_it_informs_the_next_run():
    library = Library()
    first = library.detect(export(RING))
    library.verdicts(first).decide(1, "confirmed", "one card")
    second = library.detect(export(RING, extra=[(1, 1999)]))
    assert second.project == first.project and second.notes[0].startswith(
        "This continues the project"
    )
    assert second.substructures().loc[0, ["case", "change", "status"]].tolist() == [
        1,
        "same",
        "confirmed",
    ]
    assert second.settings["verdicts"] == 10 and second.learners
    assert not library.detect(export(RING), informed=False).learners


def test_a_case_keeps_its_number_and_a_member_who_joins_is_unreviewed():
    library, larger = Library(), list(range(300, 316))
    library.verdicts(library.detect(export(RING))).decide(1, "confirmed")
    run = library.detect(export([*RING[1:], 77, 78], larger))
    old, new = case_of(library, run, 1001), case_of(library, run, 300)
    assert (old.case, old.change, old.status, old.to_review) == (1, "changed", "confirmed", True)
    assert old.what_changed.startswith("Since it was confirmed, 77 and 78 joined")
    assert "1000 left" in old.what_changed
    assert (new.change, new.status) == ("new", "unreviewed") and new.case != 1
    assert library.verdicts(run).labels()[run.graph.positions([77, 1001])].tolist() == [-1, 1]
    library.verdicts(run).decide(old.substructure, "confirmed")
    assert not case_of(library, run, 1001).to_review


@pytest.mark.parametrize(
    ("joining", "status"), [([], "dismissed"), ([5], "dismissed"), ([5, 6, 7], "unreviewed")]
)
def test_a_dismissed_case_stays_dismissed_until_there_is_new_evidence(joining, status):
    library = Library()
    library.verdicts(library.detect(export(RING))).decide(1, "dismissed", "a family")
    found = case_of(library, library.detect(export(RING + joining)), 1000)
    assert (found.case, found.status, found.to_review) == (1, status, status == "unreviewed")


@pytest.mark.parametrize("family", FAMILIES)
def test_unrelated_graphs_that_count_from_0_never_share_verdicts(family):
    library = Library()
    first, second = (gadengine.as_graph(FAMILIES[family](1000, seed)) for seed in (0, 1))
    library.verdicts(first).record(first.ids[5], "confirmed")
    assert library.verdicts(second).log().empty
    assert library.placement(second).similar == library.projects()["project"].tolist()
    assert (
        len(library.verdicts(replace(first, events=first.events[1:].reset_index(drop=True))).log())
        == 1
    )


@pytest.mark.parametrize("numbered", [False, True])
def test_months_with_no_row_in_common_are_one_project(numbered):
    rows, library = pd.read_csv(sample_files()[0]), Library()
    if numbered:
        rows[["sender", "receiver"]] = pd.factorize(rows[["sender", "receiver"]].stack())[
            0
        ].reshape(-1, 2)
    assert (
        len({library.detect(month).project for _, month in rows.groupby(rows["time"].str[:7])}) == 1
    )


def test_a_planted_copy_shares_nothing_and_a_name_overrules(sample, tmp_path):
    library = Library()
    library.verdicts(sample).record("navy-yak-7", "confirmed")
    for recipe in (gadengine.Injection(1, 10), gadengine.Injection(0, attribute_anomalies=5)):
        planted = gadengine.inject(sample, recipe)
        (tmp_path / "copy.mat").write_bytes(gadengine.io.to_mat(planted))
        assert gadengine.read_graph(tmp_path / "copy.mat").planted
        library.verdicts(planted).record("fir-salon-11", "confirmed")
        assert library.verdicts(planted).standing()["node"].tolist() == ["fir-salon-11"]
    assert library.verdicts(sample).standing()["node"].tolist() == ["navy-yak-7"]
    assert library.verdicts(library.detect(sample, "rings", project="Apart")).log().empty
    joined = library.detect(export(), project="sample PAYMENT network")
    assert len(library.verdicts(joined).log()) == 1 and not joined.settings["verdicts"]


def test_any_entry_can_be_taken_back_and_no_note_is_lost():
    library = Library(who="Ada")
    verdicts = library.verdicts(run := library.detect(export(RING)))
    verdicts.record(1000, "confirmed", "first")
    for _ in range(2):
        verdicts.decide(1, "confirmed", "second")
    verdicts.decide(1, "dismissed")
    assert verdicts.history()["who"].tolist() == ["Ada"] * 3
    standing = verdicts.standing().set_index("node")
    assert standing.loc["1000", ["verdict", "note"]].tolist() == ["confirmed", "first | second"]
    assert standing.loc["1001", "verdict"] == "dismissed"
    verdicts.undo(1)
    assert set(verdicts.standing()["verdict"]) == {"dismissed"} and len(verdicts.history()) == 3
    verdicts.undo(3)
    assert case_of(library, run, 1000).status == "confirmed"
    with pytest.raises(InputError, match="no verdict 9"):
        verdicts.undo(9)


@pytest.mark.parametrize("keeps_runs", [True, False])
def test_verdicts_and_runs_of_format_1_move_into_a_project(tmp_path, keeps_runs):
    stored = Path(__file__).parent / "stored" / "format-1"
    library = Library(shutil.copytree(stored, tmp_path / "library"))
    (manifest,) = library.root.glob("runs/*/run.json")  # of a planted graph, which none continues
    manifest.write_text(manifest.read_text().replace("planted_nodes", "other_nodes"))
    query, old = (
        "SELECT id, time, verdict, nodes, note FROM verdicts",
        gadengine.load_run(manifest.parent),
    )
    before = sqlite3.connect(library.root / "verdicts.sqlite").execute(query).fetchall()
    if not keeps_runs:
        shutil.rmtree(library.root / "runs")
        library.detect(old.graph, "rings")
    grown = gadengine.inject(old.graph, gadengine.Injection(1, 3, attribute_anomalies=0))
    grown = replace(grown.without_truth(), import_report=old.graph.import_report)
    assert grown.fingerprint != old.graph.fingerprint
    run = library.detect(grown, "rings")
    assert sqlite3.connect(library.root / "verdicts.sqlite").execute(query).fetchall() == before
    assert library.projects()["verdicts"].tolist() == [len(before)]
    assert case_of(library, run, old.members_of(1)[0]).status == "confirmed"


def test_a_stored_model_scores_as_it_did_without_labels_or_pickle(
    planted, planted_twin, quick, tmp_path
):
    first = gadengine.detect(planted, quick)
    gadengine.save_run(first, tmp_path)
    model = gadengine.load_run(tmp_path)
    assert not any(
        b"pickle" in content or content.startswith(b"\x80") for content in model.models.values()
    )
    again = gadengine.detect(planted.without_truth(), model=model)
    pd.testing.assert_frame_equal(again.scores(), first.scores())
    other = gadengine.detect(planted_twin, model=model)
    assert np.array_equal(
        other.score(), gadengine.detect(planted_twin.without_truth(), model=model).score()
    )
    assert other.evaluate().metrics.loc["trees", "auc"] > 0.9
    with pytest.raises(InputError, match="'x3' and 'x7', which"):
        gadengine.detect(
            replace(planted, attributes=planted.attributes.drop(columns=["x3", "x7"])), model=model
        )


def test_a_week_from_a_scheduler(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.read_csv(sample_files()[0])
    rows[rows["time"] < "2025-03-15"].to_csv("one.csv", index=False)
    rows.to_csv("two.csv", index=False)
    assert main(["detect", "one.csv", "--out", "one"]) == 0
    ring = pd.read_csv("one/substructures.csv").query("kind == 'ring'")["case"].iloc[0]
    for command in (
        f"verdict one --group {ring} confirmed --note =reported",
        "verdict one dismissed --case 30",
        "verdict one --undo 2",
        "detect two.csv --out two",
        "detect two.csv --model two --out three",
        f"explain two --case {ring} --similar",
        "explain two --node navy-yak-7",
        "explain two --row 5",
        "audit two --budget 200",
        "export two --top 30 --out top.csv",
        f"export two --case {ring} --out rows.csv",
        f"report two --case {ring} --out case.html",
        "projects",
    ):
        assert main(command.split()) == 0, command
    said, top, own = capsys.readouterr().out, pd.read_csv("top.csv"), pd.read_csv("rows.csv")
    assert "This continues the project 'one.csv'" in said and "Since it was confirmed" in said
    assert json.loads(Path("three/run.json").read_text())["project"] == "one.csv"
    assert len(top) == 30 and top["reasons"].notna().all() and "confirmed" in set(top["status"])
    assert np.array_equal(own["amount"], rows["amount"][own["row"] - 1])
    page = Path("case.html").read_text()
    assert (
        "=reported" in page
        and "<svg" in page
        and all(f"<td>{row}</td>" in page for row in own["row"])
    )
    assert main(["verdict", "two", "--group", "99999", "confirmed"]) == 2


def test_a_run_from_another_library_keeps_its_case_numbers(tmp_path):
    mine, theirs = Library(), Library(tmp_path / "theirs")
    mine.detect(export(list(range(300, 316))))
    run = mine.detect(export(RING))
    theirs.detect(export(list(range(500, 520))))
    theirs.verdicts(run).decide(1, "confirmed")
    assert theirs.verdicts(run).log()["case"].tolist() == [run.groups["case"][0]] != [1]


def test_random_account_numbers_join_without_a_link_in_common():
    rng, library = np.random.default_rng(0), Library()
    ids = np.array([f"A{number}" for number in rng.choice(10**6, 1500, replace=False)])
    weeks = (pd.DataFrame(rng.choice(ids, (2000, 2)), columns=["source", "target"]) for _ in "ab")
    assert len({library.detect(week).project for week in weeks}) == 1


def test_a_dismissed_scheme_reopens_when_it_runs_again():
    rows, library = pd.read_csv(sample_files()[0], parse_dates=["time"]), Library()
    first = library.detect(rows)
    chain, ring = (
        first.groups.query(f"kind == '{kind}' and confident").iloc[0] for kind in ("chain", "ring")
    )
    for group in (chain, ring):
        library.verdicts(first).decide(group["substructure"], "dismissed")
    later = library.detect(rows.assign(time=rows["time"] + pd.Timedelta(days=91)), informed=False)
    status = later.substructures().set_index("case")["status"]
    assert status[[chain["case"], ring["case"]]].tolist() == ["unreviewed", "dismissed"]
