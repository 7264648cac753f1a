"""Where to stop: the cut-off that a budget of reviews gives, and what is missed below it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, UNKNOWN
from gadengine.kernels.ranks import highest
from gadengine.review.queues import node_facts
from gadengine.runs.run import Run
from gadengine.wording import count, number


class Audit(NamedTuple):
    cut_off: float
    """The lowest score within the budget."""
    below: int
    sample: pd.DataFrame
    """Nodes drawn evenly from below the cut-off, to be reviewed in this order."""
    reviewed: int
    """How many at the head of the sample have a verdict. Later ones may have been picked out."""
    confirmed: int

    @property
    def missed(self) -> tuple[float, float, float]:
        """The anomalies below the cut-off, and their exact 95% interval (Clopper and Pearson)."""
        bad, good = self.confirmed, self.reviewed - self.confirmed
        low = betaincinv(bad, good + 1, 0.025) if bad else 0
        high = betaincinv(bad + 1, good, 0.975) if good else 1
        estimate = bad / self.reviewed if self.reviewed else np.nan
        return (
            estimate * self.below,
            max(low * self.below, bad),
            min(high * self.below, self.below - good),
        )

    def __str__(self) -> str:
        below = count(self.below, "node")
        said = f"The budget ends at a score of {number(self.cut_off)}, with {below} below."
        if not self.reviewed:
            return f"{said} Review the random sample of them, in order, to learn what is missed."
        estimate, low, high = self.missed
        return (
            f"{said} Of {self.reviewed:,} drawn from those, {self.confirmed:,} turned out bad: "
            f"about {estimate:,.0f} are missed "
            f"(95% interval {np.floor(low):,.0f} to {np.ceil(high):,.0f})."
        )


def audit(
    run: Run,
    verdicts: np.ndarray,
    budget: int,
    size: int = 100,
    alpha: float | None = None,
    ranking: str = "score",
) -> Audit:
    """The ``cut_off`` after so many nodes, a ``sample`` from below it, and what is ``missed``.

    A node's place in the draw is a hash of its id, so the sample holds from one look to the next.

    Args:
        run: The run.
        verdicts: ``Verdicts.labels()``.
        budget: How many of the highest nodes get a review.
        size: How many to draw from the rest.
        alpha: As for ``Run.score``.
        ranking: Likewise.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> found = gadengine.review.audit(run, gadengine.Library().verdicts(run).labels(), 200)
        >>> found.below, len(found.sample)
        (2300, 100)
    """
    if budget < 1 or size < 1:
        raise InputError("The budget and the sample each need at least one node.")
    score, ids = run.score(ranking, alpha), run.graph.ids
    within = highest(score, budget)
    below = np.delete(np.arange(len(score)), within)
    lots = pd.util.hash_array(
        ids[below].to_numpy(object), hash_key="spot check 00000", categorize=False
    )
    drawn = below[np.argsort(lots)[:size]]
    reviewed = int(np.argmax(np.append(verdicts[drawn], UNKNOWN) == UNKNOWN))
    sample = node_facts(run, verdicts, drawn, score).assign(rank=np.arange(1, len(drawn) + 1))
    confirmed = int(np.sum(verdicts[drawn[:reviewed]] == ANOMALOUS))
    return Audit(float(score[within[-1]]), len(below), sample, reviewed, confirmed)
