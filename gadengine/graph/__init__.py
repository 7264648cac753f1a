"""The validated, immutable data: nodes, edges, labels and their split."""

from gadengine.graph.graph import (
    NO_TRUTH,
    Graph,
    Id,
    Ids,
    ImportReport,
    as_numbers,
    changed,
    labels_of,
    neighbours_at,
    numbers_in,
    row_position,
    view_of,
)
from gadengine.graph.identifiers import Identifiers
from gadengine.graph.labels import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.graph.links import symmetric_adjacency

__all__ = [
    "ANOMALOUS",
    "NORMAL",
    "NO_TRUTH",
    "TEST",
    "TRAIN",
    "UNASSIGNED",
    "UNKNOWN",
    "VALIDATION",
    "Graph",
    "Id",
    "Identifiers",
    "Ids",
    "ImportReport",
    "as_numbers",
    "changed",
    "labels_of",
    "neighbours_at",
    "numbers_in",
    "row_position",
    "symmetric_adjacency",
    "view_of",
]
