"""What the default label-free detector finds, for the detectors that build on it."""

import pandas as pd

from gadengine.detectors.detection import Detection
from gadengine.detectors.registry import WITHOUT_LABELS, make_detector
from gadengine.graph import Graph


def label_free_evidence(graph: Graph) -> pd.DataFrame:
    if "evidence" not in graph.memo:
        keep_evidence(graph, make_detector(WITHOUT_LABELS).fit(graph).examine(graph))
    return graph.memo["evidence"]


def keep_evidence(graph: Graph, found: Detection) -> None:
    graph.memo["evidence"] = found.nodes
