"""Everything that detectors know of a node. Each part is computed once, on first use."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.features.activity import activity_columns
from gadengine.features.counts import CountEncoder, TopicEncoder
from gadengine.features.derived import relation_columns, structure_columns
from gadengine.features.encoding import TOPICS, Components, TableEncoder
from gadengine.features.rows import RowFeatures
from gadengine.graph import Graph
from gadengine.kernels.cores import core_numbers
from gadengine.kernels.neighbourhoods import neighbour_mean
from gadengine.kernels.triangles import triangle_counts
from gadengine.machine.scratch import release

Encoders = dict[str, Any]
"""What was learned of one graph's columns, for a fitted detector to apply to the next."""


class Features:
    """A graph's nodes as numbers, in arrays with a row for each node.

    Example:
        >>> features = gadengine.Features.of(gadengine.sample_graph())
        >>> features.matrix.shape
        (2500, 46)
    """

    def __init__(self, graph: Graph, encoders: Encoders) -> None:
        self.graph, self.encoders = graph, encoders

    @classmethod
    def of(cls, graph: Graph, encoders: Encoders | None = None) -> Features:
        """The features that all detectors of a graph share, or the graph in another's terms.

        Args:
            graph: The graph to describe.
            encoders: The ``encoders`` of the features that a detector was fitted on. Columns are
                then scaled, and categories chosen, as they were there.

        Example:
            >>> first, second = gadengine.sample_graph(), gadengine.sample_graph()
            >>> fitted = gadengine.Features.of(first)
            >>> bool((fitted.matrix == gadengine.Features.of(second, fitted.encoders).matrix).all())
            True
        """
        own = graph.memo.setdefault("features", cls(graph, {}))
        return own if encoders is None or encoders is own.encoders else cls(graph, encoders)

    @cached_property
    def core(self) -> np.ndarray:
        return core_numbers(self.graph.adjacency)

    @cached_property
    def triangles(self) -> np.ndarray:
        return triangle_counts(self.graph.adjacency)

    @cached_property
    def activity_table(self) -> pd.DataFrame:
        return activity_columns(self.graph)

    @cached_property
    def counts(self) -> sp.csr_array | None:
        """Wide, mostly empty attributes."""
        return self.encoded("counts", CountEncoder, self.graph)

    @cached_property
    def structure(self) -> np.ndarray:
        table = structure_columns(self.graph, self.core, self.triangles)
        return self.encoded("structure", TableEncoder, table)

    @cached_property
    def activity(self) -> np.ndarray:
        return self.encoded("activity", TableEncoder, self.activity_table)

    @cached_property
    def relations(self) -> np.ndarray:
        table = relation_columns(self.graph)
        if fitted := self.encoders.get("relations"):  # a relation may not occur in a later export
            table = table.reindex(columns=[part.column for part in fitted.parts], fill_value=0)
        return self.encoded("relations", TableEncoder, table)

    @cached_property
    def attributes(self) -> np.ndarray:
        """The node attributes, less those that ``counts`` holds."""
        table = self.graph.attributes
        if self.counts is not None:
            table = table.drop(columns=self.encoders["counts"].columns)
        if table.columns.empty:
            table = pd.DataFrame(index=range(len(self.graph)))
        return self.encoded("attributes", TableEncoder, table)

    @cached_property
    def profile(self) -> np.ndarray:
        """The given attributes in at most 2 x TOPICS dense columns; none if there are none."""
        dense = self.attributes
        if dense.shape[1] > TOPICS:
            dense = self.encoded("components", Components, dense)
        if self.counts is None:
            return dense
        return np.hstack([dense, self.encoded("topics", TopicEncoder, self.counts)])

    @cached_property
    def magnitude(self) -> np.ndarray:
        """The length of each node's attribute vector; zero where there are none."""
        squares = np.einsum("ij,ij->i", self.attributes, self.attributes)
        release()
        return np.sqrt(
            squares if self.counts is None else squares + self.counts.power(2).sum(axis=1)
        )

    @property
    def matrix(self) -> np.ndarray:
        """Profile, activity, structure and relations; one constant where none of them varies."""
        matrix = np.hstack([self.profile, self.activity, self.structure, self.relations])
        return matrix if matrix.size else np.ones((len(matrix), 1), np.float32)

    @property
    def names(self) -> list[str]:
        """Of the columns of ``matrix``."""
        width = self.profile.shape[1]
        own = self.encoders["attributes"].names if "components" not in self.encoders else []
        names = own + [f"mix {n + 1} of its attributes" for n in range(width - len(own))]
        for part in ("activity", "structure", "relations"):
            names += self.encoders[part].names if getattr(self, part).size else []
        return names or ["nothing"]

    @cached_property
    def rows(self) -> RowFeatures:
        return RowFeatures(self.graph)

    @cached_property
    def surroundings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The matrix, and its means one and two steps away."""
        own = self.matrix
        near = neighbour_mean(self.graph.adjacency, own)
        return own, near, neighbour_mean(self.graph.adjacency, near)

    def encoded(self, part: str, kind: type, data: Any) -> Any:
        """Data through the encoder of this name, which is fitted on it if there is none yet.

        Args:
            part: The encoder's name in ``encoders``.
            kind: Its class, with ``fit_transform`` and ``transform``.
            data: What to encode.

        Example:
            >>> from sklearn.preprocessing import MaxAbsScaler
            >>> features = gadengine.Features.of(gadengine.sample_graph())
            >>> features.encoded("mine", MaxAbsScaler, [[2], [4]]).tolist()
            [[0.5], [1.0]]
        """
        if part in self.encoders:
            return self.encoders[part].transform(data)
        encoded = (encoder := kind()).fit_transform(data)
        self.encoders[part] = encoder
        return encoded
