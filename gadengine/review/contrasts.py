"""A node's features beside those of its neighbours and of the whole graph."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gadengine.features.encoding import is_categorical
from gadengine.graph import Graph, Id, as_numbers, neighbours_at
from gadengine.runs.run import Run
from gadengine.wording import number

_SAMPLE = 5_000  # nodes that put the features in order; every figure shown comes from them all
_WIDEST = 200  # attribute columns


@dataclass
class Feature:
    """A column, with what is worked out once of the whole graph."""

    name: str
    column: pd.Series
    derived: bool

    @cached_property
    def overall(self) -> str:
        return _typical(self.column, self.derived)

    def strength(self, position: int, near: np.ndarray) -> float:
        """How far a node's value is from those of its neighbours and of the graph."""
        own = self.column.iloc[np.append(position, near)]
        if _is_choice(own):
            if not (shares := own.iloc[1:].value_counts(normalize=True).dropna()).sum():
                return 0.0
            gap = shares.max() - shares.get(own.iloc[0], 0)
            return 2.5 * float(gap * (1 - self._shares.get(shares.idxmax(), 0)))
        (middle, scale), values = self._scale, as_numbers(own)
        value, others = np.arcsinh((values[0] - middle) / scale), values[1:][~np.isnan(values[1:])]
        if not len(others):
            return float(abs(value))
        return float(abs(value) + abs(value - np.arcsinh((np.median(others) - middle) / scale))) / 2

    @cached_property
    def _shares(self) -> pd.Series:
        return (
            self.column.iloc[:: len(self.column) // _SAMPLE + 1]
            .value_counts(normalize=True)
            .dropna()
        )

    @cached_property
    def _scale(self) -> tuple[float, float]:
        """A column that is mostly blank or the same has too little in a sample."""
        for step in (len(self.column) // _SAMPLE + 1, 1):
            known = as_numbers(self.column.iloc[::step].dropna())
            if len(known) and known.std():
                break
        low, middle, high = np.quantile(known, [0.1, 0.5, 0.9])
        return middle, (high - low) / 2 or known.std() or 1


class Contrast(NamedTuple):
    feature: Feature
    strength: float


def node_contrasts(run: Run, node: Id) -> pd.DataFrame:
    """Each feature of a node, oddest first, with its median among the neighbours and overall.

    For a category, the commonest value stands in for the median.

    Args:
        run: The run.
        node: Its id.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> table = gadengine.review.node_contrasts(run, "navy-yak-7").set_index("feature")
        >>> table.loc["balance", "graph"]
        '8,268.185'
    """
    position = int(run.graph.positions(node)[0])
    rows = [
        (found.feature.name, *figures(run, found.feature, position), found.strength)
        for found in contrasts_at(run, position)
    ]
    return pd.DataFrame(rows, columns=["feature", "value", "neighbours", "graph", "contrast"])


def contrasts_at(run: Run, position: int) -> list[Contrast]:
    graph, neighbours = run.graph, neighbours_at(run.graph, position)
    near = neighbours[:: len(neighbours) // _SAMPLE + 1]
    found = [
        Contrast(feature, feature.strength(position, near))
        for feature in _features_of(graph, run.activity)
        if pd.notna(feature.column.iloc[position])
    ]
    return sorted(found, key=lambda contrast: -contrast.strength)


def figures(run: Run, feature: Feature, position: int) -> tuple[str, str, str]:
    """The node's value, and the typical one among its neighbours and in the graph."""
    column, typical = feature.column, partial(_typical, derived=feature.derived)
    own, near = column.iloc[[position]], column.iloc[neighbours_at(run.graph, position)]
    value = str(own.iloc[0]) if _is_choice(column) else typical(own)
    return value, typical(near), feature.overall


def _features_of(graph: Graph, activity: pd.DataFrame) -> list[Feature]:
    if "contrasts" not in graph.memo:
        given = graph.attributes.iloc[:, :_WIDEST].items()
        derived = [*activity.items(), ("neighbours", pd.Series(graph.degree))]
        graph.memo["contrasts"] = [
            *(Feature(str(name), column, False) for name, column in given),
            *(Feature(name.capitalize(), column, True) for name, column in derived),
        ]
    return graph.memo["contrasts"]


def _typical(column: pd.Series, derived: bool) -> str:
    if (known := column.dropna()).empty:
        return "nothing"
    if _is_choice(column):
        shares = known.value_counts(normalize=True)
        return f"{shares.idxmax()} ({shares.max():.0%})"
    median = float(np.median(as_numbers(known)))
    if pd.api.types.is_datetime64_any_dtype(column):
        return f"{pd.Timestamp(median, unit='s'):%Y-%m-%d}"
    # A file's own figures keep all their digits; means and shares are rounded.
    return number(median) if derived else f"{median:,.{7 if column.dtype == np.float32 else 15}g}"


def _is_choice(column: pd.Series) -> bool:
    return is_categorical(column) or pd.api.types.is_bool_dtype(column)
