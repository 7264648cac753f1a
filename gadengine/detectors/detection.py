"""What a detector found, and how alpha fuses it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.options import DEFAULT_ALPHA, RunOptions
from gadengine.wording import number

Fusion = Literal["weighted", "sum", "max"]
STRONG = 0.1
"""A group with fewer false alarms than this is a strong lead."""


@dataclass(frozen=True)
class Detection:
    """One detector's findings. Higher always means more anomalous.

    Args:
        nodes: A row for each node, indexed by position or by id as text, with ``score`` or else
            with ``topology`` and ``attribute`` for alpha to fuse. Other columns are evidence.
        tables: Anything else worth keeping. Groups are two tables: ``groups``, with a ``kind``
            and any evidence, and ``members``, with each ``group`` and ``node`` by position,
            and perhaps its ``role``. ``group_rows`` gives each ``group`` its ``row`` positions, and
            ``rows`` scores each event as ``nodes`` does each node.
            ``embeddings`` has a row of numbers for each node, in the order of the graph's ids.

    Example:
        >>> import pandas as pd
        >>> gadengine.Detection(pd.DataFrame({"topology": [1.0], "attribute": [0.0]})).has_alpha
        True
    """

    nodes: pd.DataFrame
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def has_alpha(self) -> bool:
        return "score" not in self.nodes

    def score(self, alpha: float = DEFAULT_ALPHA, fusion: Fusion = "weighted") -> np.ndarray:
        """A score for each node, in the order of the graph's ids.

        Args:
            alpha: The weight of ``attribute`` against ``topology``, where there are both.
            fusion: ``weighted``, or ARISE's alternatives ``sum`` and ``max``.

        Example:
            >>> import pandas as pd
            >>> nodes = pd.DataFrame({"topology": [1.0, 0.0], "attribute": [0.0, 1.0]})
            >>> gadengine.Detection(nodes).score(alpha=0.25).tolist()
            [0.75, 0.25]
        """
        return fuse(self.nodes, alpha, fusion) if self.has_alpha else self.nodes["score"].to_numpy()


def fuse(parts: pd.DataFrame, alpha: float, fusion: Fusion = "weighted") -> np.ndarray:
    """ARISE's equation 12, and the two alternatives of its table IX."""
    alpha = RunOptions(alpha).alpha
    topology, attribute = parts["topology"].to_numpy(), parts["attribute"].to_numpy()
    if fusion == "max":
        return np.maximum(topology, attribute)
    return topology + attribute if fusion == "sum" else (1 - alpha) * topology + alpha * attribute


def member_table(groups: Sequence[np.ndarray]) -> pd.DataFrame:
    sizes = np.array([len(group) for group in groups], int)
    nodes = np.concatenate([np.empty(0, int), *groups])
    return pd.DataFrame({"group": np.repeat(np.arange(len(groups)), sizes), "node": nodes})


def embedding_table(vectors: np.ndarray) -> dict[str, pd.DataFrame]:
    columns = [f"z{number}" for number in range(vectors.shape[1])]
    return {"embeddings": pd.DataFrame(vectors, columns=columns, copy=False)}


def link_odds(degree: np.ndarray, first_side: int, ends: int) -> dict[str, float]:
    """The links ``possible`` in a group, and those ``expected`` at a chance of d_u d_v / 2m.

    They run between two sides where the first is less than the whole.
    """
    near, far = degree[:first_side].astype(float), degree[first_side:].astype(float)
    if len(far):
        possible, products = len(near) * len(far), near.sum() * far.sum()
    else:
        possible, products = len(near) * (len(near) - 1) // 2, (near.sum() ** 2 - near @ near) / 2
    return {"possible": possible, "expected": min(products / ends, possible)}


def link_sentence(group: pd.Series) -> str:
    who = f"{group['size']:,} nodes"
    if (first := group.get("first_side", group["size"])) < group["size"]:
        who = f"Two sides of {first:,.0f} and {group['size'] - first:,.0f} nodes"
    return (
        f"{who} share {group['links']:,} of {group['possible']:,} possible links, "
        f"where their degrees predict {number(group['expected'])}."
    )


def checked(name: str, found: Any, graph: Graph) -> Detection:
    """A detector of the user's own may give anything."""
    if not isinstance(found, Detection):
        raise InputError(f"{name}.examine gave a {type(found).__name__}, not a Detection.")
    size, ids, index = len(graph), graph.ids, found.nodes.index
    if not index.equals(pd.RangeIndex(size)) and index.is_unique:
        order = pd.RangeIndex(size) if index.dtype.kind in "iu" else ids
        found = Detection(found.nodes.reindex(order).reset_index(drop=True), found.tables)
    if not _has_scores(found.nodes, size):
        raise InputError(
            f"{name} must give each of {size:,} nodes a finite score, or a finite topology and "
            "attribute score."
        )
    if not all(table.isidentifier() and table != "nodes" for table in found.tables):
        raise InputError(f"{name} must name its tables as variables are named, and none 'nodes'.")
    if {"groups", "members"} & set(found.tables):
        _check_groups(name, found, size)
    if (rows := found.tables.get("rows")) is not None and not _has_scores(rows, len(graph.events)):
        raise InputError(f"{name}'s table of rows must give each of the graph's events a score.")
    if "embeddings" in found.tables and len(found.tables["embeddings"]) != size:
        raise InputError(f"{name}'s table of embeddings must have a row for each node.")
    return found


def _has_scores(table: pd.DataFrame, size: int) -> bool:
    names = ["score"] if "score" in table else ["topology", "attribute"]
    return len(table) == size and all(
        name in table and np.isfinite(table[name].to_numpy(float)).all() for name in names
    )


def _check_groups(name: str, found: Detection, size: int) -> None:
    groups, members = found.tables.get("groups"), found.tables.get("members")
    if (
        groups is None
        or members is None
        or not {"group", "node"} <= set(members)
        or not members["group"].is_monotonic_increasing
        or members["group"].unique().tolist() != list(range(len(groups)))
        or not (members["node"].dtype.kind in "iu" and members["node"].between(0, size - 1).all())
    ):
        raise InputError(
            f"{name} must list its groups in two tables: groups, with a row for each, and members, "
            "with a group's row number and a node's position, in the groups' order."
        )
