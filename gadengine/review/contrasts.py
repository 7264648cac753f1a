"""A node's features beside those of its neighbours and of the whole graph."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gadengine.features.encoding import is_categorical
from gadengine.graph import Id, as_numbers, neighbours_at
from gadengine.runs.run import Run
from gadengine.wording import number

_SAMPLE = 5_000  # nodes that put the features in order; every figure shown comes from them all
_WIDEST = 200  # attribute columns


class Contrast(NamedTuple):
    feature: str
    column: pd.Series
    strength: float
    derived: bool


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
        (found.feature, *figures(run, found, position), found.strength)
        for found in contrasts_at(run, position)
    ]
    return pd.DataFrame(rows, columns=["feature", "value", "neighbours", "graph", "contrast"])


def contrasts_at(run: Run, position: int) -> list[Contrast]:
    graph, neighbours = run.graph, neighbours_at(run.graph, position)
    near = neighbours[:: len(neighbours) // _SAMPLE + 1]
    sample = np.r_[position, near, 0 : len(graph) : len(graph) // _SAMPLE + 1]
    derived = [*run.activity.items(), ("neighbours", pd.Series(graph.degree))]
    columns = [
        *(
            (str(name), column, False)
            for name, column in graph.attributes.iloc[:, :_WIDEST].items()
        ),
        *((name.capitalize(), column, True) for name, column in derived),
    ]
    found = [
        Contrast(name, column, _strength(column.iloc[sample], len(near)), is_derived)
        for name, column, is_derived in columns
        if pd.notna(column.iloc[position])
    ]
    return sorted(found, key=lambda contrast: -contrast.strength)


def figures(run: Run, found: Contrast, position: int) -> tuple[str, str, str]:
    """The node's value, and the typical one among its neighbours and in the graph."""
    column, typical = found.column, partial(_typical, derived=found.derived)
    own, near = column.iloc[[position]], column.iloc[neighbours_at(run.graph, position)]
    value = str(own.iloc[0]) if _is_choice(column) else typical(own)
    return value, typical(near), typical(column)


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


def _strength(column: pd.Series, neighbours: int) -> float:
    """The column holds the node, then its neighbours, then a sample of the graph."""
    if _is_choice(column):
        near, everyone = (
            part.value_counts(normalize=True).dropna()
            for part in (column.iloc[1 : neighbours + 1], column.iloc[neighbours + 1 :])
        )
        if not near.sum():
            return 0.0
        gap = near.max() - near.get(column.iloc[0], 0)
        return 2.5 * float(gap * (1 - everyone.get(near.idxmax(), 0)))
    values = as_numbers(column)
    near, everyone = (part[~np.isnan(part)] for part in np.split(values[1:], [neighbours]))
    everyone = np.r_[everyone, values[0]]
    low, middle, high = np.quantile(everyone, [0.1, 0.5, 0.9])
    local = np.median(near) if len(near) else np.nan
    scale = (high - low) / 2 or everyone.std() or 1
    own, around = np.arcsinh((np.array([values[0], local]) - middle) / scale)
    return float(np.nanmean([abs(own), abs(own - around)]))


def _is_choice(column: pd.Series) -> bool:
    return is_categorical(column) or pd.api.types.is_bool_dtype(column)
