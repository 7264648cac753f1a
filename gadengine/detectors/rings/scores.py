"""From odds to scores, for accounts and for rows."""

import numpy as np
import pandas as pd

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal
from gadengine.detectors.rings.circle import Circle
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.survey import ONE_OFF
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import on_disk, release, stacked
from gadengine.options import DEFAULT_ALPHA

_CERTAIN = DEFAULT_ALPHA / (
    1 - DEFAULT_ALPHA
)  # which alpha's default brings to the odd scores' scale


def weight(log_odds: np.ndarray) -> np.ndarray:
    nats = np.logaddexp(0, log_odds)
    return _CERTAIN * nats / (nats + constants.SURE)


def either(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one + other - one * other / _CERTAIN


def row_scores(
    ledger: Ledger, nodes: pd.DataFrame, groups: list[Proposal], circle: Circle | None
) -> pd.DataFrame:
    """For each event, its schemes as ``topology`` and its own oddness as ``attribute``."""
    scene, evidence = ledger.scene, _by_dealing(ledger, nodes["attribute"].to_numpy(), circle)
    size, events = len(scene.graph.events), scene.graph.edge_rows
    # A row that is no dealing takes the last value.
    dealing, topology = np.full(size, -1, np.int32), np.zeros(size, np.float32)
    dealing[events] = ledger.dealing
    for group in groups:
        own = events[group["rows"][scene.friendly[group["rows"]]]]
        topology[own] = np.maximum(topology[own], group["topology"])

    def by_row(values: np.ndarray) -> np.ndarray:
        padded = np.append(values, values.min(initial=0))
        release()
        return stacked(on_threads(lambda own: padded.take(dealing[own]), blocks(size)))

    table = {name: by_row(values) for name, values in evidence.items()}
    if circle is not None:
        for own in blocks(size):
            associated = weight(table["by_association"][own]) * (dealing[own] >= 0)
            topology[own] = either(topology[own], associated)
    return pd.DataFrame(table | {"topology": on_disk(topology)}, copy=False)


def _by_dealing(ledger: Ledger, odd: np.ndarray, circle: Circle | None) -> dict[str, np.ndarray]:
    """Nats for a first meeting, a large sum and a motif, between accounts that are both odd."""
    deals, size = ledger.deals, len(ledger)
    motifs = {"passed_on": ledger.passes, "in_loop": ledger.loops}
    evidence = {name: on_disk(own.best(size).astype(np.float32)) for name, own in motifs.items()}
    first_meeting = -np.log(max(np.mean(ledger.acquaintance == ONE_OFF), 1e-9))
    usual = 0 if circle is None else np.median(circle.dealings)

    def oddness(own: slice) -> np.ndarray:
        nats = (ledger.acquaintance[own] == ONE_OFF) * first_meeting
        nats += sum(values[own] for values in evidence.values())
        nats -= np.log(ledger.sums[1][own]) * ~deals.standing[own]
        if circle is not None:
            nats += np.maximum(circle.dealings[own] - usual, 0)
        ends = np.minimum(odd.take(deals.source[own]), odd.take(deals.target[own]))
        release()
        return ((constants.ODDEST * nats / (nats + np.log(2 * size)) + ends) / 4).astype(np.float32)

    attribute = stacked(on_threads(oddness, blocks(size)))
    association = {} if circle is None else {"by_association": circle.dealings}
    return evidence | association | {"attribute": attribute}
