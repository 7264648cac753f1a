"""Guilt by association: what a handful of known-bad nodes can teach."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from gadengine.detectors.contract import Detection, Detector, Task
from gadengine.graph import ANOMALOUS
from gadengine.kernels.neighbourhoods import neighbour_mean, two_hop_mean


@dataclass(frozen=True)
class Proximity(Detector):
    """The chance that a walk of one or two steps ends on a known-bad node other than its start."""

    name: ClassVar[str] = "proximity"

    def detect(self, task: Task) -> Detection:
        task.report(0)
        adjacency = task.graph.adjacency
        bad = (task.supervision.labels == ANOMALOUS).astype(np.float32)
        near = neighbour_mean(adjacency, bad)
        chance = (near + two_hop_mean(adjacency, bad, near).clip(0).round(6)) / 2
        return Detection(pd.DataFrame({"score": np.sqrt(chance)}))
