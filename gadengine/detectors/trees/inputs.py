"""What the trees read of a node."""

import numpy as np

from gadengine.detectors.evidence import label_free_evidence
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, UNKNOWN, Graph
from gadengine.graph.splits import Supervision
from gadengine.kernels.neighbourhoods import neighbour_sum


class TreeInputs:
    """[X, PX, PPX], the label-free evidence, and the labels of a node's neighbours.

    Labels two steps away are left out: those walks return, and would bring a node its own.
    """

    def __init__(self, graph: Graph, features: Features, evidence: list[str] | None = None) -> None:
        labels = Supervision.of(graph).labels
        marks = np.column_stack([labels == ANOMALOUS, labels != UNKNOWN])
        bad, known = neighbour_sum(graph.adjacency, marks).T
        surroundings, found = features.surroundings, label_free_evidence(graph)
        self.evidence = list(found) if evidence is None else evidence
        self._blocks = (
            *surroundings,
            found.reindex(columns=self.evidence, fill_value=0).to_numpy(np.float32),
            np.column_stack([bad, known - bad, (bad + 0.1) / (known + 2)]),
        )

    def rows(self, positions: np.ndarray | slice) -> np.ndarray:
        return np.hstack([block[positions] for block in self._blocks], dtype=np.float32)
