"""Values that nodes hold, such as a device or a card, and the links that sharing one makes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

MOST_HOLDERS = 500  # more than this is a crowd, such as a carrier's customers behind one address
_PAIRS_A_HOLDING, _FEWEST_PAIRS = 5, 2_000_000


@dataclass(frozen=True, eq=False)
class Identifiers:
    values: pd.DataFrame
    """A row for each distinct ``kind`` and ``value``."""
    held: sp.csr_array
    """Nodes by values."""

    @classmethod
    def of(
        cls, values: pd.DataFrame, node: np.ndarray, value: np.ndarray, size: int
    ) -> "Identifiers":
        return cls(
            values, sp.csr_array((np.ones(len(node), bool), (node, value)), (size, len(values)))
        )

    @cached_property
    def holders(self) -> np.ndarray:
        return np.bincount(self.held.indices, minlength=len(self.values))

    @cached_property
    def most_holders(self) -> int:
        """Values with more holders link nobody, so that the links grow no faster than the table."""
        sizes = np.arange(MOST_HOLDERS + 1)
        values = np.bincount(self.holders, minlength=len(sizes))[: len(sizes)]
        pairs = np.cumsum(values * sizes * (sizes - 1) // 2)
        return int(sizes[pairs <= max(_PAIRS_A_HOLDING * self.held.nnz, _FEWEST_PAIRS)][-1])

    @cached_property
    def linking(self) -> np.ndarray:
        return (self.holders > 1) & (self.holders <= self.most_holders)

    @cached_property
    def links(self) -> sp.csr_array:
        held = self.held[:, self.linking]
        upper = sp.triu(held @ held.T, 1, "csr")
        return (upper + upper.T).tocsr().sorted_indices()

    def shared_by(self, positions: np.ndarray) -> pd.DataFrame:
        """The values that any of these nodes share with anyone, those that most of them hold first.

        Indexed by value number, with the ``holders`` in all and those ``among`` the nodes.
        """
        numbers, among = np.unique(self.held[positions].indices, return_counts=True)
        table = self.values.iloc[numbers].assign(holders=self.holders[numbers], among=among)
        return table[table["holders"] > 1].sort_values(
            ["among", "holders"], ascending=[False, True]
        )
