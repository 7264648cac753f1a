"""From odds to scores, for accounts and for rows."""

import numpy as np
import pandas as pd

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal
from gadengine.detectors.rings.circle import Circle
from gadengine.detectors.rings.ledger import ONE_OFF, Ledger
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
    scene, deals = ledger.scene, ledger.deals
    timed = scene.time is not None
    evidence = {
        "passed_on": ledger.passes.best(len(ledger)) if timed else np.zeros(len(ledger)),
        "in_loop": ledger.loops.best(len(ledger)) if timed else np.zeros(len(ledger)),
    }
    # Nats for a first meeting, a large sum and a motif, between accounts that are both odd.
    one_off = ledger.acquaintance == ONE_OFF
    nats = one_off * -np.log(max(one_off.mean(), 1e-9)) - np.log(ledger.sums[1]) * ~deals.standing
    nats += sum(evidence.values())
    if circle is not None:
        evidence["by_association"] = circle.dealings
        nats += np.maximum(circle.dealings - np.median(circle.dealings), 0)
    odd = nodes["attribute"].to_numpy()
    own = constants.ODDEST * nats / (nats + np.log(2 * len(ledger)))
    evidence["attribute"] = (own + np.minimum(odd[deals.source], odd[deals.target])) / 4
    table = {name: values.astype(np.float32)[ledger.dealing] for name, values in evidence.items()}
    topology = np.zeros(len(scene.source), np.float32)
    for group in groups:
        topology[group["rows"]] = np.maximum(topology[group["rows"]], group["topology"])
    table["topology"] = (
        topology if circle is None else either(topology, weight(table["by_association"]))
    )
    rows = pd.DataFrame(table, scene.graph.edge_rows, dtype=np.float32)[scene.friendly]
    least = rows.min().clip(upper=0).fillna(0)
    return rows.reindex(pd.RangeIndex(len(scene.graph.events))).fillna(least)
