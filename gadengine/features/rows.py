"""Named features of each row: its amount, its pair's history, and its ends' rows around it."""

from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from gadengine.features.encoding import MOST_CATEGORIES
from gadengine.graph import Graph, numbers_in
from gadengine.graph.money import threshold_over
from gadengine.kernels.lists import highest_at
from gadengine.kernels.sorting import by_owner
from gadengine.kernels.windows import Timeline
from gadengine.machine.parts import on_threads
from gadengine.machine.shuffle import Columns

REACHES = {"at about the same time": 0.01, "around then": 0.05, "in that season": 0.15}
"""Either side of a row, as shares of all rows: the data's own time scales."""
ENDS = {"sender": "source", "receiver": "target"}


class RowFeatures:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ends = {end: graph.events[column].to_numpy(np.int32) for end, column in ENDS.items()}
        time = numbers_in(graph.events, "time")
        self._reaches = {"in all": 1.0} if time is None else REACHES
        self.time = (
            pd.Series(np.zeros(len(graph.events)) if time is None else time)
            .rank(pct=True)
            .fillna(0)
            .to_numpy()
        )

    @cached_property
    def own(self) -> Columns:
        """What needs no window."""
        return self._pairs() | self._amounts() | self._categories()

    @cached_property
    def one_off(self) -> np.ndarray:
        return self.own["rows of this pair"] + self.own["rows the other way"] == 1

    def by_node(self, weights: np.ndarray) -> np.ndarray:
        """The sum over each node's rows."""
        return np.sum([np.bincount(end, weights, len(self.graph)) for end in self.ends.values()], 0)

    def timelines(self, weights: np.ndarray) -> dict[str, Timeline]:
        made = on_threads(
            lambda end: Timeline.of(end, self.time, weights, len(self.graph)), self.ends.values()
        )
        return dict(zip(("sent", "received"), made, strict=True))

    def busiest(self, what: str, weight: np.ndarray) -> Columns:
        """For each node, the most of a weight that it sent, or received, near one of its rows."""
        columns = {}
        for way, timeline in self.timelines(weight[:, None]).items():
            owner = np.arange(len(self.graph), dtype=np.int32).repeat(np.diff(timeline.indptr))
            sums = timeline.around(owner, timeline.time, np.array([*self._reaches.values()]))
            for window, when in enumerate(self._reaches):
                columns[f"most {what} that it {way} {when}"] = highest_at(
                    owner, sums[:, window, 0], len(self.graph)
                )
        return columns

    def highest(self, values: np.ndarray) -> np.ndarray:
        """The highest of 0 and the values of each node's rows."""
        return np.maximum(*(highest_at(end, values, len(self.graph)) for end in self.ends.values()))

    def windows(self, timelines: dict[str, Timeline], what: list[str], rows: np.ndarray) -> Columns:
        """For these rows, the sums of each weight that their ends sent and received near them."""
        reaches, columns = self._reaches, {}
        for end, account in self.ends.items():
            for way, timeline in timelines.items():
                sums = timeline.around(
                    account[rows], self.time[rows], np.array([*reaches.values()])
                )
                for (window, when), (weight, name) in product(enumerate(reaches), enumerate(what)):
                    columns[f"{name} that the {end} {way} {when}"] = sums[:, window, weight]
        return columns

    def _pairs(self) -> Columns:
        source, target = (end.astype(np.int64) for end in self.ends.values())
        pair, keys = pd.factorize(source * len(self.graph) + target)
        rows = np.bincount(pair).astype(np.float32)
        back = pd.Index(keys).get_indexer(
            keys % len(self.graph) * len(self.graph) + keys // len(self.graph)
        )
        order, gap = by_owner(pair, self.time)[0], np.empty((2, len(pair)), np.float32)
        gaps = np.where(np.diff(pair[order]) == 0, np.diff(self.time[order]), np.nan)
        gap[0, order], gap[1, order] = np.r_[np.nan, gaps], np.r_[gaps, np.nan]
        return {
            "rows of this pair": rows[pair],
            "rows the other way": np.append(rows, np.float32(0))[back[pair]],
            "time since this pair's last row": gap[0],
            "time to this pair's next row": gap[1],
        }

    def _amounts(self) -> Columns:
        events, columns = self.graph.events, {}
        if (rating := numbers_in(events, "rating")) is not None:
            columns["rating"] = rating
        if (amount := numbers_in(events, "amount")) is None:
            return columns
        columns["amount just under a round sum"] = np.isfinite(threshold_over(amount))
        columns["amount in whole tens"] = amount % 10 == 0
        size = pd.Series(np.arcsinh(amount))
        if self.graph.mixed_currencies:
            size = pd.Series(np.log(np.abs(amount) + 1e-9))
            size -= size.groupby(events["currency"].cat.codes.to_numpy()).transform("median")
        for end, account in self.ends.items():
            columns[f"amount against the {end}'s usual"] = (
                size - size.groupby(account).transform("mean")
            ).to_numpy()
        return {"amount": size.to_numpy()} | columns

    def _categories(self) -> Columns:
        events = self.graph.events
        return {
            f"{name} {value!r}": (events[name] == value).to_numpy(bool)
            for name in ("relation", "currency")
            if name in events
            for value in events[name].value_counts().sort_index().nlargest(MOST_CATEGORIES).index
        }
