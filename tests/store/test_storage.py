import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, Library, load_run, save_run
from gadengine.experiments.sample import SAMPLE_RUN
from gadengine.store import visitors

STORED = Path(__file__).parent / "stored"


def test_a_run_reopens_whole(sample_run, tmp_path):
    save_run(sample_run, tmp_path)
    run = load_run(tmp_path)
    for view in (
        lambda r: r.scores(0.3),
        lambda r: r.substructures(0.3),
        lambda r: r.members(),
        lambda r: r.evaluate().metrics,
        lambda r: r.graph.edges,
        lambda r: r.graph.attributes,
    ):
        pd.testing.assert_frame_equal(view(run), view(sample_run))
    assert gadengine.node_reasons(run, "navy-yak-7") == gadengine.node_reasons(
        sample_run, "navy-yak-7"
    )
    assert run.graph.fingerprint == sample_run.graph.fingerprint


def test_a_library_stored_in_format_1_opens(tmp_path):
    library = Library(shutil.copytree(STORED / "format-1", tmp_path / "library"))
    (run_id,) = library.runs()["run"]
    run = library.load(run_id)
    stored = pd.read_csv(library.folder(run_id) / "scores.csv", dtype={"node": str})
    pd.testing.assert_frame_equal(run.scores(), stored, check_dtype=False)
    assert run.graph.sparse_attributes.shape == (300, 100)
    assert "8 nodes share 28 of 28" in " ".join(gadengine.group_reasons(run, 1))
    standing = library.verdicts(run.graph).standing()
    assert sorted(standing["node"]) == sorted(run.members_of(1))
    assert set(standing["note"]) == {"Same card on all eight"}


def test_a_run_of_format_1_keeps_its_figures_and_can_be_learned_from_and_saved_anew(tmp_path):
    (folder,) = shutil.copytree(STORED / "format-1" / "runs", tmp_path / "runs").iterdir()
    run, manifest = load_run(folder), json.loads((folder / "run.json").read_text())
    for name, stored in manifest["metrics"].items():
        assert run.evaluate().metrics.loc[name, "auc"] == pytest.approx(stored["auc"])
    stored = pd.read_csv(folder / "substructures.csv")
    assert np.allclose(
        run.substructures()[["substructure", "score"]], stored[["substructure", "score"]]
    )
    weights = manifest["ranking"]["coefficients"].items()
    assert np.allclose(run.score(alpha=0.3), sum(w * run.score(name, 0.3) for name, w in weights))
    learned = gadengine.learn(run, dict.fromkeys(run.members_of(1), "confirmed"))
    assert learned.evaluate().basis == manifest["measured_on"]
    save_run(run, folder)
    pd.testing.assert_frame_equal(load_run(folder).scores(0.3), run.scores(0.3))


def test_a_run_stored_in_format_2_opens():
    run = load_run(STORED / "format-2")
    stored = pd.read_csv(STORED / "format-2" / "scores.csv", dtype={"node": str})
    pd.testing.assert_frame_equal(run.scores(), stored, check_dtype=False)
    assert {"before these verdicts", "arise_2", "IsolationForest"} < set(run.evaluate().scores)


def test_a_newer_format_asks_for_an_upgrade(sample_run, tmp_path):
    save_run(sample_run, tmp_path)
    manifest = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load_run(tmp_path)


