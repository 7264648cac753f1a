"""The circle: launderers use the same accounts again, so schemes give each other away.

An account outside the circle meets it as often as its own activity predicts. One inside meets it
so many times more, and that number is exponentially distributed. Rounds of EM find who is which;
where no account is used twice, they find no one.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import brentq
from scipy.special import expit, gammaincc, gammaln, logit

from gadengine.detectors.rings.ledger import Ledger
from gadengine.kernels.lists import highest_at
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import release, stacked

_ROUNDS = 5  # more change little
_LEAST_EXCESS = 0.05  # a member may have a scheme that its count of dealings does not show


class Circle(NamedTuple):
    """Log-odds of being part of a scheme that was not found by its shape."""

    accounts: np.ndarray
    dealings: np.ndarray


def circle_around(ledger: Ledger, found: np.ndarray, real: np.ndarray) -> Circle:
    """``found`` marks the dealings of strong leads; ``real`` is the chance of each one's web."""
    deals, size = ledger.deals, len(ledger.scene)
    known = np.maximum(*(highest_at(end[real > 0], real[real > 0], size) for end in deals[:2]))
    # A pair counts as far as schemes favour its kind: as a rule, strangers who meet once.
    taken = np.bincount(ledger.acquaintance[found & deals.opens], minlength=3)
    favour = taken / np.maximum(ledger.pairs, 1)
    favour /= favour.max() or 1
    rest = deals.opens & ~found & (favour > 0)[ledger.acquaintance]
    ends = deals.source[rest], deals.target[rest]
    pairs = sp.csr_array((favour[ledger.acquaintance[rest]], ends), (size, size))
    sent, received = pairs.sum(axis=1), pairs.sum(axis=0)
    activity = np.log2(1 + ledger.contacts.sum(axis=(0, 1))).astype(int)
    more = max(2 * taken.sum() / np.count_nonzero(known == 1), 1)

    def meetings(inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each account's dealings with the circle, and those of an outsider as busy."""
        to, by, outside = pairs @ inside, inside @ pairs, 1 - inside
        usual = sent * (outside @ to) / (outside @ sent + 1)
        return to + by, usual + received * (outside @ by) / (outside @ received + 1) + 1e-9

    def share(chance: np.ndarray) -> np.ndarray:
        """Of accounts as busy, drawn towards that of all."""
        own = (np.bincount(activity, chance) + chance.mean()) / (np.bincount(activity) + 2)
        return own[activity]

    closeness = _neighbourliness(*(own[known == 0] for own in meetings(known > 0.5)))
    chance, prior = known, share(known)
    for _ in range(_ROUNDS):
        met, usual = meetings(chance)
        usual *= closeness
        odds = logit(prior) + _nats(met, usual, more)
        chance = np.maximum(expit(odds), known)
        prior = share(chance)
    excess = np.maximum(1 - usual / np.maximum(met, usual), _LEAST_EXCESS)
    beyond = chance * np.sqrt(excess)

    def of_dealings(own: slice) -> np.ndarray:
        weight = np.maximum(favour, _LEAST_EXCESS**2)[ledger.acquaintance[own]]
        both = beyond[deals.source[own]] * beyond[deals.target[own]]
        release()
        return _either(both * weight, real[own] * ~found[own]).astype(np.float32)

    return Circle(
        _either(expit(odds) * np.sqrt(excess), known * (known < 1)),
        stacked(on_threads(of_dealings, blocks(len(ledger)))),
    )


def _either(chance: np.ndarray, of_web: np.ndarray) -> np.ndarray:
    """As log-odds. Even a real web, if it is weak, is half strays."""
    return logit((1 - (1 - chance) * (1 - of_web / 2)).clip(1e-12, 1 - 1e-12))


def _nats(met: np.ndarray, usual: np.ndarray, more: float) -> np.ndarray:
    """log of the mean, over an exponential excess, of Poisson(usual + excess) / Poisson(usual)."""
    rate = 1 + 1 / more
    tail = np.log(np.maximum(gammaincc(met + 1, usual * rate), 1e-300)) + gammaln(met + 1)
    return tail + usual * rate - met * np.log(usual) - (met + 1) * np.log(rate) - np.log(more)


def _neighbourliness(met: np.ndarray, usual: np.ndarray) -> float:
    """How many times likelier than chance it is that a contact of the members knows a second one.

    Members who merely live in one community meet their neighbours as much more often.
    """
    usual, twice = usual[met > 0.5], np.count_nonzero(met > 1.5)

    def surplus(lift: float) -> float:
        return np.sum(1 - lift * usual / np.expm1(np.minimum(lift * usual, 50))) - twice

    most = len(met)
    return 1.0 if surplus(1) >= 0 else most if surplus(most) <= 0 else brentq(surplus, 1, most)
