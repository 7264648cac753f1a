import errno
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import gadengine
from gadengine.experiments.sample import sample_files
from gadengine.machine import limits, parts, scratch
from gadengine.machine.shuffle import Shuffle

GB = 2**30


def results(run):
    return run.scores(), run.rows(), run.substructures(), run.members(), run.activity


@pytest.mark.parametrize(("rows", "threads"), [(997, 1), (5000, 5)])
def test_results_are_the_same_in_small_parts_on_disk_with_any_threads(
    rows, threads, monkeypatch, tmp_path
):
    payments, accounts, _ = sample_files()
    table = pd.read_csv(payments)
    table["currency"] = np.where(table["sender"] < "k", "EUR", "USD")
    table.loc[::500, "receiver"] = table["sender"]
    table[:12_000].to_parquet(tmp_path / "a.parquet")
    table[10_000:].to_parquet(tmp_path / "b.parquet")
    monkeypatch.setattr("gadengine.kernels.devices.NODES_A_BLOCK", 300)

    def run():
        return gadengine.detect(gadengine.read_graph(tmp_path / "*.parquet", accounts))

    expected = run()
    monkeypatch.setattr(parts, "ROWS_A_PART", rows)
    monkeypatch.setattr(parts, "THREADS", threads)
    monkeypatch.setattr(scratch, "LARGE", 100)
    monkeypatch.setattr("gadengine.io.ids._MANY", 0)
    found = run()
    assert len(scratch._maps) > 5 and len(found.graph.events) == len(table)
    for ours, theirs in zip(results(found), results(expected), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@given(st.integers(0, 1000), st.integers(0, 400))
def test_a_shuffle_gives_each_range_its_rows_in_their_order(seed, size):
    node = np.random.default_rng(seed).zipf(1.5, size) % 30
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "ROWS_A_PART", 37)
        ranges = parts.balanced(np.bincount(node, minlength=30))
        rows = Shuffle(lambda own: {"node": node[own], "row": np.r_[own]}, size, "node", ranges)
    assert np.r_[*ranges].tolist() == list(range(30))
    for own in ranges:
        assert rows[own]["row"].tolist() == np.flatnonzero(np.isin(node, np.r_[own])).tolist()


def test_an_array_on_disk_keeps_a_change_when_its_pages_are_given_up(monkeypatch):
    monkeypatch.setattr(scratch, "LARGE", 100)
    values = scratch.on_disk(np.arange(5000))
    values[7] = -1
    scratch.release()
    assert values[6:9].tolist() == [6, -1, 8]


def test_a_full_temporary_folder_is_named(monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(scratch, "LARGE", 100)
    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(gadengine.InputError, match=r"No space left.*TMPDIR"):
        scratch.on_disk(np.arange(5000))


VERSION_2 = {
    "self": "0::/pod/app",
    "pod/memory.max": 4 * GB,
    "pod/memory.current": 4 * GB - 1000,
    "pod/memory.stat": "anon 5\nactive_file 200\ninactive_file 30",
    "pod/app/memory.max": "max",
    "pod/app/memory.current": 5,
    "pod/app/memory.stat": "anon 5",
    "pod/app/cpu.max": "50000 100000",
}
VERSION_1 = {  # as Docker mounts it, with the container's own group at the top
    "self": "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a",
    "memory/memory.limit_in_bytes": 4 * GB,
    "memory/memory.usage_in_bytes": 4 * GB - 1000,
    "memory/memory.stat": "total_active_file 200\ntotal_inactive_file 30",
    "cpu,cpuacct/cpu.cfs_quota_us": 100_000,
    "cpu,cpuacct/cpu.cfs_period_us": 100_000,
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_hold_and_refuse_a_run(files, tmp_path, monkeypatch, planted):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", tmp_path / "self")
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert (limits.free_memory(), limits.cores()) == (1230, 1)
    with pytest.raises(gadengine.InputError, match="more memory"):
        gadengine.detect(planted)


def test_a_read_only_install_with_no_home_folder_runs(tmp_path):
    # A file in a folder's place stops even root.
    package = Path(gadengine.__file__).parent
    shutil.copytree(package, tmp_path / "gadengine", ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in ("gadengine/kernels/__pycache__", "nowhere"):
        (tmp_path / blocked).touch()
    (tmp_path / "edges.csv").write_text("from,to\na,b\nb,c\nc,a\nc,d\n")
    settings = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "nowhere" / "home")}
    command = [sys.executable, "-m", "gadengine", "detect", "edges.csv", "--out", "run"]
    subprocess.run(command, cwd=tmp_path, env=settings, check=True)
    assert len(pd.read_csv(tmp_path / "run" / "scores.csv")) == 4
    assert not list(tmp_path.rglob("*.nbi"))


def test_scores_on_wide_attributes_do_not_depend_on_the_threads_of_blas(planted):
    wide = np.random.default_rng(0).normal(size=(len(planted), 900))
    graph = replace(planted, attributes=pd.DataFrame(wide).add_prefix("x"))
    scores = []
    for threads in (1, 3):
        with threadpool_limits(threads, "blas"):
            scores.append(gadengine.detect(graph, "rings").detections["rings"].nodes)
    pd.testing.assert_frame_equal(*scores, check_exact=True)
