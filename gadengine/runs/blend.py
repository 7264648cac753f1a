"""The default ranking: a weighted sum of the detectors' scores that suits the data at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from gadengine.detectors.detection import Detection
from gadengine.detectors.registry import WITH_FEW_LABELS, kind_of, title
from gadengine.graph import ANOMALOUS
from gadengine.graph.splits import Supervision
from gadengine.kernels.ranks import Ranking
from gadengine.options import DEFAULT_ALPHA
from gadengine.wording import count, listing

_GRID = 4  # weights move in quarters
_RESAMPLES = 20
_PRIOR_ANOMALIES = 50  # the prior weights count for as much as this many validation anomalies
_LABEL_FREE_ANOMALIES = 12  # with this many known, the lead's prior equals all the learners'
_MOST_VALIDATION = 20_000


@dataclass(frozen=True)
class Blend:
    coefficients: dict[str, float]
    """Of each detector's score at the default alpha."""
    tilt: dict[str, float]
    """Of the score that alpha leads towards. Empty where there is no alpha."""
    reason: str
    """Which ranking this is and why, in one line."""
    fades: bool = True
    """Whether the other detectors give way as alpha nears 0 or 1."""

    def mix(self, score_at: Callable[[str, bool], np.ndarray], alpha: float) -> np.ndarray:
        """A straight line from the blend to the topology score at 0, and the attribute score at 1.

        ``score_at`` gives a detector's score: at ``alpha``, or else at the default.
        """
        kept = min(alpha / DEFAULT_ALPHA, (1 - alpha) / (1 - DEFAULT_ALPHA))
        kept = kept if self.tilt and self.fades else 1
        terms = [
            (kept * (weight - self.tilt.get(name, 0)), name, False)
            for name, weight in self.coefficients.items()
        ]
        terms += [(weight, name, True) for name, weight in self.tilt.items()]
        return sum((w * score_at(name, tilted) for w, name, tilted in terms if w), np.zeros(1))


def alone(name: str, found: Detection, reason: str = "") -> Blend:
    return Blend({name: 1.0}, {name: 1.0} if found.has_alpha else {}, reason)


def choose_blend(
    detections: dict[str, Detection], priors: dict[str, float], supervision: Supervision, seed: int
) -> Blend:
    """``priors`` has each detector that saw labels. The first of the others is the lead."""
    lead = [name for name in detections if name not in priors][:1]
    learners = [name for name in priors if priors[name]]
    if learners and len(np.unique(supervision.labels[supervision.validation])) == 2:
        scores = {name: detections[name].score() for name in lead + learners}
        spread = {name: float(values.std()) or 1 for name, values in scores.items()}
        weights = _validated(scores, np.array([*spread.values()]), priors, supervision, seed)
        parts = [f"{title(name)} {weight:.0%}" for name, weight in weights.items()]
        tuned_on = count(len(supervision.validation), "validation node")
        return Blend(
            {name: weight / spread[name] for name, weight in weights.items()},
            {name: 1 / spread[name] for name in lead if detections[name].has_alpha},
            f"Ranked by {listing(parts)}: weights tuned on {tuned_on}.",
        )
    if WITH_FEW_LABELS in detections:
        # Our label-free scores reach about 1, as nearness does; others are brought there.
        scale = {
            name: 1.0 if kind_of(name) else 1 / (float(np.ptp(detections[name].score())) or 1)
            for name in lead
        }
        anomalies = count(supervision.count(ANOMALOUS), "known-bad node")
        return Blend(
            scale | {WITH_FEW_LABELS: 1.0},
            {name: scale[name] for name in lead if detections[name].has_alpha},
            f"Ranked by {listing([*map(title, lead), f'nearness to {anomalies}'])}, "
            "as the labels are too few to learn more from.",
        )
    first = (lead or list(detections))[0]
    why = "it needs no labels" if lead else "it is the first detector that ran"
    return alone(first, detections[first], f"Ranked by {title(first)}, as {why}.")


def row_blend(detections: dict[str, Detection], learners: list[str], anomalies: int) -> Blend:
    """The first detector of each sort, at the weights that ``choose_blend`` starts from."""
    lead = [name for name in detections if name not in learners][:1]
    learner = [name for name in detections if name in learners][:1]
    if not (lead and learner):
        return alone(
            *next(iter(detections.items())), f"Rows are ranked by {title((lead + learner)[0])}."
        )
    share = _LABEL_FREE_ANOMALIES / (_LABEL_FREE_ANOMALIES + anomalies)
    weights = {lead[0]: share, learner[0]: 1 - share}
    spread = {name: float(detections[name].score().std()) or 1 for name in weights}
    parts = [f"{title(name)} {weight:.0%}" for name, weight in weights.items()]
    return Blend(
        {name: weight / spread[name] for name, weight in weights.items()},
        {name: 1 / spread[name] for name in lead if detections[name].has_alpha},
        f"Rows are ranked by {listing(parts)}, from {count(anomalies, 'known-bad row')}.",
    )


def _validated(
    scores: dict[str, np.ndarray],
    spread: np.ndarray,
    priors: dict[str, float],
    supervision: Supervision,
    seed: int,
) -> dict[str, float]:
    """The mean best weights over resamples of the validation nodes, so luck weighs little."""
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(supervision.validation)
    truth = supervision.labels[nodes] == ANOMALOUS
    classes = [np.flatnonzero(side)[:_MOST_VALIDATION] for side in (truth, ~truth)]
    grid = (
        np.array([w for w in product(range(_GRID + 1), repeat=len(scores)) if sum(w) == _GRID])
        / _GRID
    )
    candidates = (grid / spread) @ np.array([values[nodes] for values in scores.values()])

    winners = []
    for _ in range(_RESAMPLES):
        sample = np.concatenate([rng.choice(members, len(members)) for members in classes])
        rankings = (Ranking.of(candidate[sample], truth[sample]) for candidate in candidates)
        merit = np.array([ranking.auc + ranking.average_precision for ranking in rankings])
        winners.append(grid[merit >= merit.max() - 1e-9].mean(axis=0))
    trust = len(classes[0]) / (len(classes[0]) + _PRIOR_ANOMALIES)
    label_free = _LABEL_FREE_ANOMALIES / supervision.count(ANOMALOUS)
    prior = np.array([priors.get(name, label_free) for name in scores])
    weights = trust * np.mean(winners, axis=0) + (1 - trust) * prior / prior.sum()
    return dict(zip(scores, weights.tolist(), strict=True))
