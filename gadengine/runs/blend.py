"""The default ranking: a weighted sum of the detectors' scores that suits the data at hand."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gadengine.detectors.contract import Detection
from gadengine.evaluation.metrics import Ranking
from gadengine.graph import ANOMALOUS
from gadengine.graph.splits import Supervision
from gadengine.wording import count, listing, title

_GRID = 4  # weights move in quarters
_RESAMPLES = 20
_PRIOR_ANOMALIES = 50  # the prior weights count for as much as this many validation anomalies
_MOST_VALIDATION = 20_000


@dataclass(frozen=True)
class Blend:
    coefficients: dict[str, float]
    reason: str
    """Which ranking this is and why, in one line."""


def choose_blend(detections: dict[str, Detection], supervision: Supervision, seed: int) -> Blend:
    label_free = [name for name in ("rings", "arise") if name in detections][:1]
    learned = [name for name in ("amnet", "trees") if name in detections]
    if learned:
        return _validated(
            {name: detections[name].score() for name in label_free + learned}, supervision, seed
        )
    anomalies = count(supervision.count(ANOMALOUS), "known-bad node")
    if "proximity" in detections:
        return Blend(
            dict.fromkeys([*label_free, "proximity"], 1.0),
            f"Ranked by {listing([*map(title, label_free), f'nearness to {anomalies}'])}, "
            "as the labels are too few to learn more from.",
        )
    why = "it needs no labels" if label_free == ["rings"] else "it is the detector that ran"
    return Blend({label_free[0]: 1.0}, f"Ranked by {title(label_free[0])}, as {why}.")


def _validated(scores: dict[str, np.ndarray], supervision: Supervision, seed: int) -> Blend:
    """The mean best weights over resamples of the validation nodes, so luck weighs little."""
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(supervision.validation)
    truth = supervision.labels[nodes] == ANOMALOUS
    classes = [np.flatnonzero(side)[:_MOST_VALIDATION] for side in (truth, ~truth)]
    spread = np.array([values.std() or 1 for values in scores.values()])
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
    # AMNet stopped early on these very nodes, which flatters it; few labels favour the label-free.
    label_free = 12 / supervision.count(ANOMALOUS)
    prior = np.array([{"amnet": 0.2, "trees": 0.8}.get(name, label_free) for name in scores])
    weights = trust * np.mean(winners, axis=0) + (1 - trust) * prior / prior.sum()
    parts = [f"{title(name)} {weight:.0%}" for name, weight in zip(scores, weights, strict=True)]
    return Blend(
        dict(zip(scores, (weights / spread).tolist(), strict=True)),
        f"Ranked by {listing(parts)}: weights tuned on {count(len(nodes), 'validation node')}.",
    )
