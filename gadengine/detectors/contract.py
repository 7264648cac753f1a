"""What every detector is: settings, ``fit``, then ``score`` on the same graph or another."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import Field, dataclass, is_dataclass
from functools import wraps
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from gadengine.detectors.detection import Detection
from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.graph.splits import Supervision
from gadengine.kernels.devices import computing_on, one_blas_thread
from gadengine.options import RunOptions, check_options, options_of


@dataclass(frozen=True)
class Needs:
    """What a detector cannot do without.

    Args:
        anomalous: The fewest anomalous labels that it can learn from. One that needs no labels
            is shown none.
        normal: The fewest normal ones.
        attributes: Whether the graph must have node attributes.
        evidence: Whether it reads what the default label-free detector found.
        device: Whether it can use a GPU.
        feature_copies: Its memory, in copies of the feature matrix.
        bytes_a_node: Its memory besides.
        any_label: Whether it needs a label, of either class.

    Example:
        >>> gadengine.Needs(anomalous=5, normal=5).labels
        True
    """

    anomalous: int = 0
    normal: int = 0
    attributes: bool = False
    evidence: bool = False
    device: bool = False
    feature_copies: int = 5
    bytes_a_node: int = 0
    any_label: bool = False

    @property
    def labels(self) -> bool:
        return bool(self.anomalous or self.normal or self.any_label)


@dataclass(frozen=True)
class Gives:
    """What a detector gives besides a score for each node.

    Args:
        alpha: A topology and an attribute score, for alpha to fuse.
        groups: Groups of nodes.
        blend_prior: Its weight in the default ranking before validation has its say. Above 0 only
            for a learner whose scores of validation nodes do not come from their labels.

    Example:
        >>> gadengine.make_detector("arise").gives
        Gives(alpha=True, groups=True, blend_prior=0.0)
    """

    alpha: bool = False
    groups: bool = False
    blend_prior: float = 0.0


class Detector:
    """Subclass this and write ``score``, and ``fit`` if it learns anything.

    To give more than a score, write ``examine`` in place of ``score``. Settings are the fields of
    a dataclass. What ``fit`` learns goes in attributes that end with an underscore.

    Example:
        >>> class Busy(gadengine.Detector):
        ...     def score(self, graph):
        ...         return graph.degree
        >>> list(gadengine.detect(gadengine.sample_graph(), [Busy()]).scores())
        ['node', 'rank', 'score', 'Busy']
    """

    name: str
    """Of its column; the class's name unless it is set."""
    needs: ClassVar[Needs] = Needs()
    gives: ClassVar[Gives] = Gives()
    options = RunOptions()
    """The run's ``seed`` and ``device``."""
    report: Callable[[float], None] = staticmethod(lambda share: None)
    """Takes the share of the work done, and raises Cancelled when the caller has asked to stop."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("options", "report", "settings"):
            raise InputError(f"Every Detector has {name!r}. Give your attribute another name.")
        super().__setattr__(name, value)

    def __post_init__(self) -> None:
        check_options(self, f"{self.name}.")

    def fit(self, graph: Graph) -> Self:
        """Learn from a graph, and from those of its labels that are not held out.

        Args:
            graph: The graph to learn from.

        Example:
            >>> trees = gadengine.make_detector("trees", boosting_rounds=5)
            >>> trees.fit(gadengine.sample_graph()) is trees
            True
        """
        return self

    def score(self, graph: Graph) -> np.ndarray:
        """A number for each node, in the order of ``graph.ids``. Higher is more anomalous.

        A subclass may also give a pandas Series indexed by id.

        Args:
            graph: The graph that it was fitted on, or another with the same columns.

        Example:
            >>> graph = gadengine.sample_graph()
            >>> gadengine.make_detector("rings").fit(graph).score(graph).shape
            (2500,)
        """
        if type(self).examine is Detector.examine:
            raise InputError(f"{self.name} is no detector yet: give it a method score(graph).")
        return self.examine(graph).score(self.options.alpha)

    def examine(self, graph: Graph) -> Detection:
        """The scores together with their evidence, groups and other tables.

        Args:
            graph: As for ``score``.

        Example:
            >>> graph = gadengine.sample_graph()
            >>> list(gadengine.make_detector("rings").fit(graph).examine(graph).tables)
            ['groups', 'members', 'group_rows', 'rows']
        """
        score = _by_position(self.name, self.score(graph), graph.ids)
        if score.dtype.kind not in "biuf" or score.shape not in ((len(graph),), (len(graph), 1)):
            raise InputError(
                f"{self.name} must score each of {len(graph):,} nodes with a number, and gave "
                f"{score.dtype} in shape {score.shape}."
            )
        return Detection(pd.DataFrame({"score": score.ravel().astype(np.float64)}))

    def using(self, report: Callable[[float], None] | None = None, **options: Any) -> Self:
        """A copy that works under other run options. ``detect`` does this itself.

        Args:
            report: Called with the share of the work done.
            **options: Any of ``seed``, ``device`` and ``alpha``.

        Example:
            >>> gadengine.make_detector("amnet").using(seed=3, device="cpu").options.seed
            3
        """
        if any(isinstance(value, Field) for value in vars(type(self)).values()):
            raise InputError(f"{self.name} declares options, so it needs @dataclass.")
        twin = copy(self)
        vars(twin)["options"] = RunOptions(**vars(self.options) | options)
        vars(twin)["report"] = report or Detector.report
        return twin

    @property
    def settings(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if not hasattr(Detector, name)}
        names = options_of(self) if is_dataclass(self) else own
        return {name: getattr(self, name) for name in names if name == name.strip("_")}


def _by_position(name: str, scores: Any, ids: pd.Index) -> np.ndarray:
    if hasattr(scores, "detach"):
        return scores.detach().cpu().numpy()
    if not isinstance(scores, pd.Series):
        return np.asarray(scores)
    by_id = scores.rename(str).reindex(ids).to_numpy()
    if scores.index.dtype.kind not in "iu":
        return by_id
    readings = [
        reading
        for reading in (by_id, scores.reindex(range(len(ids))).to_numpy())
        if not pd.isna(reading).any()
    ]
    if len(readings) == 2 and not np.array_equal(*readings):
        raise InputError(
            f"The numbers that index {name}'s scores could be ids or positions. "
            "Index them by ids as text, or give an array in the order of graph.ids."
        )
    return readings[0] if readings else by_id


def unmet_need(detector: Detector, graph: Graph, supervision: Supervision) -> str | None:
    """What the detector needs and would not get, to follow "it needs"."""
    needs, have = detector.needs, (supervision.count(ANOMALOUS), supervision.count(NORMAL))
    if have[0] < needs.anomalous or have[1] < needs.normal:
        return (
            f"{needs.anomalous} anomalous and {needs.normal} normal labels to learn from, "
            f"and has {have[0]} and {have[1]}"
        )
    if needs.any_label and not sum(have):
        return "a label to learn from"
    return "node attributes" if needs.attributes and not graph.has_attributes else None


def on_its_device[D: Detector, T](method: Callable[[D, Graph], T]) -> Callable[[D, Graph], T]:
    """The array work in a detector's method runs on the device that its options name."""

    @wraps(method)
    def placed(detector: D, graph: Graph) -> T:
        with computing_on(detector.options.device), one_blas_thread():
            return method(detector, graph)

    return placed


def supervision_for(detector: Detector, graph: Graph) -> Supervision:
    supervision = Supervision.of(graph, detector.options.seed)
    if need := unmet_need(detector, graph, supervision):
        raise InputError(f"{detector.name} needs {need}.")
    return supervision


def require_fitted(detector: Detector) -> None:
    if not any(name.endswith("_") for name in vars(detector)):
        raise InputError(f"Fit {detector.name} on a graph before it scores one.")
