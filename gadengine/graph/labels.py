"""The codes of a node's label, and of its part of the split."""

UNKNOWN, NORMAL, ANOMALOUS = -1, 0, 1
UNASSIGNED, TRAIN, VALIDATION, TEST = -1, 0, 1, 2
