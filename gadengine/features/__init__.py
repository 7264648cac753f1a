"""Everything that detectors know of a node. Each part is computed once, on first use."""

from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.features.derived import activity_columns, structure_columns
from gadengine.features.encoding import (
    TOPICS,
    Block,
    count_columns,
    encode,
    leading_components,
    tf_idf,
)
from gadengine.graph import Graph
from gadengine.kernels.cores import core_numbers
from gadengine.kernels.triangles import triangle_counts


class Features:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def core(self) -> np.ndarray:
        return core_numbers(self.graph.adjacency)

    @cached_property
    def structure_table(self) -> pd.DataFrame:
        return structure_columns(self.graph, self.core, triangle_counts(self.graph.adjacency))

    @cached_property
    def activity_table(self) -> pd.DataFrame:
        return activity_columns(self.graph)

    @cached_property
    def attribute_table(self) -> pd.DataFrame:
        """The node attributes, less those that ``counts`` holds."""
        return self.graph.attributes.drop(columns=count_columns(self.graph.attributes))

    @cached_property
    def counts(self) -> sp.csr_array | None:
        """Wide, mostly empty attributes, whether they came as a matrix or as a table."""
        table = self.graph.attributes.drop(columns=self.attribute_table.columns)
        parts = [sp.csr_array(table.to_numpy(np.float32))] if len(table.columns) else []
        if self.graph.sparse_attributes is not None:
            parts.append(self.graph.sparse_attributes)
        parts = [part for part in parts if part.count_nonzero()]
        return sp.hstack(parts, "csr", np.float32) if parts else None

    @cached_property
    def structure(self) -> Block:
        return encode(self.structure_table, len(self.graph))

    @cached_property
    def activity(self) -> Block:
        return encode(self.activity_table, len(self.graph))

    @cached_property
    def attributes(self) -> Block:
        return encode(self.attribute_table, len(self.graph))

    @cached_property
    def profile(self) -> np.ndarray:
        """The given attributes in at most 2 x TOPICS dense columns; none if there are none."""
        dense = self.attributes.values
        if dense.shape[1] > TOPICS:
            dense = leading_components(dense)
        if self.counts is None:
            return dense
        topics = leading_components(tf_idf(self.counts))
        topics -= topics.mean(axis=0)
        scale = max(float(topics.std()), 1e-6)
        return np.hstack([dense, topics / scale])

    @cached_property
    def magnitude(self) -> np.ndarray:
        """The length of each node's attribute vector; zero where there are none."""
        squares = np.einsum("ij,ij->i", self.attributes.values, self.attributes.values)
        return np.sqrt(
            squares if self.counts is None else squares + self.counts.power(2).sum(axis=1)
        )

    def matrix(self) -> np.ndarray:
        """Attributes, activity and structure side by side: the input of the supervised models."""
        return np.hstack([self.profile, self.activity.values, self.structure.values])
