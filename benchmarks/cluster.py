"""One process beside a Ray cluster of two nodes on this machine: results, time and memory.

python -m benchmarks.cluster FOLDER   (a folder that benchmarks.quarter wrote)
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.measure import hardware, show

_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


class Cluster(NamedTuple):
    address: str
    nodes: list[psutil.Process]

    def workers(self) -> list[psutil.Process]:
        """Those in the middle of a task."""
        busy = []
        for process in (own for node in self.nodes for own in node.children(recursive=True)):
            with suppress(psutil.Error):
                busy += [process] * ("_perform" in " ".join(process.cmdline()))
        return busy


@contextmanager
def two_nodes(store_megabytes: int = 200) -> Iterator[Cluster]:
    """With a core each, on loopback alone."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, nodes = f"127.0.0.1:{port}", []
    with tempfile.TemporaryDirectory(prefix="ray") as home, patch.dict(os.environ, _LOOPBACK):
        # Without this file the head asks cloud metadata addresses where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        start = [str(Path(sys.executable).with_name("ray")), "start", "--block", "--num-cpus=1"]
        start += ["--node-ip-address=127.0.0.1", "--disable-usage-stats", "--num-gpus=0"]
        start += [
            f"--object-store-memory={store_megabytes}000000",
            "--dashboard-agent-listen-port=0",
        ]
        head = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={home}"]
        try:
            for role in (head, [f"--address={address}"]):
                settings = os.environ | {"HOME": home, "PYTHONUNBUFFERED": "1"}
                node = subprocess.Popen(
                    [*start, *role], env=settings, stdout=subprocess.PIPE, text=True
                )
                nodes.append(psutil.Process(node.pid))
                if not any("--block" in line for line in node.stdout or ()):
                    raise RuntimeError("A Ray node did not start.")
            yield Cluster(address, nodes)
        finally:
            for process in [
                own for node in nodes for own in (node, *node.children(recursive=True))
            ]:
                with suppress(psutil.Error):
                    process.kill()


def _peaks(command: list[str], others: list[psutil.Process]) -> tuple[float, list[float]]:
    """Its seconds, and the gigabytes of it and of each other, with all their processes."""
    began, process = time.perf_counter(), psutil.Popen(command, stdout=subprocess.DEVNULL)
    peaks, ended = [0.0] * (1 + len(others)), threading.Event()

    def watch() -> None:
        while not ended.wait(0.5):
            for at, root in enumerate([process, *others]):
                with suppress(psutil.Error):
                    family = root, *root.children(recursive=True)
                    peaks[at] = max(
                        peaks[at], sum(own.memory_full_info().pss for own in family) / 1e9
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
            return [
                sys.executable,
                "-m",
                "gadengine",
                "detect",
                files,
                "--out",
                f"{scratch}/{name}",
                *more,
            ]

        seconds, (alone,) = _peaks(detect("one"), [])
        rows = [{"Where": "One process", "Time": f"{seconds:.0f} s", "Command": f"{alone:.1f} GB"}]
        with two_nodes(400) as cluster:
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
