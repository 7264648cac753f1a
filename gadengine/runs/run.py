"""The result of a run. Everything here re-fuses by alpha and never retrains."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.contract import Detector
from gadengine.detectors.detection import Detection, Fusion, fuse
from gadengine.detectors.registry import title
from gadengine.errors import InputError
from gadengine.evaluation.comparison import Comparison
from gadengine.graph import ANOMALOUS, NORMAL, TEST, UNKNOWN, Graph, Id
from gadengine.kernels.ranks import Ranking
from gadengine.options import DEFAULT_ALPHA, RunOptions
from gadengine.runs.blend import Blend, alone
from gadengine.runs.groups import leads, member_positions, membership_matrix
from gadengine.runs.rows import Rows
from gadengine.wording import count, listing

if TYPE_CHECKING:
    from torch_geometric.data import Data

BEFORE = "before these verdicts"


class Project(NamedTuple):
    name: str
    key: str
    """Tells it from a project of the same name in another library, which has other cases."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What ``detect`` found. A ranking is ``score``, the default one, or a detector's column.

    Example:
        >>> gadengine.detect(gadengine.sample_graph(labels=False)).blend.reason
        'Ranked by Rings, as it needs no labels.'
    """

    graph: Graph
    detections: dict[str, Detection]
    blend: Blend
    split: np.ndarray
    groups: pd.DataFrame
    """What alpha does not change of each substructure, in the order of their numbers."""
    activity: pd.DataFrame
    """The named features derived from direction, amounts, ratings and times."""
    baselines: pd.DataFrame
    settings: dict[str, Any]
    seconds: dict[str, float]
    notes: list[str]
    learners: list[str]
    """The detectors that saw labels."""
    before: np.ndarray | None = None
    """The default ranking of the run that this one learned from verdicts on."""
    detectors: dict[str, Detector] = field(default_factory=dict)
    """Fitted, and ready to score another graph. A reopened run has ``models`` instead."""
    skipped: dict[str, Detector] = field(default_factory=dict)
    """Those whose needs were unmet, for ``learn`` to try again. A saved run does not keep them."""
    models: dict[str, bytes] = field(default_factory=dict)
    taught: np.ndarray | None = None
    """The labels and verdicts that its learners saw."""
    project: Project | None = None
    """Once a Library has filed it."""

    def __repr__(self) -> str:
        return f"Run({self.graph!r}, {', '.join(self.detections)})"

    def score(
        self, ranking: str = "score", alpha: float | None = None, fusion: Fusion = "weighted"
    ) -> np.ndarray:
        """A score for each node, in the order of ``graph.ids``.

        Args:
            ranking: ``score``, or a detector's column.
            alpha: 0 favours groups and 1 odd nodes; by default, the run's own.
            fusion: ``weighted``, or ARISE's alternatives ``sum`` and ``max``.

        Example:
            >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
            >>> run.graph.ids[run.score(alpha=0).argmax()] in set(run.members()["node"])
            True
        """
        chosen = self._alpha(alpha), fusion
        return self._blend(ranking).mix(
            lambda name, tilted: self.detections[name].score(*chosen if tilted else ()), chosen[0]
        )

    def scores(self, alpha: float | None = None) -> pd.DataFrame:
        """Every node, most anomalous first, with each detector's score. Ties keep their order.

        Args:
            alpha: As for ``score``.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(labels=False)).scores().shape
            (2500, 4)
        """
        columns = {name: self.score(name, alpha) for name in ("score", *self.detections)}
        order = np.argsort(-columns["score"], kind="stable")
        head = {"node": self.graph.ids[order], "rank": np.arange(1, len(order) + 1)}
        return pd.DataFrame(head | {name: values[order] for name, values in columns.items()})

    def row_score(self, ranking: str = "score", alpha: float | None = None) -> np.ndarray:
        """A score for each row, in the order of ``graph.events``.

        A detector that scores no rows gives each the lower score of its two ends.

        Args:
            ranking: As for ``score``.
            alpha: Likewise.

        Example:
            >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
            >>> len(run.row_score()) == len(run.graph.events)
            True
        """
        return self.by_row.score(ranking, self._alpha(alpha))

    def rows(self, alpha: float | None = None) -> pd.DataFrame:
        """Every row in the input's order, counted from 1, with its score and any group.

        Args:
            alpha: As for ``score``.

        Example:
            >>> list(gadengine.detect(gadengine.sample_graph(labels=False)).rows())
            ['row', 'score', 'substructure']
        """
        columns = {"row": self.graph.row_numbers, "score": self.row_score(alpha=alpha)}
        return pd.DataFrame(columns | {"substructure": self.by_row.substructure}, copy=False)

    def has_alpha(self, ranking: str = "score") -> bool:
        """Whether alpha moves a ranking.

        Args:
            ranking: As for ``score``.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(labels=False)).has_alpha()
            True
        """
        return bool(self._blend(ranking).tilt)

    def substructures(self, alpha: float | None = None, ranking: str = "score") -> pd.DataFrame:
        """Every group with its evidence, ranked within its detector.

        Args:
            alpha: As for ``score``.
            ranking: Where it has no groups of its own, it re-ranks those of ``proposer``.

        Example:
            >>> groups = gadengine.detect(gadengine.sample_graph(labels=False)).substructures()
            >>> int((groups["lead"] == "strong").sum())
            17
        """
        groups, alpha, proposer = self.groups, self._alpha(alpha), self.proposer(ranking)

        def score_at(name: str, tilted: bool) -> np.ndarray:
            at = alpha if tilted else DEFAULT_ALPHA
            if name == proposer:
                return fuse(groups, at)
            return self.membership @ self.detections[name].score(at) / groups["size"].to_numpy()

        led = (groups["detector"] == proposer).to_numpy()
        unfiled = {"case": groups["substructure"], "change": "new", "status": "unreviewed"}
        table = groups.assign(lead=leads(groups), **{} if "case" in groups else unfiled)
        table.insert(
            2,
            "score",
            np.where(led, self._blend(ranking).mix(score_at, alpha), fuse(groups, alpha)),
        )
        ranks = table.groupby("detector")["score"].rank("first", ascending=False)
        table.insert(2, "rank", ranks.astype(int))
        order = np.lexsort((ranks, pd.factorize(table["detector"])[0]))
        return table.iloc[order].reset_index(drop=True)

    def members(self) -> pd.DataFrame:
        """A row for each ``substructure`` and ``node`` in it, with its ``role`` in a scheme.

        Example:
            >>> list(gadengine.detect(gadengine.sample_graph(labels=False)).members())
            ['substructure', 'node', 'role']
        """
        groups = np.repeat(self.groups["substructure"].to_numpy(), self.groups["size"])
        return pd.DataFrame(
            {
                "substructure": groups,
                "node": self.graph.ids[self.membership.indices],
                "role": self.roles,
            }
        )

    def members_of(self, substructure: int) -> pd.Index:
        """A group's ids: a fan's hub first, a cycle in order, a block side by side.

        Args:
            substructure: The group's number.

        Example:
            >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
            >>> set(run.members_of(1)) < set(run.graph.ids)
            True
        """
        return self.graph.ids[member_positions(self, substructure)]

    def proposer(self, ranking: str = "score") -> str | None:
        """The detector whose groups go with a ranking: its own, or else the first that has any.

        Args:
            ranking: As for ``score``.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(labels=False)).proposer()
            'rings'
        """
        having = [name for name in self.detections if "groups" in self.detections[name].tables]
        return ranking if ranking in having else next(iter(having), None)

    def evaluate(
        self, alpha: float | None = None, fusion: Fusion = "weighted"
    ) -> Comparison | None:
        """Detectors and baselines on the same nodes; None without both classes to measure on.

        Args:
            alpha: As for ``score``.
            fusion: Likewise.

        Example:
            >>> run = gadengine.detect(gadengine.sample_graph(), ["rings"])
            >>> bool(run.evaluate().metrics.loc["rings", "auc"] > 0.99)
            True
        """
        if self._measured is None:
            return None
        nodes, anomalous = self._measured
        scores = {name: self.score(name, alpha, fusion)[nodes] for name in self._measurable}
        if "score" in scores and len(self.blend.coefficients) == 1:
            del scores["score"]
        if self.before is not None and self._held_out:
            scores[BEFORE] = self.before[nodes]
        baselines = {
            f"{name} baseline" if name in scores else name: values.to_numpy()[nodes]
            for name, values in self.baselines.items()
        }
        types = self.graph.anomaly_types
        measured = count(len(nodes), "held-out node" if self._held_out else "labelled node")
        kind = "planted anomalies" if self.planted else "anomalous"
        return Comparison(
            scores | baselines,
            list(baselines),
            anomalous,
            None if types is None else types[nodes].remove_unused_categories(),
            f"{measured}, {anomalous.sum():,} of them {kind}",
        )

    def evaluate_rows(
        self, alpha: float | None = None, fusion: Fusion = "weighted"
    ) -> Comparison | None:
        """As ``evaluate``, on the labelled rows; on the held-out ones if any detector learned.

        Args:
            alpha: As for ``score``.
            fusion: Likewise.

        Example:
            >>> recipe = gadengine.Injection(0, attribute_anomalies=0, schemes=4)
            >>> run = gadengine.detect(gadengine.inject(gadengine.sample_graph(), recipe), "rings")
            >>> run.evaluate_rows().metrics.index.tolist()
            ['rings', 'degree', 'amount']
        """
        return self.by_row.evaluate(self._alpha(alpha), fusion)

    def sweep_alpha(self, ranking: str = "score") -> pd.DataFrame | None:
        """AUC and average precision by alpha, on the nodes of ``evaluate``; None without them.

        An alpha picked from this has seen the labels, so its figures flatter it.

        Args:
            ranking: As for ``score``.

        Example:
            >>> sweep = gadengine.detect(gadengine.sample_graph(), ["rings"]).sweep_alpha()
            >>> sweep.index[:3].tolist(), list(sweep)
            ([0.0, 0.05, 0.1], ['auc', 'average_precision'])
        """
        self._blend(ranking)
        if self._measured is None or ranking not in self._measurable:
            return None
        nodes, anomalous = self._measured
        alphas = pd.Index(np.arange(21) / 20, name="alpha")
        rankings = (Ranking.of(self.score(ranking, alpha)[nodes], anomalous) for alpha in alphas)
        rows = [(found.auc, found.average_precision) for found in rankings]
        return pd.DataFrame(rows, alphas, ["auc", "average_precision"])

    def describe_ranking(self, ranking: str = "score") -> str:
        """Which ranking this is and why, in a line.

        Args:
            ranking: As for ``score``.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(labels=False)).describe_ranking("rings")
            'Ranked by Rings alone.'
        """
        if ranking != "score":
            return f"Ranked by {title(ranking)} alone."
        reviewed = self.settings["verdicts"]
        return (
            self.blend.reason
            + f" It learned from verdicts on {count(reviewed, 'node')}."
            * bool(reviewed and self.learners)
        )

    def personal_filter(self, node: Id) -> pd.Series:
        """AMNet's equation 7: the filters' gains by frequency, mixed by a node's attention.

        Args:
            node: Its id.

        Example:
            >>> amnet = gadengine.make_detector("amnet", epochs=3)
            >>> len(gadengine.detect(gadengine.sample_graph(), amnet).personal_filter("navy-yak-7"))
            101
        """
        return self.filter_responses() @ self.attention()[self.graph.positions(node)[0]]

    def embeddings(self, detector: str | None = None) -> np.ndarray:
        """(nodes, width), in the order of ``graph.ids``.

        Args:
            detector: Its column; by default, the first that has embeddings.

        Example:
            >>> arise = gadengine.make_detector("arise", epochs=1, rounds=1)
            >>> gadengine.detect(gadengine.sample_graph(), arise).embeddings().shape
            (2500, 64)
        """
        return self._having("embeddings", detector).tables["embeddings"].to_numpy()

    def attention(self, detector: str | None = None) -> np.ndarray:
        """(nodes, filters): the shares of each node's attention, in the order of ``graph.ids``.

        Args:
            detector: Its column; by default, the first AMNet.

        Example:
            >>> amnet = gadengine.make_detector("amnet", epochs=3)
            >>> gadengine.detect(gadengine.sample_graph(), amnet).attention().shape
            (2500, 2)
        """
        return self._having("filters", detector).nodes.filter(like="attention").to_numpy()

    def filter_responses(self, detector: str | None = None) -> pd.DataFrame:
        """Each filter's gain, indexed by frequency from 0 to 1.

        Args:
            detector: As for ``attention``.

        Example:
            >>> amnet = gadengine.make_detector("amnet", epochs=3)
            >>> gadengine.detect(gadengine.sample_graph(), amnet).filter_responses().shape
            (101, 2)
        """
        return self._having("filters", detector).tables["filters"].set_index("frequency")

    def to_pyg(self, alpha: float | None = None) -> Data:
        """The graph as PyG data, with ``score`` and a tensor named after each detector.

        Args:
            alpha: As for ``score``.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(labels=False)).to_pyg().score.shape
            torch.Size([2500])
        """
        import torch

        from gadengine.io import to_pyg

        data = to_pyg(self.graph)
        for name in ("score", *self.detections):
            data[name] = torch.tensor(self.score(name, alpha))
        return data

    @property
    def planted(self) -> bool:
        return self.graph.planted

    @cached_property
    def membership(self) -> sp.csr_array:
        return membership_matrix(self.detections, len(self.graph))

    @cached_property
    def roles(self) -> np.ndarray:
        """Aligned with ``membership.indices``; blank outside schemes."""
        tables = (
            found.tables["members"]
            for found in self.detections.values()
            if "members" in found.tables
        )
        return np.concatenate(
            [np.empty(0, str), *(np.array(t.get("role", [""] * len(t)), str) for t in tables)]
        )

    @property
    def has_rows(self) -> bool:
        """Whether rows have times, amounts or labels, and so scores worth showing."""
        return self.graph.event_labels is not None or bool(
            {"time", "amount"} & set(self.graph.events)
        )

    @cached_property
    def by_row(self) -> Rows:
        return Rows(self)

    @cached_property
    def _held_out(self) -> bool:
        return bool((self.split == TEST).any())

    @cached_property
    def _measured(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The nodes to measure on, and which of them are anomalous."""
        if (labels := self.graph.labels) is None:
            return None
        nodes = np.flatnonzero(self.split == TEST if self._held_out else labels != UNKNOWN)
        if not {ANOMALOUS, NORMAL} <= set(np.unique(labels[nodes])):
            return None
        return nodes, labels[nodes] == ANOMALOUS

    @property
    def _measurable(self) -> list[str]:
        """With nothing held out, a ranking that saw labels cannot be measured."""
        return [
            name
            for name in ("score", *self.detections)
            if self._held_out or not self._blend(name).coefficients.keys() & self.learners
        ]

    def _having(self, table: str, detector: str | None) -> Detection:
        having = [name for name, found in self.detections.items() if table in found.tables]
        if detector in having or (having and detector in (None, "score")):
            return self.detections[detector if detector in having else having[0]]
        if having:
            raise InputError(f"{detector} has no {table} in this run; {listing(having)} has.")
        raise InputError(
            f"This run has no learned {table}. It has {', '.join(self.detections)}. "
            f"A new run of {'AMNet' if table == 'filters' else 'ARISE or AMNet'} gives them."
        )

    def _alpha(self, alpha: float | None) -> float:
        return self.settings["alpha"] if alpha is None else RunOptions(alpha).alpha

    def _blend(self, ranking: str) -> Blend:
        if ranking == "score":
            return self.blend
        if ranking not in self.detections:
            raise InputError(f"{ranking!r} did not run. This run has {', '.join(self.detections)}.")
        return alone(ranking, self.detections[ranking])


def member_roles(run: Run, substructure: int) -> pd.Series:
    """By id; blank outside schemes."""
    ids = run.members_of(substructure)
    return pd.Series(run.roles[run.membership.indptr[substructure - 1] :][: len(ids)], ids)
