"""One fit, in the process that is set aside for it."""

import gc
import pickle
import random
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from gadengine.detectors.contract import Detector, supervision_for
from gadengine.detectors.detection import Fusion
from gadengine.errors import InputError
from gadengine.experiments.bench.contenders import DEFAULT, detector_of, with_settings, wrapped
from gadengine.experiments.bench.sources import is_users_own
from gadengine.features import Features
from gadengine.graph import Graph
from gadengine.machine.scratch import tidy
from gadengine.machine.worker import Channel
from gadengine.runs.detection import detect
from gadengine.runs.plan import name_columns

Reading = tuple[float, Fusion]
_LENGTHS = ("epoch", "epochs", "rounds", "boosting_rounds", "n_estimators")
_LIBRARIES = ("gadengine", "pygod", "sklearn")
_WARM_UP_ROWS = 300
_warmed: set[tuple] = set()


class Fitted(NamedTuple):
    scores: list[np.ndarray]
    """For each reading."""
    seconds: float


class _ReadsFeatures(Detector):
    def score(self, graph: Graph) -> np.ndarray:
        return Features.of(graph).matrix[:, 0]


def fit(
    graph: Graph,
    packed: bytes,
    readings: Sequence[Reading],
    seed: int,
    device: str,
    channel: Channel,
) -> Fitted:
    """``packed`` is our own pickle of a contender, whose import may fail like all else here."""
    try:
        detector = (contender := pickle.loads(packed)).detector
        if detector is not None and detector.needs.labels:
            supervision_for(detector, graph)  # a run would go on without it
        _warm_up(graph, detector, device)
        _seed_everything(seed)
        channel.send("started", psutil.Process().memory_info().rss)
        detector = detector_of(contender.make or detector)
        run = detect(graph, detector, seed=seed, device=device)
        column = DEFAULT if detector is None else next(iter(name_columns(detector)))
        if column != DEFAULT and column not in run.detections:
            raise InputError(run.notes[0])
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{type(error).__name__}: {str(error)[:300]} ({_place(error)})") from error
    return Fitted([run.score(column, *own) for own in readings], sum(run.seconds.values()))


def _place(error: BaseException) -> str:
    """The last in the user's own code, if any. Code from a notebook arrives with no file."""
    frames = traceback.extract_tb(error.__traceback__)
    for frame in reversed(frames):
        if frame.filename == "<dynamic-code>":
            return f"{frame.name}, line {frame.lineno}"
        if (path := Path(frame.filename)).is_file() and is_users_own(path):
            return f"{path.name}, line {frame.lineno}"
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}"


def _warm_up(graph: Graph, detector: Detector | None, device: str) -> None:
    """Libraries and kernels load on a scrap of the graph, so that the first seed does not pay."""
    if detector and type(wrapped(detector)).__module__.partition(".")[0] not in _LIBRARIES:
        detector = _ReadsFeatures()  # a user's own code is never run unasked
    shape = tuple(graph.events), graph.sparse_attributes is None, graph.labels is None
    if (key := (detector and type(wrapped(detector)), *shape)) in _warmed:
        return
    _warmed.add(key)
    if detector is not None:
        detector = with_settings(detector, **{n: 1 for n in _LENGTHS if n in detector.settings})
    with suppress(Exception):  # the real fit will say what is wrong
        detect(_scrap(graph), detector, device=device)
    gc.collect()
    gc.freeze()  # else each collection between fits would walk through all the libraries
    tidy()


def _scrap(graph: Graph) -> Graph:
    events, sparse = graph.events[:_WARM_UP_ROWS].copy(), graph.sparse_attributes
    nodes, ends = np.unique(events[["source", "target"]], return_inverse=True)
    events[["source", "target"]] = ends.reshape(-1, 2).astype(events["source"].dtype)
    return Graph(
        graph.ids[nodes],
        events,
        graph.directed,
        attributes=graph.attributes.take(nodes) if graph.attributes.size else pd.DataFrame(),
        sparse_attributes=None if sparse is None else sparse[nodes],
        labels=None if graph.labels is None else (nodes % 2).astype(np.int8),
    )


def _seed_everything(seed: int) -> None:
    """For detectors that draw from the libraries' global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
