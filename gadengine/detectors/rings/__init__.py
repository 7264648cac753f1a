"""Label-free search for rings, blocks and flows, in ARISE's frame of topology and attributes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.contract import Detector, Gives
from gadengine.detectors.detection import Detection, member_table
from gadengine.detectors.rings.flows import flow_proposals
from gadengine.detectors.rings.groups import Proposal, dense_proposals
from gadengine.detectors.rings.likeness import learn_likeness
from gadengine.detectors.rings.oddness import distrust_scores, oddness
from gadengine.detectors.rings.reasons import explain_group, explain_node
from gadengine.features import Features
from gadengine.graph import Graph, symmetric_adjacency
from gadengine.kernels.cores import core_numbers
from gadengine.options import DEFAULT_ALPHA, option

CONFIDENT = 0.5
_COLUMNS = ["kind", "confidence", "evidence", "topology"]


@dataclass
class Rings(Detector):
    """Groups with improbable links between strangers (topology), and odd nodes (attribute).

    Each graph is its own background, so fitting keeps nothing.
    """

    name = "rings"
    gives = Gives(alpha=True, groups=True)

    most_groups: int = option(2_000, "The most groups to list.", least=1)
    flows: bool = option(True, "Whether to look for fans and cycles.")

    explain_group = staticmethod(explain_group)
    explain_node = staticmethod(explain_node)

    def examine(self, graph: Graph) -> Detection:
        features = Features.of(graph)
        rating = graph.edge_values("rating")
        if rating is not None and (rating < 0).any() and (rating >= 0).any():
            friendly, (source, target) = ~(rating < 0), graph.endpoints
            ties = symmetric_adjacency(source[friendly], target[friendly], len(graph))
            ties = ties if graph.identifiers is None else ties + graph.identifiers.links
            core, distrust = core_numbers(ties), distrust_scores(graph, rating, ties)
        else:
            friendly = np.ones(len(graph.edges), bool)
            ties, core, distrust = graph.adjacency, features.core, None
        self.report(0.1)
        likeness = learn_likeness(ties, features.profile)
        self.report(0.3)
        nodes = oddness(features, ties, likeness, distrust)

        proposals = []
        for done, found in (
            (0.5, dense_proposals(ties, core, likeness)),
            (0.8, flow_proposals(graph, friendly) if self.flows else ()),
        ):
            self.report(done)
            for proposal in found:
                self.report(done)
                if distrust is not None:
                    proposal["confidence"] *= _unvouched(proposal["nodes"], ties, distrust)
                proposals.append(proposal)
        kept = _distinct(proposals, self.most_groups)

        # At the default alpha, a certain ring weighs as much as the oddest node of the graph.
        # Weak leads fade faster, as most of them are innocent.
        scale = DEFAULT_ALPHA / (1 - DEFAULT_ALPHA)
        topology = np.zeros(len(graph))
        for group in reversed(kept):
            group["topology"] = (
                scale * group["confidence"] * min(group["confidence"] / CONFIDENT, 1)
            )
            topology[group["nodes"]] = group["topology"]
        nodes = nodes.assign(
            topology=topology, attribute=nodes.max(axis=1).astype(float) / np.log(2 * len(graph))
        )
        members = member_table([group.pop("nodes") for group in kept])
        groups = pd.DataFrame(kept, columns=None if kept else _COLUMNS).astype(
            {"confidence": float}
        )
        groups["confident"] = groups["confidence"] >= CONFIDENT
        return Detection(nodes, {"groups": groups, "members": members})


def _distinct(proposals: list[Proposal], most: int) -> list[Proposal]:
    """The best proposals, less each that is mostly inside one better than itself."""
    kept: list[Proposal] = []
    groups_of: dict[int, list[int]] = {}
    for proposal in sorted(proposals, key=lambda p: (-round(p["confidence"], 6), -len(p["nodes"]))):
        nodes = proposal["nodes"].tolist()
        shared = Counter(group for node in nodes for group in groups_of.get(node, ()))
        if all(2 * count <= len(nodes) for count in shared.values()):
            for node in nodes:
                groups_of.setdefault(node, []).append(len(kept))
            kept.append(proposal)
            if len(kept) == most:
                break
    return kept


def _unvouched(nodes: np.ndarray, ties: sp.csr_array, distrust: np.ndarray) -> float:
    """Near 0 for members whom many outsiders trust. Their own ratings vouch for nothing."""
    rows = ties[nodes]
    outside = np.diff(rows.indptr) - np.diff(rows[:, nodes].indptr)
    renown = outside.mean() / (2 * ties.nnz / ties.shape[0])
    return max(min(distrust[nodes].mean(), 1), 1 / (1 + renown**2))
