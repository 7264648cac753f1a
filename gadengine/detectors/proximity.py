"""Guilt by association: what a handful of labels, of one class or both, add to the evidence."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gadengine.detectors.contract import Detector, Needs, on_its_device
from gadengine.detectors.evidence import PRIOR_SLOPE, label_free_evidence, log_suspicion
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, NORMAL, Graph, symmetric_adjacency
from gadengine.graph.splits import Supervision
from gadengine.kernels.neighbourhoods import neighbour_mean, neighbour_sum, two_hop_mean

_USUAL_LIFT = np.array([1, 1.2, 3, 8])
"""How many times likelier it is to be bad when far, two steps away, linked, or linked twice."""
_KNOWN = 10  # nats for a node's own label


@dataclass
class Proximity(Detector):
    """The label-free evidence, raised near known-bad nodes and lowered near known-good ones.

    Scores are log-odds, but for a constant. The labels are those of the graph that is scored.
    """

    name = "proximity"
    needs = Needs(any_label=True, evidence=True)

    @on_its_device
    def score(self, graph: Graph) -> np.ndarray:
        labels, links = Supervision.of(graph).labels, graph.adjacency
        suspicion, bad, good = (
            log_suspicion(label_free_evidence(graph)),
            labels == ANOMALOUS,
            labels == NORMAL,
        )
        odds = PRIOR_SLOPE * suspicion + _KNOWN * (1.0 * bad - good)
        odds -= np.log(2) * neighbour_mean(links, good.astype(np.float32))
        if not bad.any():
            return odds
        # What ranks high anyway is no news: the evidence has counted its neighbours already.
        news = np.mean(suspicion[bad] < np.quantile(suspicion, 0.95))
        return odds + _nats(graph, bad, _USUAL_LIFT ** (0.5 + 1.5 * news))


def _telling_links(graph: Graph) -> sp.csr_array:
    """Among payments these count twice. A launderer's landlord and employer are lesser suspects."""
    rows = Features.of(graph).rows
    source, target = rows.ends.values()
    in_scheme = label_free_evidence(graph).tables["rows"]["topology"].to_numpy() > 1
    telling = (rows.one_off | in_scheme) & (source != target)
    links = symmetric_adjacency(source[telling], target[telling], len(graph))
    return links if graph.identifiers is None else (links + graph.identifiers.links).tocsr()


def _nats(graph: Graph, known: np.ndarray, most: np.ndarray) -> np.ndarray:
    """The lift at each nearness is the usual one, until the known show theirs among each other."""
    marks, links = known.astype(np.float32), graph.adjacency
    linked = neighbour_sum(links, marks)
    if graph.has_flows and "amount" in graph.events:
        linked = linked.clip(0, 1) + neighbour_sum(_telling_links(graph), marks)
    linked = linked.clip(0, 2).astype(int)
    two_steps = two_hop_mean(links, marks) > 1e-6
    nearness = np.where(linked > 0, linked + 1, two_steps)
    expected = np.bincount(nearness, minlength=4) * known.mean()
    lift = (np.bincount(nearness[known], minlength=4) + _USUAL_LIFT) / (expected + 1)
    return np.log(np.clip(lift / lift[0], 1, most))[nearness]
