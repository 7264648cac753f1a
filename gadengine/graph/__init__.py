"""The validated, immutable data: nodes, edges, labels and their split."""

from gadengine.graph.graph import Graph, ImportReport, as_numbers, symmetric_adjacency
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
    "ImportReport",
    "as_numbers",
    "symmetric_adjacency",
]
