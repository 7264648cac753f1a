"""Rings and blocks: groups with more links than their degrees and their community explain."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from gadengine.detectors.detection import link_odds
from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated
from gadengine.detectors.rings.layers import Layer
from gadengine.detectors.rings.likeness import Likeness
from gadengine.graph.links import link_ends, node_blocks, slots_of
from gadengine.kernels.dense_groups import Found, find_groups, starters
from gadengine.kernels.seeds import Links, find_seeds
from gadengine.kernels.surroundings import surroundings
from gadengine.machine.parts import on_threads
from gadengine.machine.scratch import release, stacked_columns


def dense_groups(layer: Layer, likeness: Likeness) -> list[Proposal]:
    """By chance, a link's probability is d_u d_v / ends, times the lift of its ends' likeness."""
    ties, cosines = layer.ties, likeness.cosines(layer.ties)
    release()
    log_activity = np.log(np.maximum(layer.activity, 1), dtype=np.float32)

    def rated(nodes: slice) -> tuple[np.ndarray, np.ndarray]:
        lift = likeness.lift(cosines[slots_of(ties, nodes)]) * (len(layer.activity) == layer.nodes)
        near, far = (log_activity.take(end) for end in link_ends(ties, nodes))
        return np.maximum(np.float32(np.log(layer.ends)) - near - far - lift, 0), lift < 0

    surprise, unlike = stacked_columns(on_threads(rated, node_blocks(ties)))
    release()
    links = Links(ties.indptr, ties.indices, surprise)
    # Among the links of unlike nodes a ring stands out, however dense the communities around it.
    views = [links.only(unlike), links] if unlike.any() else [links]
    anchors = np.flatnonzero(starters(links))
    seeds = [find_seeds(view, anchors, thorough=view is views[0]) for view in views]
    release()
    found = find_groups(links, seeds, np.log(layer.across))
    groups = list(_less_community(found, layer, likeness, cosines))
    population = int(np.count_nonzero(layer.activity[: layer.nodes]))
    # Members who know no one else cannot show that they are strangers, so where communities are
    # commoner than fraud can be, a secluded group is taken for one.
    in_community = np.zeros(layer.nodes, bool)
    for group in groups:
        in_community[group["nodes"]] |= group["innocence"] > 0.5
    usual = in_community.sum() / max(population, 1)
    for group in groups:
        if usual * group.pop("seclusion") > constants.MOST_FRAUD:
            group["innocence"] = 1.0
    release()
    return calibrated(groups, population)


def _less_community(
    groups: Iterator[Found], layer: Layer, likeness: Likeness, cosines: np.ndarray
) -> Iterator[Proposal]:
    """Each with the evidence that is left once shared contacts and likeness have had their say."""
    ties = layer.ties
    degree = np.diff(ties.indptr)
    pull = (np.maximum(layer.activity, degree) - 1) / layer.ends * layer.across
    usual_degree = np.median(degree[degree > 0]) if ties.nnz else 1
    counted = [found for found in groups if layer.counts(found.nodes, found.links)]
    around = surroundings(ties, cosines, pull, counted).tolist()
    release()
    for found, (cosine, outward, closeness) in zip(counted, around, strict=True):
        nodes, first_side = found.nodes, found.first_side
        alike = likeness.share(cosine / found.links, found.links)
        sides = nodes[:first_side], nodes[first_side:]
        peers = max(sides, key=lambda side: side.searchsorted(layer.nodes))
        if first_side < len(nodes):  # a block's members have their like on their own side
            alike = max(alike, likeness.share(likeness.among(peers), len(peers)))
        if clones := likeness.are_clones(peers[peers < layer.nodes]):
            alike = 0
        evidence = found.evidence - constants.CLOSENESS * found.links * np.log(closeness)
        evidence -= max(evidence, 0) * alike
        yield layer.described(nodes, first_side) | {
            "evidence": evidence,
            "innocence": expit(found.evidence - 2 * evidence),
            "doubt": constants.DOUBT * np.sqrt(found.evidence),
            "seclusion": max(1 - outward / len(nodes) / usual_degree, 0),
            "links": found.links,
            **link_odds(layer.activity[nodes], first_side, layer.ends),
            "likeness": alike if likeness.relevance else np.nan,
            "clones": 1.0 if clones else np.nan,
            "closeness": closeness,
        }
