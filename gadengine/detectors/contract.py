"""What every detector is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.graph.splits import Supervision

if TYPE_CHECKING:
    from gadengine.features import Features

DEFAULT_ALPHA = 0.8
UNLIKE, STRANGE = 0.62, 0.82  # the unlikeness and strangeness that make a group half suspect
Fusion = Literal["weighted", "sum", "max"]


@dataclass(frozen=True)
class Task:
    """A detector's whole world. The graph carries no ground truth, and no test label is here."""

    graph: Graph
    features: Features
    supervision: Supervision
    seed: int
    device: str
    earlier: dict[str, Detection]
    """What the detectors before this one found."""
    report: Callable[[float], None]
    """Takes the share of the work done, and raises Cancelled when the caller has asked to stop."""


@dataclass(frozen=True)
class Detection:
    """One detector's findings. Higher always means more anomalous.

    ``nodes`` has a row for each node, with ``score``, or else with ``topology`` and ``attribute``
    for alpha to fuse. A detector that proposes substructures adds two ``tables``: ``groups`` (with
    ``kind`` and ``topology``) and ``members`` (``group`` and ``node`` positions, in group order).
    """

    nodes: pd.DataFrame
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def fused(self) -> bool:
        return "score" not in self.nodes

    def score(self, alpha: float = DEFAULT_ALPHA, fusion: Fusion = "weighted") -> np.ndarray:
        if not self.fused:
            return self.nodes["score"].to_numpy()
        return fuse(
            self.nodes["topology"].to_numpy(), self.nodes["attribute"].to_numpy(), alpha, fusion
        )


def fuse(
    topology: np.ndarray, attribute: np.ndarray, alpha: float, fusion: Fusion = "weighted"
) -> np.ndarray:
    """ARISE's equation 12, and the two alternatives of its table IX."""
    check_alpha(alpha)
    if fusion == "max":
        return np.maximum(topology, attribute)
    return topology + attribute if fusion == "sum" else (1 - alpha) * topology + alpha * attribute


def check_alpha(alpha: float) -> None:
    if not 0 <= alpha <= 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}.")


def member_table(groups: Sequence[np.ndarray]) -> pd.DataFrame:
    sizes = np.array([len(group) for group in groups], int)
    nodes = np.concatenate([np.empty(0, int), *groups])
    return pd.DataFrame({"group": np.repeat(np.arange(len(groups)), sizes), "node": nodes})


@dataclass(frozen=True)
class Detector:
    """A detector is its settings and one method."""

    name: ClassVar[str]

    def detect(self, task: Task) -> Detection:
        raise NotImplementedError

    def with_text(self, changes: dict[str, str]) -> Self:
        """A copy with settings given as text, each read as the type of its default."""
        current, parsed = asdict(self), {}
        for setting, text in changes.items():
            if setting not in current:
                raise InputError(
                    f"{self.name} has no setting {setting!r}; it has {', '.join(current)}."
                )
            kind = type(current[setting])
            try:
                parsed[setting] = (
                    {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
                )
            except (KeyError, ValueError):
                raise InputError(
                    f"{self.name}.{setting} takes a {kind.__name__}, not {text!r}."
                ) from None
        return replace(self, **parsed)

    def require_positive(self, *settings: str) -> None:
        for setting in settings:
            if not (value := getattr(self, setting)) > 0:
                raise InputError(f"{self.name}: {setting} must be above 0, not {value}.")

    def require_choice(self, setting: str, choices: Sequence[str]) -> None:
        if (value := getattr(self, setting)) not in choices:
            raise InputError(
                f"{self.name}: {setting} is one of {', '.join(choices)}, not {value!r}."
            )
