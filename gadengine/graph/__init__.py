"""The validated, immutable data: nodes, edges, labels and their split."""

from gadengine.graph.graph import (
    Graph,
    Id,
    Ids,
    ImportReport,
    as_numbers,
    labels_of,
    neighbours_at,
    symmetric_adjacency,
    view_of,
    with_adjacency,
)
from gadengine.graph.labels import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION

__all__ = [
    "ANOMALOUS",
    "NORMAL",
    "TEST",
    "TRAIN",
    "UNASSIGNED",
    "UNKNOWN",
    "VALIDATION",
    "Graph",
    "Id",
    "Ids",
    "ImportReport",
    "as_numbers",
    "labels_of",
    "neighbours_at",
    "symmetric_adjacency",
    "view_of",
    "with_adjacency",
]
