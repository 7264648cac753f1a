"""Guilt by association: what a handful of known-bad nodes can teach."""

from dataclasses import dataclass

import numpy as np

from gadengine.detectors.contract import Detector, Needs
from gadengine.graph import ANOMALOUS, Graph
from gadengine.graph.splits import Supervision
from gadengine.kernels.neighbourhoods import neighbour_mean, two_hop_mean


@dataclass
class Proximity(Detector):
    """How near a node is to those known to be bad.

    The score is the root of the chance that a walk of one or two steps ends on a known-bad node
    other than its start. The labels are those of the graph that is scored.
    """

    name = "proximity"
    needs = Needs(anomalous=1)

    def score(self, graph: Graph) -> np.ndarray:
        bad = (Supervision.of(graph).labels == ANOMALOUS).astype(np.float32)
        near = neighbour_mean(graph.adjacency, bad)
        return np.sqrt((near + two_hop_mean(graph.adjacency, bad, near).clip(0).round(6)) / 2)
