"""Columns as they come, to numbers that a model can use. No label is ever seen here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.graph import as_numbers

MOST_CATEGORIES = 24
TOPICS = 64
_QUANTILE_SAMPLE = 100_000


class Block(NamedTuple):
    """Centred float32 columns, each with the name of the column that it came from."""

    values: np.ndarray
    origins: list[str]


def encode(table: pd.DataFrame, size: int) -> Block:
    """Constant columns are dropped; gaps take the median and are flagged in a column beside it."""
    encoded = [(str(name), part) for name in table for part in _encode_column(table[name])]
    values = np.array([part for _, part in encoded], np.float32).reshape(-1, size)
    return Block(np.ascontiguousarray(values.T), [name for name, _ in encoded])


def is_categorical(column: pd.Series) -> bool:
    types = pd.api.types
    return not (types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column))


def _encode_column(column: pd.Series) -> Iterator[np.ndarray]:
    if is_categorical(column):
        counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        shared = counts.index[counts > 1][:MOST_CATEGORIES]
        flags = [column.eq(value).to_numpy(bool, na_value=False) for value in shared]
    else:
        numbers = as_numbers(column)
        flags = []
        if column.nunique() > 1 if column.hasnans else numbers.min() < numbers.max():
            yield _tame(numbers)
    for flag in [*flags, column.isna().to_numpy()]:
        if 0 < np.count_nonzero(flag) < len(flag):
            yield flag.astype(np.float32) - np.float32(flag.mean())


def _tame(numbers: np.ndarray) -> np.ndarray:
    """Unit variance after an asinh, which is linear near the median and a log in the tails."""
    known = numbers[~np.isnan(numbers)]
    low, median, high = np.quantile(known[:: len(known) // _QUANTILE_SAMPLE + 1], [0.1, 0.5, 0.9])
    scale = (high - low) / 2 or np.abs(known - median).mean()
    tamed = np.arcsinh(np.nan_to_num((numbers - median) / scale))
    return (tamed - tamed.mean()) / tamed.std()


def count_columns(table: pd.DataFrame) -> list[str]:
    """The columns of a wide table that hold mostly zeros, as word counts do."""
    columns = [
        name
        for name, column in (table.items() if table.shape[1] > TOPICS else ())
        if pd.api.types.is_numeric_dtype(column)
        and not column.hasnans
        and column.min() >= 0
        and column.astype(bool).mean() < 0.5
    ]
    return columns if len(columns) > TOPICS else []


def tf_idf(counts: sp.csr_array) -> sp.csr_array:
    """Damped counts, weighted by the rarity of their column, in rows of unit length."""
    weighted = counts.copy()
    used = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log((1 + counts.shape[0]) / (1 + used)) + 1
    weighted.data = np.arcsinh(counts.data) * rarity[counts.indices].astype(np.float32)
    return scale_rows(weighted, np.sqrt(weighted.power(2).sum(axis=1)))


def scale_rows(matrix: sp.csr_array, norms: np.ndarray) -> sp.csr_array:
    return (sp.diags_array(1 / np.maximum(norms, 1e-12), dtype=np.float32) @ matrix).tocsr()


def leading_components(matrix: sp.csr_array | np.ndarray, rounds: int = 3) -> np.ndarray:
    """Rows on the TOPICS leading singular vectors, by subspace iteration (Halko et al., 2011).

    The random start lies on the columns' side, so the result does not depend on the nodes' order.
    """
    width = min(TOPICS + 8, *matrix.shape)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(rounds):
        basis = matrix.T @ (matrix @ basis)
        spread, axes = np.linalg.eigh(basis.T.astype(np.float64) @ basis)
        kept = spread > 1e-10 * spread[-1]
        basis = basis @ (axes[:, kept] / np.sqrt(spread[kept]))[:, ::-1].astype(np.float32)
    return matrix @ basis[:, :TOPICS]
