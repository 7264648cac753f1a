"""The codes of a node's label, and of its part of the split."""

from gadengine.errors import InputError

UNKNOWN, NORMAL, ANOMALOUS = -1, 0, 1
UNASSIGNED, TRAIN, VALIDATION, TEST = -1, 0, 1, 2
VERDICTS = {"confirmed": ANOMALOUS, "dismissed": NORMAL}


def verdict_label(verdict: str) -> int:
    if verdict not in VERDICTS:
        raise InputError(f"A verdict is {' or '.join(VERDICTS)}, not {verdict!r}.")
    return VERDICTS[verdict]
