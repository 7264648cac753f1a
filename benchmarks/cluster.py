"""One process beside a Ray cluster of two nodes on this machine: results, time and memory.

python -m benchmarks.cluster FOLDER   (a folder that benchmarks.quarter wrote)
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.measure import hardware, show

_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


class Cluster(NamedTuple):
    address: str
    nodes: list[list[psutil.Process]]
    """The processes that each was started as."""

    def processes(self) -> list[psutil.Process]:
        return [process for node in self.nodes for process in _family(node)]

    def workers(self) -> list[psutil.Process]:
        """Those in the middle of a task."""
        busy = []
        for process in self.processes():
            with suppress(psutil.Error):
                busy += [process] * ("_perform" in " ".join(process.cmdline()))
        return busy


@contextmanager
def two_nodes(store_megabytes: int = 200) -> Iterator[Cluster]:
    """With a core each, and a token that this process is given."""
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with (
        tempfile.TemporaryDirectory(prefix="ray") as home,
        patch.dict(os.environ, _LOOPBACK | token),
    ):
        from ray import cluster_utils  # it reads those settings as it loads

        os.environ["RAY_TMPDIR"] = home
        # Without this file the head asks cloud metadata addresses where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        size: dict[str, Any] = {
            "num_cpus": 1,
            "num_gpus": 0,
            "object_store_memory": store_megabytes * 10**6,
        }
        cluster = cluster_utils.Cluster()
        try:
            with patch.dict(os.environ, HOME=home):
                nodes = [
                    cluster.add_node(**size, node_ip_address="127.0.0.1", **role)
                    for role in ({"include_dashboard": False}, {})
                ]
            started = (chain.from_iterable(node.all_processes.values()) for node in nodes)
            yield Cluster(
                cluster.address,
                [[psutil.Process(own.process.pid) for own in node] for node in started],
            )
        finally:
            cluster.shutdown()


def _family(roots: list[psutil.Process]) -> Iterator[psutil.Process]:
    for root in roots:
        with suppress(psutil.Error):
            yield from (root, *root.children(recursive=True))


def _peaks(command: list[str], others: list[list[psutil.Process]]) -> tuple[float, list[float]]:
    """Its seconds, and the gigabytes of it and of each other, with all their processes."""
    began, process = time.perf_counter(), psutil.Popen(command, stdout=subprocess.DEVNULL)
    peaks, ended = [0.0] * (1 + len(others)), threading.Event()

    def watch() -> None:
        while not ended.wait(0.5):
            for at, roots in enumerate([[process], *others]):
                with suppress(psutil.Error):
                    peaks[at] = max(
                        peaks[at], sum(own.memory_full_info().pss for own in _family(roots)) / 1e9
                    )

    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    ended.set()
    if status:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - began, peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = str(parser.parse_args().folder / "*.parquet")
    with tempfile.TemporaryDirectory() as scratch:

        def detect(name: str, *more: str) -> list[str]:
            os.environ["GADENGINE_HOME"] = f"{scratch}/{name}-home"
            command = [sys.executable, "-m", "gadengine", "detect", files]
            return [*command, "--out", f"{scratch}/{name}", *more]

        seconds, (alone,) = _peaks(detect("one"), [])
        rows = [{"Where": "One process", "Time": f"{seconds:.0f} s", "Command": f"{alone:.1f} GB"}]
        with two_nodes(600) as cluster:
            seconds, peaks = _peaks(detect("two", "--cluster", cluster.address), cluster.nodes)
        results = [path.name for path in Path(scratch, "one").glob("*.*") if path.suffix != ".json"]
        same = all(
            Path(scratch, "one", name).read_bytes() == Path(scratch, "two", name).read_bytes()
            for name in results
        )
    memory = dict(
        zip(("Command", "Head", "Second node"), (f"{p:.1f} GB" for p in peaks), strict=True)
    )
    verdict = {"Result files": "the same bytes" if same else "DIFFERENT"}
    rows.append({"Where": "Two Ray nodes", "Time": f"{seconds:.0f} s"} | memory | verdict)
    show("Time and peak memory", rows)
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
