"""The synthetic payment network that ships with the package, and its results.

    python -m gadengine.experiments.sample

computes the results anew. They ship so that a fresh install has something to show at once.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import gadengine
from gadengine.detectors.registry import default_detectors
from gadengine.experiments.payments import FILE_NAMES
from gadengine.graph import Graph
from gadengine.io import read_graph
from gadengine.package import shipped

SAMPLE_TITLE = "Sample payment network"
SAMPLE_RUN = shipped("assets") / "sample-run"


def sample_files() -> list[Path]:
    """The payments, the accounts and the labels."""
    return [shipped("assets") / name for name in FILE_NAMES]


def sample_graph(labels: bool = True) -> Graph:
    """Payments among 2,500 made-up accounts, with planted rings, flows and odd profiles.

    Args:
        labels: Whether to say which accounts were planted.

    Example:
        >>> int(gadengine.sample_graph().labels.sum())
        206
    """
    payments, accounts, truth = sample_files()
    return replace(read_graph(payments, accounts, truth if labels else None), title=SAMPLE_TITLE)


if __name__ == "__main__":
    shutil.rmtree(SAMPLE_RUN, ignore_errors=True)
    detectors = default_detectors(labelled=True, thorough=True)
    gadengine.save_run(gadengine.detect(sample_graph(), detectors, device="cpu"), SAMPLE_RUN)
    for table in SAMPLE_RUN.glob("*.csv"):
        table.unlink()
