"""Timing, peak memory and Markdown tables."""

import os
import platform
import resource
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import pandas as pd


def timed[T](work: Callable[..., T], *args: Any, **options: Any) -> tuple[T, float]:
    start = time.perf_counter()
    result = work(*args, **options)
    return result, time.perf_counter() - start


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


class WorkingFiles(threading.Thread):
    """Follows how much more of the temporary folder's disk is in use than at the start."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.gigabytes = 0.0
        self.start()

    def run(self) -> None:
        began = shutil.disk_usage(tempfile.gettempdir()).used
        while True:
            used = shutil.disk_usage(tempfile.gettempdir()).used
            self.gigabytes = max(self.gigabytes, (used - began) / 1e9)
            time.sleep(0.2)


def in_fresh_process[T](work: Callable[..., T], *args: Any) -> T:
    """So that the peak memory is this work's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def hardware(device: str = "cpu") -> str:
    import torch

    card = f", {torch.cuda.get_device_name()}" if device == "cuda" else ""
    return f"{os.cpu_count()} {platform.machine()} cores{card}, torch {torch.__version__}"


def pair(auc: float, average_precision: float) -> str:
    return f"{auc:.3f} / {average_precision:.3f}".replace("0.", ".")


def show(heading: str, rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows, dtype=object).fillna("")
    lines = [list(table.columns), ["---"] * len(table.columns), *table.to_numpy().tolist()]
    print(f"\n### {heading}\n")
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), flush=True)
