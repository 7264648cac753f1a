"""The default ranking: a weighted sum of the detectors' scores that suits the data at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from gadengine.detectors.detection import Detection
from gadengine.detectors.evidence import coverage
from gadengine.detectors.registry import WITH_FEW_LABELS, kind_of, title
from gadengine.graph import ANOMALOUS, NORMAL
from gadengine.graph.splits import Supervision
from gadengine.kernels.ranks import Ranking
from gadengine.options import DEFAULT_ALPHA
from gadengine.wording import count, listing

_GRID = 4  # weights move in quarters
_RESAMPLES = 20
_PRIOR_ANOMALIES = 50  # with this many validation anomalies, they and the prior have an equal say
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
            (kept * (self.coefficients.get(name, 0) - self.tilt.get(name, 0)), name, False)
            for name in self.coefficients | self.tilt
        ]
        terms += [(weight, name, True) for name, weight in self.tilt.items()]
        return sum(
            (w * score_at(name, tilted) for w, name, tilted in terms if w), np.zeros(1, np.float32)
        )


def alone(name: str, found: Detection, reason: str = "") -> Blend:
    return Blend({name: 1.0}, {name: 1.0} if found.has_alpha else {}, reason)


def choose_blend(
    detections: dict[str, Detection],
    priors: dict[str, float],
    builders: list[str],
    supervision: Supervision,
    seed: int,
) -> Blend:
    """``priors`` has each detector that saw labels. The first of the others is the lead.

    ``builders`` are those that start from the label-free evidence.
    """
    lead = [name for name in detections if name not in priors][:1]
    # Labels from the top of a queue teach nothing of the rest, except on top of the evidence.
    covered = coverage(detections[lead[0]].score(), supervision.labels) if lead else 1
    trusted = {name: 1 if name in builders or not builders else covered for name in priors}
    learners = [name for name in priors if priors[name] * trusted[name]]
    if learners and len(np.unique(supervision.labels[supervision.validation])) == 2:
        scores = {name: detections[name].score() for name in lead + learners}
        spread = {name: float(values.std()) or 1 for name, values in scores.items()}
        anomalies = int(np.sum(supervision.labels[supervision.validation] == ANOMALOUS))
        say = anomalies**2 / (anomalies**2 + _PRIOR_ANOMALIES**2)
        label_free = _LABEL_FREE_ANOMALIES / supervision.count(ANOMALOUS)
        prior = {name: priors.get(name, label_free) for name in scores}
        if set(builders) & set(learners):
            # A builder weighs the evidence itself, as far as the labels cover it. A learner that
            # starts from nothing adds noise to that until there are labels to vouch for it.
            doubt = dict.fromkeys(learners, say) | dict.fromkeys(lead, 1 - covered * (1 - say))
            prior = {n: weight * (1 if n in builders else doubt[n]) for n, weight in prior.items()}
        best = _best_weights(scores, np.array([*spread.values()]), supervision, seed)
        weights = {
            name: (say * best[name] + (1 - say) * prior[name] / sum(prior.values()))
            * trusted.get(name, 1)
            for name in scores
        }
        weights = {name: weight / sum(weights.values()) for name, weight in weights.items()}
        parts = [f"{title(name)} {weight:.0%}" for name, weight in weights.items()]
        tuned_on = count(len(supervision.validation), "validation node")
        return Blend(
            {name: weight / spread[name] for name, weight in weights.items()},
            {name: 1 / spread[name] for name in lead if detections[name].has_alpha},
            f"Ranked by {listing(parts)}: weights tuned on {tuned_on}.",
        )
    if WITH_FEW_LABELS in detections:
        known = {"known-bad node": ANOMALOUS, "known-good node": NORMAL}
        near = [
            count(supervision.count(label), words)
            for words, label in known.items()
            if supervision.count(label)
        ]
        spread = {
            name: float(detections[name].score().std()) or 1 for name in (*lead, WITH_FEW_LABELS)
        }
        outsiders = [name for name in lead if not kind_of(name)]  # ours is part of it already
        return Blend(
            {name: 1 / spread[name] for name in (*outsiders, WITH_FEW_LABELS)},
            {name: 1 / spread[name] for name in lead if detections[name].has_alpha},
            f"Ranked by {listing([*map(title, lead), f'nearness to {listing(near)}'])}.",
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


def _best_weights(
    scores: dict[str, np.ndarray],
    spread: np.ndarray,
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
    return dict(zip(scores, np.mean(winners, axis=0).tolist(), strict=True))
