"""Sums of money. Amounts in different currencies are never added."""

import pandas as pd

from gadengine.wording import listing, number


def sums_in_words(rows: pd.DataFrame) -> str:
    """Such as "1,200 EUR and 300 USD"."""
    sums = rows.groupby("currency", observed=True, dropna=False)["amount"].sum()
    return listing(
        [
            f"{number(total)} {name if pd.notna(name) else 'in no currency'}"
            for name, total in sums.items()
        ]
    )
