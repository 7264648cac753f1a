"""Fits under watch, in another process, so that one which crashes or overruns costs only itself."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import cloudpickle
import numpy as np
import psutil

from gadengine.experiments.bench.contenders import Contender
from gadengine.experiments.bench.fitting import fit
from gadengine.graph import Graph
from gadengine.machine.limits import free_memory
from gadengine.machine.worker import RESERVE, Worker

_SHORTEST_WAIT, _LONGEST_WAIT = 0.01, 0.05  # seconds


@dataclass(frozen=True)
class Outcome:
    scores: Sequence[np.ndarray] = ()
    """For each contender; none where there is an error."""
    seconds: float = np.nan
    peak_mb: float = np.nan
    """Above what the process held before."""
    error: str = ""


def overran(limit: float | None) -> str:
    return f"did not finish in {limit or 0:g} s"


@dataclass
class Sandbox:
    device: str
    time_limit: float | None
    _worker: Worker | None = field(default=None, repr=False)

    def attempt(self, graph: Graph, contenders: Sequence[Contender], seed: int) -> Outcome:
        """The contenders differ only in how they read one fit."""
        try:
            packed = cloudpickle.dumps(contenders[0])
        except Exception as error:
            return Outcome(error=f"The detector cannot be sent to another process: {error}")
        worker = self._worker = self._worker or Worker()
        readings = [(own.alpha, own.fusion) for own in contenders]
        watch, messages = _Watch(worker, self.time_limit), {}
        try:
            for kind, content in worker.perform(
                partial(fit, graph, packed, readings, seed, self.device)
            ):
                messages[kind] = content
                if kind == "started":
                    watch.start()
        finally:
            watch.over.set()
        if watch.is_alive():
            watch.join()
        if watch.stopped or not messages.keys() & {"result", "error"}:
            self._worker, cause = None, worker.end()
            messages["error"] = watch.stopped or cause
        if "error" in messages:
            return Outcome(error=" ".join(messages["error"].split()))
        scores, seconds = messages["result"]
        return Outcome(scores, seconds, max(watch.peak - messages["started"], 0) / 1e6)

    def close(self) -> None:
        if self._worker is not None:
            self._worker.kill()
            self._worker.end()


class _Watch(threading.Thread):
    def __init__(self, worker: Worker, limit: float | None) -> None:
        super().__init__(daemon=True)
        self.worker, self.limit, self.over = worker, limit, threading.Event()
        self.peak, self.stopped = 0, ""

    def run(self) -> None:
        start, checked = time.monotonic(), 0
        with suppress(psutil.Error):  # it has crashed
            process = psutil.Process(self.worker.process.pid)
            while True:
                held, seconds = process.memory_info().rss, time.monotonic() - start
                self.peak, checked = max(self.peak, held), min(checked, held)
                if self.over.wait(min(_SHORTEST_WAIT + seconds / 100, _LONGEST_WAIT)):
                    return
                if time.monotonic() - start > (self.limit or np.inf):
                    self.stopped = overran(self.limit)
                elif held > checked + RESERVE / 8:  # asking costs the fit a share of a core
                    checked, self.stopped = held, "ran out of memory" * (free_memory() < RESERVE)
                if self.stopped:
                    self.worker.kill()
                    return
