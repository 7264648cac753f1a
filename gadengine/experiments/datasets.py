"""Public data sets by name, through PyG's own loaders. Nothing is fetched until it is asked for."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.error import URLError

from gadengine.errors import InputError
from gadengine.graph import UNKNOWN, Graph
from gadengine.io import ReadOptions, as_graph

if TYPE_CHECKING:
    from torch_geometric.data import Data

_CITATION_GRAPHS = ("Cora", "CiteSeer", "PubMed")
DATASETS = (*_CITATION_GRAPHS, "Tolokers", "Questions", "Elliptic")
_ELLIPTIC_UNKNOWN = 2


def load_dataset(name: str, folder: str | Path, split_seed: int | None = None) -> Graph:
    """One of ``DATASETS``, in any letter case, downloaded into ``folder`` unless it is there."""
    title = next((known for known in DATASETS if known.lower() == name.lower()), None)
    if title is None:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
    home = Path(folder) / (title if title in _CITATION_GRAPHS else title.lower())
    try:
        (home / "raw").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot keep {title} in {folder}: {error.strerror}.") from error

    read = _citations if title in _CITATION_GRAPHS else _READERS[title]
    raw = home / "raw"
    before = set(raw.iterdir())
    try:
        data, note = read(home)
    except Exception as error:  # on a file that was cut short, the parsers raise almost anything
        for partial in set(raw.iterdir()) - before:
            partial.unlink() if partial.is_file() else shutil.rmtree(partial)
        cause = str(error).partition("\n")[0][:160] or type(error).__name__
        if before and not isinstance(error, URLError):
            raise InputError(
                f"The files of {title} cannot be read ({cause}). A download may have been cut "
                f"short: delete {raw}, and try again."
            ) from error
        raise InputError(
            f"Could not download {title} ({cause}). Check the internet connection, "
            f"or put its raw files in {raw}."
        ) from error
    graph = as_graph(data, options=ReadOptions(split_seed=split_seed))
    report = replace(graph.import_report, notes=[*graph.import_report.notes, note])
    return replace(graph, title=title, import_report=report)


def _citations(home: Path) -> tuple[Data, str]:
    from torch_geometric.datasets import Planetoid

    data = Planetoid(str(home.parent), home.name)[0]
    del data.y, data.train_mask, data.val_mask, data.test_mask
    return data, "Its classes are topics, so it has no labels until anomalies are planted."


def _heterophilous(home: Path) -> tuple[Data, str]:
    from torch_geometric.datasets import HeterophilousGraphDataset

    data = HeterophilousGraphDataset(str(home.parent), home.name)[0]
    return data, "Its splits are those published with it."


def _elliptic(home: Path) -> tuple[Data, str]:
    from torch_geometric.datasets import EllipticBitcoinDataset

    data = EllipticBitcoinDataset(str(home))[0]
    data.y = data.y.masked_fill(data.y == _ELLIPTIC_UNKNOWN, UNKNOWN)
    return data, "The split is by time: steps 1 to 34 train, and the later steps test."


_READERS = {"Tolokers": _heterophilous, "Questions": _heterophilous, "Elliptic": _elliptic}
