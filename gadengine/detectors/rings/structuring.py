"""Structuring: one account's run of amounts just under a round threshold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, burst, schemes_calibrated
from gadengine.detectors.rings.ledger import Ledger
from gadengine.graph.money import JUST_UNDER, threshold_over
from gadengine.kernels.lists import grouped
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import release

FEWEST_ROWS = 4
_SAMPLE = 1_000_000  # rows that give the usual amount
_AROUND = 2  # an account's habit is read from its amounts within this factor of the threshold


def structuring(ledger: Ledger, most: int) -> list[Proposal]:
    """Rows count here, not dealings, since the parts are what is under the threshold."""
    scene, deals = ledger.scene, ledger.deals
    assert scene.amount is not None
    amounts, (under, dealing, threshold) = scene.amount, _just_under(ledger, scene.amount)
    band = pd.factorize(pd.factorize(threshold)[0] << 32 | deals.currency[dealing])[0]
    share = np.bincount(band) / len(deals.row_order)

    def runs(ends: np.ndarray, traffic: np.ndarray) -> Iterator[Proposal]:
        hub = ends[dealing]
        run = np.unique(hub.astype(np.int64) * len(share) + band, return_inverse=True)[1]
        rows, usual = np.bincount(run)[run], traffic[hub] * share[band]
        merit = np.zeros(run.max(initial=-1) + 1)
        merit[run] = (rows >= FEWEST_ROWS) * (rows * np.log(rows / usual) - rows)
        judged = np.isin(run, np.argsort(-merit, kind="stable")[: min(most, np.sum(merit > 0))])
        is_judged = np.zeros(len(scene), bool)
        is_judged[hub[judged]] = True
        theirs = np.flatnonzero(is_judged[ends])
        dealings_at = {ends[own[0]]: own for own in grouped(theirs, ends[theirs])}
        for at in grouped(np.flatnonzero(judged), run[judged]):
            chosen, limit, others = dealing[at], threshold[at[0]], dealings_at[hub[at[0]]]
            others = amounts[
                deals.rows_of(others[deals.currency[others] == deals.currency[chosen[0]]])
            ]
            around = np.sum((others > limit / _AROUND) & (others < limit * _AROUND)) - len(at)
            # Salaries that centre under a round sum also lie just over it, and a little lower.
            near = np.sum((others > limit * JUST_UNDER**2) & (others < limit / JUST_UNDER))
            beside = near - len(at)
            habit = max((around + 1) * np.log(JUST_UNDER) / -np.log(_AROUND**2), beside / 2)
            # A price is one choice, however often it is paid.
            choices, expected = len(np.unique(amounts[under[at]])), max(usual[at[0]], habit)
            evidence = choices * np.log(max(len(at) / expected / np.e, 1))
            evidence += burst(len(at), len(at), ledger.duration(chosen)) * (len(at) > np.e * habit)
            nodes = deals.accounts_of(chosen)
            evidence /= constants.HABITS + len(nodes) / constants.BUSY
            yield {
                "nodes": nodes,
                "rows": under[at],
                "flow": True,
                "evidence": evidence - np.log(len(merit)),
            }

    found: list[Proposal] = []
    for ends, traffic in zip((deals.source, deals.target), scene.traffic, strict=True):
        found += runs(ends, traffic)
        release()
    return schemes_calibrated(found, len(scene))


def _just_under(ledger: Ledger, amounts: np.ndarray) -> list[np.ndarray]:
    """The rows that may hide under a threshold, their dealings, and those thresholds."""
    deals, currency, dealing = ledger.deals, ledger.scene.currency, ledger.dealing
    sample = deals.row_order[:: len(amounts) // _SAMPLE + 1]
    usual = pd.Series(amounts[sample]).groupby(currency[sample]).median()
    usual = usual.reindex(range(currency.max() + 1), fill_value=0).to_numpy()

    def block(own: slice) -> tuple[np.ndarray, ...]:
        # A limit that most payments exceed is none to hide under.
        threshold = threshold_over(amounts[own])
        rows = np.flatnonzero((threshold > usual[currency[own]]) & (dealing[own] >= 0))
        rows = rows[~deals.standing[dealing[own][rows]]]
        release()
        return own.start + rows, dealing[own][rows], threshold[rows]

    found = [
        np.concatenate(own) for own in zip(*on_threads(block, blocks(len(amounts))), strict=True)
    ]
    release()
    return found
