"""Sums of money. Amounts in different currencies are never added."""

import numpy as np
import pandas as pd

from gadengine.wording import listing, number

_ROUND = np.array([1, 1.5, 2, 2.5, 3, 5, 10])
JUST_UNDER = 0.9


def threshold_above(amount: np.ndarray) -> np.ndarray:
    """The next round sum, such as 10,000 for 6,200."""
    with np.errstate(divide="ignore", invalid="ignore"):
        unit = 10.0 ** np.floor(np.log10(amount))
        return unit * _ROUND.take(np.searchsorted(_ROUND, amount / unit, "right"), mode="clip")


def threshold_over(amount: np.ndarray) -> np.ndarray:
    """The round sum that each amount lies just under, such as 10,000 for 9,400; else NaN."""
    threshold = threshold_above(amount)
    return np.where((amount > JUST_UNDER * threshold) & (amount > 0), threshold, np.nan)


def sums_in_words(rows: pd.DataFrame) -> str:
    """Such as "1,200 EUR and 300 USD"."""
    sums = rows.groupby("currency", observed=True, dropna=False)["amount"].sum()
    return listing(
        [
            f"{number(total)} {name if pd.notna(name) else 'in no currency'}"
            for name, total in sums.items()
        ]
    )