@pytest.mark.parametrize("name", ["scores.csv", "run.json"])
def test_a_file_that_we_did_not_write_is_never_replaced(sample_run, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        save_run(sample_run, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_saving_again_replaces_our_files_unless_they_were_edited(sample_run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for _ in range(2):
        save_run(sample_run, tmp_path)
    assert len(list(tmp_path.glob("data-*"))) == 1
    assert (tmp_path / "notes.txt").read_text() == "mine"
    (tmp_path / "scores.csv").write_text("annotated")
    with pytest.raises(InputError, match="changed since"):
        save_run(sample_run, tmp_path)


def test_a_full_disk_leaves_the_earlier_run(sample_run, tmp_path, monkeypatch):
    save_run(sample_run, tmp_path)
    before = sorted(tmp_path.rglob("*"))

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_run(sample_run, tmp_path)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_kill_mid_write_leaves_a_whole_run(sample_run, tmp_path, renames):
    save_run(sample_run, tmp_path)
    script = f"""
import os, pathlib, sys, gadengine
replace, allowed = pathlib.Path.replace, iter(range({renames}))
pathlib.Path.replace = lambda *both: os._exit(9) if next(allowed, None) is None else replace(*both)
gadengine.save_run(gadengine.load_run(sys.argv[1]), sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert np.array_equal(load_run(tmp_path).score(), sample_run.score())
    save_run(sample_run, tmp_path)


def test_the_library_lists_reopens_and_deletes(sample_run):
    library = Library()
    run_id = library.save(sample_run)
    assert library.runs()["run"].tolist() == [run_id]
    assert len(library.load(run_id).graph) == len(sample_run.graph)
    with pytest.raises(InputError, match="no such saved run"):
        library.load(f"../runs/{run_id}")
    library.delete(run_id)
    assert library.runs().empty


@pytest.mark.parametrize("folder", ["format-3", "format-4"])
def test_a_run_stored_with_its_model_opens_and_scores_alike(folder):
    run = load_run(STORED / folder)
    for name, table in (("scores", run.scores()), ("rows", run.rows())):
        stored = pd.read_csv(STORED / folder / f"{name}.csv")
        assert np.allclose(table["score"], stored["score"], atol=1e-6)
    assert np.corrcoef(gadengine.detect(run.graph, model=run).score(), run.score())[0, 1] > 0.95


def test_a_reopened_run_reads_its_columns_where_they_lie(sample_run, tmp_path):
    save_run(sample_run, tmp_path)
    run = load_run(tmp_path)
    for column in (run.graph.events["amount"], run.activity["mean amount sent"]):
        assert not column.to_numpy().base.flags.owndata
    assert (run.graph.adjacency != sample_run.graph.adjacency).nnz == 0


def test_runs_on_the_same_data_share_it_and_each_outlives_the_other(sample, sample_run):
    library = Library()
    first, second = map(library.save, (sample_run, gadengine.detect(sample, "rings")))
    assert next(library.folder(second).glob("data-*/edges.arrow")).stat().st_nlink == 2
    library.delete(first)
    pd.testing.assert_frame_equal(library.load(second).graph.events, sample.events)


@pytest.mark.parametrize("table", ["edges", "link_ends", "ids"])
@pytest.mark.parametrize("cut", [True, False])
def test_a_damaged_table_is_refused(sample_run, tmp_path, table, cut):
    save_run(sample_run, tmp_path)
    content = (path := next(tmp_path.glob(f"data-*/{table}.arrow"))).read_bytes()
    path.write_bytes(content[:5000] + (b"" if cut else b"\x7f" * 64 + content[5064:]))
    with pytest.raises(InputError, match="damaged"):
        load_run(tmp_path)


def test_a_very_long_result_is_kept_as_parquet_in_place_of_csv(sample_run, tmp_path, monkeypatch):
    save_run(sample_run, tmp_path)
    monkeypatch.setattr("gadengine.store.runs.MOST_CSV_LINES", 10_000)
    save_run(sample_run, tmp_path)
    assert (tmp_path / "scores.csv").exists() and not (tmp_path / "rows.csv").exists()
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "rows.parquet"), sample_run.rows())


def test_a_users_parquet_file_is_in_the_way_only_of_one_by_its_name(
    sample_run, tmp_path, monkeypatch
):
    (tmp_path / "rows.parquet").write_text("mine")
    save_run(sample_run, tmp_path)
    monkeypatch.setattr("gadengine.store.runs.MOST_CSV_LINES", 10_000)
    with pytest.raises(InputError, match="was not written by gadengine"):
        save_run(sample_run, tmp_path)
    assert (tmp_path / "rows.parquet").read_text() == "mine"
    assert load_run(tmp_path).has_rows


def test_what_a_killed_save_left_is_cleared_in_time(sample_run):
    library = Library()
    kept = next(library.folder(library.save(sample_run)).glob("data-*"))
    old, new = (library.root / f"runs/20250101-00000{n}-abcdef/data-0" for n in range(2))
    for data in (old, new):
        data.mkdir(parents=True)
    for data in (old, kept):
        os.utime(data, (0, 0))
    library.save(sample_run)
    assert [data.exists() for data in (kept, old, new)] == [True, False, True]


def test_the_shipped_results_are_those_of_the_engine_on_the_shipped_sample(sample_run):
    """If not: python -m gadengine.experiments.sample"""
    shipped = load_run(SAMPLE_RUN)
    for table in ("events", "attributes"):
        pd.testing.assert_frame_equal(*(getattr(run.graph, table) for run in (shipped, sample_run)))
    assert np.allclose(shipped.score("rings"), sample_run.score("rings"), atol=0.01)
    assert np.corrcoef(shipped.score(), sample_run.score())[0, 1] > 0.98
    assert shipped.settings["detectors"] == {
        name: gadengine.make_detector(name).settings for name in sample_run.detections
    }


def test_a_killed_save_takes_none_of_a_visitors_quota(sample_run):
    library = Library()
    run_id = library.save(sample_run)
    taken = visitors.used(library.root)
    (left := library.root / "runs/20250101-000000-abcdef/data-0").mkdir(parents=True)
    (left / "edges.arrow").write_bytes(bytes(1000))
    visitors.make_room(taken, library)
    with pytest.raises(InputError, match="each visitor has"):
        visitors.make_room(taken - 1, library)
    assert library.runs()["run"].tolist() == [run_id]
