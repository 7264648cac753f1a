"""The codes of a node's label, and of its part of the split."""

import numpy as np

from gadengine.errors import InputError

UNKNOWN, NORMAL, ANOMALOUS = -1, 0, 1
UNASSIGNED, TRAIN, VALIDATION, TEST = -1, 0, 1, 2
LABEL_WORDS = np.array(["normal", "anomalous", ""])  # UNKNOWN is -1, so it picks the last
VERDICTS = {"confirmed": ANOMALOUS, "dismissed": NORMAL}


def verdict_label(verdict: str) -> int:
    if verdict not in VERDICTS:
        raise InputError(f"A verdict is {' or '.join(VERDICTS)}, not {verdict!r}.")
    return VERDICTS[verdict]
