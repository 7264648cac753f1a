import ipaddress
import os
import socket
import threading
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

import gadengine
from benchmarks.cluster import two_nodes
from gadengine.cli import main
from gadengine.experiments.sample import sample_files
from gadengine.machine import parts


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as running:
        yield running


def test_the_cluster_has_two_nodes_that_listen_on_loopback_alone_and_both_work(cluster):
    import ray

    def node():
        time.sleep(0.5)  # or the first worker to start would do them all
        return ray.get_runtime_context().get_node_id()

    with gadengine.on_cluster(cluster.address):
        assert len(set(parts.spread(node, range(12), lambda _: ()))) == 2
    for process in cluster.processes():
        with suppress(psutil.Error):
            for own in process.net_connections("tcp"):
                address = ipaddress.ip_address(own.laddr.ip)
                assert (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_results_equal_one_machines_also_when_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    rows = pd.read_csv(sample_files()[0])
    for month, own in rows.groupby(rows["time"].str[:7]):
        own.to_parquet(tmp_path / f"{month}.parquet")

    def detect(name, *more):
        monkeypatch.setenv("GADENGINE_HOME", str(tmp_path / name / "home"))
        assert not main(
            ["detect", str(tmp_path / "*.parquet"), "--out", str(tmp_path / name), *more]
        )
        return {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.csv")}

    alone, killed, ended = detect("alone"), [], threading.Event()

    def kill_one():
        while not (killed or ended.wait(0.01)):
            for worker in cluster.workers()[:1]:
                killed.append(worker.kill())

    threading.Thread(target=kill_one, daemon=True).start()
    monkeypatch.setattr(parts, "ROWS_A_PART", 3000)
    try:
        assert detect("spread", "--cluster", cluster.address) == alone
    finally:
        ended.set()
    assert killed and len(alone) == 4


def test_a_study_spreads_its_seeds_and_its_errors_come_back_plain(cluster, communities):
    alone = gadengine.run_studies(communities, ["detectors"], 2)
    with gadengine.on_cluster(cluster.address):
        spread = gadengine.run_studies(communities, ["detectors"], 2)
        with pytest.raises(gadengine.InputError) as refusal:
            gadengine.run_studies(communities, ["detectors"], injection=gadengine.Injection(900))
    assert "Traceback" not in str(refusal.value)
    pd.testing.assert_frame_equal(
        *(own.drop(columns="seconds") for own in (alone, spread)), atol=1e-3
    )


def test_a_bench_on_a_cluster_has_the_same_rows_and_records_a_crash(cluster, planted):
    class Crash(gadengine.Detector):
        def score(self, graph):
            os._exit(3)

    terms = {"graphs": planted, "detectors": [Crash(), "rings"], "seeds": 2, "protocol": "few"}
    alone = gadengine.bench(**terms).rows
    with gadengine.on_cluster(cluster.address):
        spread = gadengine.bench(**terms).rows
    assert "exit status 3" in spread["error"][0]
    pd.testing.assert_frame_equal(
        *(own.drop(columns=["seconds", "peak_mb"]) for own in (alone, spread))
    )


def test_an_address_where_nothing_answers_is_refused(capsys):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert main(["detect", str(sample_files()[0]), "--cluster", address]) == 2
    assert "No cluster answers" in capsys.readouterr().err
