"""Dense groups, and whether each is a ring of strangers or a circle of like members."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import expit

from gadengine.detectors.detection import link_odds
from gadengine.detectors.rings.likeness import Likeness
from gadengine.kernels.dense_groups import Found, find_groups
from gadengine.kernels.kernel import kernel
from gadengine.kernels.seeds import Links, find_seeds

Proposal = dict[str, Any]
"""A row of the groups table, with its ``nodes``."""

HALF_SURE = 30.0  # nats of evidence that give a dense group a confidence of one half
UNLIKE, STRANGE = 0.62, 0.82  # the unlikeness and strangeness that make a group half suspect


def dense_proposals(ties: sp.csr_array, core: np.ndarray, likeness: Likeness) -> Iterator[Proposal]:
    """By chance, a link's probability is d_u d_v / 2m, times the lift of its ends' likeness."""
    degree = np.diff(ties.indptr)
    log_degree = np.log(np.maximum(degree, 1), dtype=np.float32)
    surprise = np.float32(np.log(max(ties.nnz, 1))) - np.repeat(log_degree, degree)
    surprise -= log_degree[ties.indices]
    surprise -= likeness.lift
    links = Links(ties.indptr, ties.indices, np.maximum(surprise, 0, out=surprise))
    marks = np.zeros(len(degree), np.int32)
    known = set()
    anchors = np.flatnonzero(core >= 2)
    # Among the links of unlike nodes a ring stands out, however dense the communities around it.
    views = [links.only(likeness.lift < 0), links] if likeness.strength else [links]
    seeds = [find_seeds(view, anchors, thorough=view is views[0]) for view in views]
    for found in find_groups(links, seeds):
        if (key := np.sort(found.nodes * 2 + found.sides).tobytes()) not in known:
            known.add(key)
            cosine, strangeness = _examine(
                ties.indptr, ties.indices, likeness.links, found.nodes, marks
            )
            yield _describe(found, degree, ties.nnz, strangeness) | _judge(
                found, likeness, cosine, strangeness
            )


def _describe(found: Found, degree: np.ndarray, ends: int, strangeness: float) -> Proposal:
    first_side = len(found.nodes) - int(found.sides.sum())
    nodes = found.nodes[np.argsort(found.sides, kind="stable")]
    return {
        "nodes": nodes,
        "first_side": first_side,
        "kind": "block" if first_side < len(nodes) else "ring",
        "evidence": found.evidence,
        "links": found.links,
        **link_odds(degree[nodes], first_side, ends),
        "strangeness": strangeness,
    }


def _judge(found: Found, likeness: Likeness, cosine: float, strangeness: float) -> Proposal:
    """Density alone convicts no one: friends are dense too, but alike and with shared friends."""
    gap = max(likeness.linked - likeness.unlinked, 1e-6)
    unlikeness = min(max((likeness.linked - cosine) / gap, 0), 1)
    by_attributes = 1 - likeness.strength * expit((UNLIKE - unlikeness) / 0.08)
    by_contacts = expit((strangeness - STRANGE) / 0.05)
    return {
        "unlikeness": unlikeness if likeness.strength else np.nan,
        "confidence": by_attributes * by_contacts * found.evidence / (found.evidence + HALF_SURE),
    }


@kernel
def _examine(
    indptr: np.ndarray,
    indices: np.ndarray,
    cosines: np.ndarray,
    nodes: np.ndarray,
    marks: np.ndarray,
) -> tuple[float, float]:
    """The mean cosine across the group's links, and its strangeness: 1 where members share no more
    outside contacts than chance gives, 0 where they share them all."""
    marks[nodes] = -1
    outward = np.zeros(len(nodes))
    inner, cosine = 0, 0.0
    for member, u in enumerate(nodes):
        for slot in range(indptr[u], indptr[u + 1]):
            if marks[indices[slot]] < 0:
                inner += 1
                cosine += cosines[slot]
            else:
                marks[indices[slot]] += 1
                outward[member] += 1
    total, excess, room = outward.sum(), 0.0, 4.0
    for member, u in enumerate(nodes):
        for v in indices[indptr[u] : indptr[u + 1]]:
            if marks[v] > 0:
                alone = np.exp(
                    (outward[member] - total) * (indptr[v + 1] - indptr[v] - 1) / len(indices)
                )
                excess += alone - (marks[v] == 1)
                room += alone
    for u in nodes:
        marks[u] = 0
        for v in indices[indptr[u] : indptr[u + 1]]:
            marks[v] = 0
    return cosine / max(inner, 1), 1 - max(excess, 0) / room
