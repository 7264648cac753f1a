"""ARISE's topology module: propose regions, and score them by how unlike their nodes are."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.detection import member_table
from gadengine.features import Features
from gadengine.kernels.cores import Hierarchy, core_hierarchy

if TYPE_CHECKING:
    from gadengine.detectors.arise import Arise

PROPOSALS = ("k-core", "greedy-modularity", "label-propagation", "louvain")
LEAST_SIMILARITY = 0.01  # equation 8 divides by it
LISTED_SHARE = 0.75  # a region is listed if it is at most this share of the listed one around it


def propose_regions(features: Features, settings: Arise) -> tuple[Hierarchy, np.ndarray]:
    """Nested regions, and the share of the detection rounds in which each is found."""
    graph, proposal, seed = features.graph, settings.regions, settings.options.seed
    if proposal == "k-core":
        rounded = np.ceil if settings.first_k == "up" else np.floor
        lowest = max(int(rounded(graph.degree.mean())), 1)
        tree = core_hierarchy(graph.adjacency, features.core, lowest)
        below = np.where(tree.parent >= 0, tree.level[tree.parent], lowest - 1)
        return tree, (tree.level - below) / max(features.core.max() - lowest + 1, 1)

    import networkx as nx

    searches = {
        "greedy-modularity": nx.community.greedy_modularity_communities,
        "label-propagation": nx.community.label_propagation_communities,
        "louvain": lambda network: nx.community.louvain_communities(network, seed=seed),
    }
    found = searches[proposal](nx.from_scipy_sparse_array(graph.adjacency, edge_attribute=None))
    communities = [list(community) for community in found if len(community) > 1]
    innermost = np.full(len(graph), -1)
    for number, community in enumerate(communities):
        innermost[community] = number
    ones = np.ones(len(communities), int)
    return Hierarchy(innermost, -ones, ones), ones


def topology_scores(
    regions: tuple[Hierarchy, np.ndarray], vectors: np.ndarray | sp.csr_array, settings: Arise
) -> tuple[np.ndarray, dict[str, pd.DataFrame]]:
    """Equations 1, 2, 8 and 9 for every node, and the regions as tables."""
    tree, share_of_rounds = regions
    norms = np.sqrt((vectors * vectors).sum(axis=1))
    inside = np.flatnonzero(tree.innermost >= 0)
    own = sp.csr_array(
        (np.ones(len(inside), np.float32), (tree.innermost[inside], inside)),
        (len(tree.parent), len(norms)),
    )
    within = _descendants(tree.parent)
    size = within @ own.sum(axis=1).astype(np.float64)
    pairs = size * (size - 1) / 2
    # Pair cosines of unit vectors sum to (|sum z|^2 - sum |z|^2) / 2, so no pair is visited.
    sums = within @ (own @ sp.diags_array(1 / np.maximum(norms, 1e-12)) @ vectors)
    similarity = ((sums * sums).sum(axis=1) - within @ (own @ (norms > 0))) / 2 / pairs
    divisor = np.maximum(similarity, LEAST_SIMILARITY) * (1 if settings.averaging else pairs)
    estimate = (size if settings.size == "nodes" else pairs) / divisor
    scores = own.T @ (within.T @ (estimate * share_of_rounds))

    listed = _distinct(tree.parent, size)
    members = within[listed] @ own
    groups = {
        "kind": "core" if settings.regions == "k-core" else "community",
        "topology": members @ min_max(scores) / size[listed],
        "k": tree.level[listed],
        "similarity": similarity[listed],
    }
    rows = np.split(members.indices, members.indptr[1:])[:-1]
    return scores, {"groups": pd.DataFrame(groups), "members": member_table(rows)}


def min_max(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.min()) / (np.ptp(scores) or 1)


def _descendants(parent: np.ndarray) -> sp.csr_array:
    """Entry (a, b) is 1 where region b is a or lies inside it."""
    inner = outer = np.arange(len(parent))
    pairs = [(outer, inner)]
    while len(outer):
        inner, outer = inner[parent[outer] >= 0], parent[outer][parent[outer] >= 0]
        pairs.append((outer, inner))
    rows, columns = np.concatenate(pairs, axis=1)
    return sp.csr_array((np.ones(len(rows)), (rows, columns)), (len(parent), len(parent)))


def _distinct(parent: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Regions worth listing: successive cores often differ by a node or two."""
    around = np.full(len(parent) + 1, np.inf)
    listed = np.zeros(len(parent), bool)
    for region in reversed(range(len(parent))):
        listed[region] = size[region] <= LISTED_SHARE * around[parent[region]]
        around[region] = size[region] if listed[region] else around[parent[region]]
    return np.flatnonzero(listed)
