"""The result of a run. Everything here re-fuses by alpha and never retrains."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.contract import Detection, Fusion, fuse
from gadengine.errors import InputError
from gadengine.evaluation.comparison import Comparison
from gadengine.graph import ANOMALOUS, NORMAL, TEST, UNKNOWN, Graph
from gadengine.runs.blend import Blend
from gadengine.runs.groups import membership_matrix
from gadengine.wording import count, title

if TYPE_CHECKING:
    from torch_geometric.data import Data

LABEL_FREE = ("rings", "arise")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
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

    def __repr__(self) -> str:
        return f"Run({self.graph!r}, {', '.join(self.detections)})"

    def score(
        self, ranking: str = "score", alpha: float | None = None, fusion: Fusion = "weighted"
    ) -> np.ndarray:
        """By node position: the default ranking, or one detector's."""
        alpha = self._alpha(alpha)
        terms = self._coefficients(ranking).items()
        return sum(
            (weight * self.detections[name].score(alpha, fusion) for name, weight in terms),
            np.zeros(1),
        )

    def scores(self, alpha: float | None = None) -> pd.DataFrame:
        """Every node, most anomalous first. Tied nodes keep the graph's order."""
        columns = {name: self.score(name, alpha) for name in ("score", *self.detections)}
        order = np.argsort(-columns["score"], kind="stable")
        head = {"node": self.graph.ids[order], "rank": np.arange(1, len(order) + 1)}
        return pd.DataFrame(head | {name: values[order] for name, values in columns.items()})

    def substructures(self, alpha: float | None = None, ranking: str = "score") -> pd.DataFrame:
        """Every group with its evidence, ranked within its detector.

        Where ``ranking`` draws on labels, it re-ranks the groups of the first label-free detector.
        """
        groups, alpha = self.groups, self._alpha(alpha)
        fused = fuse(groups["topology"].to_numpy(), groups["attribute"].to_numpy(), alpha)
        score = fused.copy()
        if (leader := self.proposer()) is not None:
            leading = (groups["detector"] == leader).to_numpy()
            terms = self._coefficients(leader if ranking in LABEL_FREE else ranking)
            score[leading] = sum(
                weight * (fused if name == leader else self._member_mean(self.score(name)))[leading]
                for name, weight in terms.items()
            )
        table = groups.copy()
        table.insert(2, "score", score)
        table.insert(
            2, "rank", table.groupby("detector")["score"].rank("first", ascending=False).astype(int)
        )
        return table.sort_values(["detector", "rank"], ascending=[False, True], ignore_index=True)

    def members(self) -> pd.DataFrame:
        groups = np.repeat(self.groups["substructure"].to_numpy(), self.groups["size"])
        return pd.DataFrame(
            {"substructure": groups, "node": self.graph.ids[self.membership.indices]}
        )

    def members_of(self, substructure: int) -> np.ndarray:
        """Node positions: a fan's hub first, a cycle in order, a block side by side."""
        if not 1 <= substructure <= self.membership.shape[0]:
            raise InputError(f"This run has no substructure {substructure}.")
        start, stop = self.membership.indptr[substructure - 1 : substructure + 1]
        return self.membership.indices[start:stop]

    def evaluate(
        self, alpha: float | None = None, fusion: Fusion = "weighted"
    ) -> Comparison | None:
        """Detectors and baselines on the same nodes; None without both classes to measure on."""
        labels = self.graph.labels
        if labels is None:
            return None
        held_out = (self.split == TEST).any()
        nodes = np.flatnonzero(self.split == TEST if held_out else labels != UNKNOWN)
        if not {ANOMALOUS, NORMAL} <= set(np.unique(labels[nodes])):
            return None
        names = [name for name in self.detections if held_out or name in LABEL_FREE]
        if held_out and len(self.blend.coefficients) > 1:
            names.insert(0, "score")
        scores = {name: self.score(name, alpha, fusion)[nodes] for name in names}
        scores |= {name: values.to_numpy()[nodes] for name, values in self.baselines.items()}
        anomalous, types = labels[nodes] == ANOMALOUS, self.graph.anomaly_types
        measured = count(len(nodes), "held-out node" if held_out else "labelled node")
        kind = "planted anomalies" if self.planted else "anomalous"
        return Comparison(
            scores,
            list(self.baselines),
            anomalous,
            None if types is None else types[nodes].remove_unused_categories(),
            f"{measured}, {anomalous.sum():,} of them {kind}",
        )

    def describe_ranking(self, ranking: str = "score") -> str:
        if ranking != "score":
            return f"Ranked by {title(ranking)} alone."
        reviewed = self.settings["verdicts"]
        return (
            self.blend.reason
            + f" It learned from verdicts on {count(reviewed, 'node')}." * bool(reviewed)
        )

    def proposer(self, ranking: str = "score") -> str | None:
        """The detector whose substructures go with a ranking."""
        having = [name for name in self.detections if "groups" in self.detections[name].tables]
        return ranking if ranking in having else next(iter(having), None)

    def attention_by_class(self, verdicts: np.ndarray) -> tuple[dict[str, np.ndarray], str]:
        """AMNet's attention on its high-pass filter, and which nodes that is for."""
        labels = self.graph.labels_with(verdicts)
        held_out = self.split == TEST
        labels = np.where(held_out, labels, UNKNOWN) if held_out.any() else labels
        high = self.detections["amnet"].nodes.iloc[:, -1].to_numpy()
        by_class = {"normal": high[labels == NORMAL], "anomalous": high[labels == ANOMALOUS]}
        return by_class, "held-out" if held_out.any() else "labelled"

    def personal_filter(self, node: int) -> pd.Series:
        """AMNet's equation 7: the filters' responses, mixed by this node's attention."""
        self._coefficients("amnet")  # refuses a run without it
        amnet = self.detections["amnet"]
        attention = amnet.nodes.filter(like="attention").iloc[node].to_numpy()
        return amnet.tables["filters"].set_index("frequency") @ attention

    def to_pyg(self, alpha: float | None = None) -> Data:
        """The graph as PyG data, with ``score`` and a tensor named after each detector."""
        import torch

        from gadengine.io import to_pyg

        data = to_pyg(self.graph)
        for name in ("score", *self.detections):
            data[name] = torch.tensor(self.score(name, alpha))
        return data

    @property
    def planted(self) -> bool:
        return "planted_nodes" in self.graph.import_report.counts

    @cached_property
    def membership(self) -> sp.csr_array:
        return membership_matrix(self.detections, len(self.graph))

    def _member_mean(self, values: np.ndarray) -> np.ndarray:
        return self.membership @ values / np.diff(self.membership.indptr)

    def _alpha(self, alpha: float | None) -> float:
        return self.settings["alpha"] if alpha is None else alpha

    def _coefficients(self, ranking: str) -> dict[str, float]:
        if ranking != "score" and ranking not in self.detections:
            raise InputError(f"{ranking!r} did not run. This run has {', '.join(self.detections)}.")
        return self.blend.coefficients if ranking == "score" else {ranking: 1.0}
