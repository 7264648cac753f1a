"""Columns as they come, to numbers that a model can use. No label is ever seen here.

An encoder learns from the first data that it is given, and treats later data the same way.
"""

from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import as_numbers
from gadengine.kernels.devices import NODES_A_BLOCK, by_nodes, current_device, one_blas_thread
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import release, stacked
from gadengine.wording import listing

MOST_CATEGORIES = 24
TOPICS = 64
_QUANTILE_SAMPLE = 100_000


class Compressed(NamedTuple):
    """An asinh, which is linear near the median and a log in the tails. Gaps take the median."""

    column: Hashable
    median: float
    scale: float

    def of(self, values: pd.Series) -> np.ndarray:
        if is_categorical(values) and values.notna().any():
            raise InputError(f"{self.column!r} held numbers when the detector was fitted.")
        scaled = as_numbers(values) - self.median
        scaled /= self.scale
        if not np.isfinite(scaled).all():
            scaled = np.nan_to_num(scaled)
        return np.arcsinh(scaled, out=scaled)


class Flag(NamedTuple):
    """Whether a column holds one value or, for None, a gap."""

    column: Hashable
    value: Any

    def of(self, values: pd.Series) -> np.ndarray:
        found = values.isna() if self.value is None else values.eq(self.value)
        return found.to_numpy(bool, na_value=False)


class TableEncoder:
    """A table as centred float32 columns; numbers have unit variance, and constants are dropped."""

    def fit_transform(self, table: pd.DataFrame) -> np.ndarray:
        by_column = on_threads(lambda name: list(_parts(table[name])), table.columns)
        self.parts = list(chain.from_iterable(by_column))
        rows = self._rows(table)
        moments = list(on_threads(lambda row: (row.mean(dtype=float), row.std(dtype=float)), rows))
        self.mean, spread = np.array(moments, np.float32).reshape(-1, 2).T
        is_number = np.array([isinstance(part, Compressed) for part in self.parts], bool)
        self.spread = np.where(is_number & (spread > 0), spread, np.float32(1))
        return self._standardised(rows)

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        require_columns(table, [part.column for part in self.parts])
        return self._standardised(self._rows(table))

    @property
    def names(self) -> list[str]:
        return [
            f"{part.column} is {'blank' if part.value is None else part.value}"
            if isinstance(part, Flag)
            else str(part.column)
            for part in self.parts
        ]

    def _rows(self, table: pd.DataFrame) -> np.ndarray:
        rows = np.empty((len(self.parts), len(table)), np.float32)
        encoded = on_threads(lambda part: part.of(table[part.column]), self.parts)
        for row, values in zip(rows, encoded, strict=True):
            row[:] = values
            release()
        return rows

    def _standardised(self, rows: np.ndarray) -> np.ndarray:
        def block(nodes: slice) -> np.ndarray:
            return (np.ascontiguousarray(rows[:, nodes].T) - self.mean) / self.spread

        return stacked(on_threads(block, blocks(rows.shape[1], NODES_A_BLOCK)))


def _parts(column: pd.Series) -> Iterator[Compressed | Flag]:
    if is_categorical(column):
        counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        shared = counts.index[(counts > 1) & (counts < len(column))]
        yield from (Flag(column.name, value) for value in shared[:MOST_CATEGORIES])
    elif (
        known := as_numbers(column.dropna() if column.hasnans else column)
    ).size and known.min() < known.max():
        sample = known[:: len(known) // _QUANTILE_SAMPLE + 1]
        low, median, high = np.quantile(sample, [0.1, 0.5, 0.9])
        yield Compressed(column.name, median, (high - low) / 2 or np.abs(known - median).mean())
    if 0 < column.count() < len(column):
        yield Flag(column.name, None)
    release()


def is_categorical(column: pd.Series) -> bool:
    types = pd.api.types
    return not (types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column))


def require_columns(table: pd.DataFrame, columns: list[Hashable]) -> None:
    if missing := [repr(name) for name in dict.fromkeys(columns) if name not in table]:
        raise InputError(
            f"The detector was fitted with {listing(missing)}, which this graph lacks."
        )


class Components:
    """Rows on the TOPICS leading singular vectors, by subspace iteration (Halko et al., 2011).

    The random start lies on the columns' side, so the result does not depend on the nodes' order.
    """

    def fit_transform(self, matrix: sp.csr_array | np.ndarray, rounds: int = 3) -> np.ndarray:
        width = min(TOPICS + 8, *matrix.shape)
        basis = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
        with one_blas_thread():
            there_and_back = _gram_product(matrix)
            for _ in range(rounds):
                basis = there_and_back(basis)
                spread, axes = np.linalg.eigh(basis.T.astype(np.float64) @ basis)
                kept = spread > 1e-10 * spread[-1]
                basis = basis @ (axes[:, kept] / np.sqrt(spread[kept]))[:, ::-1].astype(np.float32)
        self.basis = basis[:, :TOPICS]
        return self.transform(matrix)

    def transform(self, matrix: sp.csr_array | np.ndarray) -> np.ndarray:
        device = current_device()
        rows, basis = device.put(matrix), device.put(self.basis)
        if sp.issparse(matrix):
            return device.get(rows @ basis)
        return device.get(by_nodes(lambda own: rows[own] @ basis, matrix.shape[0]))


def _gram_product(matrix: sp.csr_array | np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """``matrix.T @ matrix @ basis`` on the current device. Torch cannot slice a sparse matrix."""
    device = current_device()
    rows, columns = device.put(matrix), device.put(matrix.T) if sp.issparse(matrix) else None

    def product(basis: np.ndarray) -> np.ndarray:
        there = device.put(basis)
        if columns is not None:
            return device.get(columns @ (rows @ there))
        return device.get(
            sum(device.each(lambda own: rows[own].T @ (rows[own] @ there), len(rows)))
        )

    return product
