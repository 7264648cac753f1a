"""Wide, mostly empty attributes, such as word counts."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.features.encoding import TOPICS, Components, require_columns
from gadengine.graph import Graph


class CountEncoder:
    """A graph's counts as one sparse matrix, whether they came as a matrix or in a table."""

    def fit_transform(self, graph: Graph) -> sp.csr_array | None:
        self.columns = _count_columns(graph.attributes)
        sparse = graph.sparse_attributes
        self.width = sparse.shape[1] if sparse is not None and sparse.count_nonzero() else 0
        return self.transform(graph)

    def transform(self, graph: Graph) -> sp.csr_array | None:
        require_columns(graph.attributes, self.columns)
        parts = []
        if self.columns:
            parts.append(
                sp.csr_array(graph.attributes[self.columns].to_numpy(np.float32, False, 0))
            )
        if self.width:
            width = 0 if graph.sparse_attributes is None else graph.sparse_attributes.shape[1]
            if width != self.width:
                raise InputError(
                    f"The detector was fitted with {self.width:,} sparse attributes, and this "
                    f"graph has {width:,}."
                )
            parts.append(graph.sparse_attributes)
        return sp.hstack(parts, "csr", np.float32) if parts else None


class TopicEncoder:
    """The leading components of the counts' TF-IDF, centred, at about unit variance."""

    def fit_transform(self, counts: sp.csr_array) -> np.ndarray:
        self.rarity, self.components = column_rarity(counts), Components()
        topics = self.components.fit_transform(tf_idf(counts, self.rarity))
        self.mean = topics.mean(axis=0)
        self.scale = max(float((topics - self.mean).std()), 1e-6)
        return (topics - self.mean) / self.scale

    def transform(self, counts: sp.csr_array) -> np.ndarray:
        return (self.components.transform(tf_idf(counts, self.rarity)) - self.mean) / self.scale


def _count_columns(table: pd.DataFrame) -> list[Hashable]:
    columns = [
        name
        for name, column in (table.items() if table.shape[1] > TOPICS else ())
        if pd.api.types.is_numeric_dtype(column)
        and not column.hasnans
        and column.min() >= 0
        and column.astype(bool).mean() < 0.5
    ]
    return columns if len(columns) > TOPICS and table[columns].any(axis=None) else []


def column_rarity(counts: sp.csr_array) -> np.ndarray:
    used = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + used)) + 1).astype(np.float32)


def tf_idf(counts: sp.csr_array, rarity: np.ndarray) -> sp.csr_array:
    """Damped counts, weighted by the rarity of their column, in rows of unit length."""
    weighted = counts.copy()
    weighted.data = np.arcsinh(counts.data) * rarity[counts.indices]
    return scale_rows(weighted, np.sqrt(weighted.power(2).sum(axis=1)))


def scale_rows(matrix: sp.csr_array, norms: np.ndarray) -> sp.csr_array:
    return (sp.diags_array(1 / np.maximum(norms, 1e-12), dtype=np.float32) @ matrix).tocsr()
