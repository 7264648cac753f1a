"""The synthetic payment network that ships with the package."""

from dataclasses import replace
from pathlib import Path

from gadengine.experiments.payments import FILE_NAMES
from gadengine.graph import Graph
from gadengine.io import read_graph
from gadengine.package import shipped

SAMPLE_TITLE = "Sample payment network"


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
