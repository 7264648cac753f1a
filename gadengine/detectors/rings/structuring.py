"""Structuring: one account's run of amounts just under a round threshold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, burst, schemes_calibrated
from gadengine.detectors.rings.ledger import Ledger
from gadengine.graph.money import JUST_UNDER, threshold_over
from gadengine.kernels.lists import grouped

FEWEST_ROWS = 4
_AROUND = 2  # an account's habit is read from its amounts within this factor of the threshold


def structuring(ledger: Ledger, most: int) -> list[Proposal]:
    """Rows count here, not dealings, since the parts are what is under the threshold."""
    scene, deals = ledger.scene, ledger.deals
    assert scene.amount is not None
    dealing = np.repeat(np.arange(len(ledger)), deals.rows)
    amounts = scene.amount
    amount = amounts[deals.row_order]
    threshold = threshold_over(amount)
    # A limit that most payments exceed is none to hide under.
    usual_amount = pd.Series(amount).groupby(deals.currency[dealing]).transform("median")
    under = np.flatnonzero(~deals.standing[dealing] & (threshold > usual_amount))
    band = pd.factorize(threshold[under] + 1j * deals.currency[dealing[under]])[0]
    share = np.bincount(band) / len(amount)

    def runs(hub: np.ndarray, own: np.ndarray, starts: np.ndarray) -> Iterator[Proposal]:
        run = pd.factorize(hub[dealing[under]].astype(np.int64) * len(share) + band)[0]
        rows = np.bincount(run)[run]
        usual = np.bincount(hub, deals.rows)[hub[dealing[under]]] * share[band]
        merit = np.zeros(run.max(initial=-1) + 1)
        merit[run] = (rows >= FEWEST_ROWS) * (rows * np.log(rows / usual) - rows)
        judged = np.isin(run, np.argsort(-merit, kind="stable")[: min(most, np.sum(merit > 0))])
        for at in grouped(np.flatnonzero(judged), run[judged]):
            chosen, limit = dealing[under[at]], threshold[under[at[0]]]
            others = own[slice(*starts[hub[chosen[0]] :][:2])]
            others = amounts[
                deals.rows_of(others[deals.currency[others] == deals.currency[chosen[0]]])
            ]
            around = np.sum((others > limit / _AROUND) & (others < limit * _AROUND)) - len(at)
            # Salaries that centre under a round sum also lie just over it, and a little lower.
            beside = np.sum((others > limit * JUST_UNDER**2) & (others < limit / JUST_UNDER)) - len(
                at
            )
            habit = max((around + 1) * np.log(JUST_UNDER) / -np.log(_AROUND**2), beside / 2)
            # A price is one choice, however often it is paid.
            choices, expected = len(np.unique(amount[under[at]])), max(usual[at[0]], habit)
            evidence = choices * np.log(max(len(at) / expected / np.e, 1))
            evidence += burst(len(at), len(at), ledger.duration(chosen)) * (len(at) > np.e * habit)
            nodes = deals.accounts_of(chosen)
            evidence /= constants.HABITS + len(nodes) / constants.BUSY
            yield {
                "nodes": nodes,
                "rows": deals.row_order[under[at]],
                "flow": True,
                "evidence": evidence - np.log(len(merit)),
            }

    sides = (deals.source, ledger.sent), (deals.target, ledger.received)
    found = [run for hub, listed in sides for run in runs(hub, listed.row, listed.indptr)]
    return schemes_calibrated(found, len(scene))
