"""Where a drawing's members go. Places are complex numbers."""

import numpy as np
import pandas as pd

SPACING = 60.0
_TALLEST = 12  # a column with more is staggered


def around_a_circle(group: pd.Series, order: np.ndarray) -> np.ndarray:
    """Two columns for a block, else a circle around any hub."""
    if group["kind"] == "block":
        far = order >= group["first_side"]
        height = SPACING * 0.95 * max(far.sum(), (~far).sum())
        places = np.zeros(len(order), complex)
        for side, x in ((~far, -0.45), (far, 0.45)):
            places[side] = height * (x + 1j * np.linspace(-0.5, 0.5, side.sum()))
        return places
    hubs = int(group["kind"] in ("node", "fan-in", "fan-out"))
    size = len(order) - hubs
    radius = max(size * SPACING / (2 * np.pi), 2.5 * SPACING)
    circle = radius * np.exp(2j * np.pi * (np.arange(size) / max(size, 1) - 0.24))
    return np.r_[np.zeros(hubs), circle + 0.7 * circle.real]  # widened, to make room for labels


def left_to_right(rows: pd.DataFrame) -> pd.Series:
    """Each account's column, one past those that paid it before it paid; earlier ones first."""
    if "time" in rows:
        rows = rows.sort_values("time", kind="stable")
    column: dict[int, int] = {}
    has_paid: set[int] = set()
    for source, target in _in_order_of_flow(rows):
        has_paid.add(source)
        column.setdefault(source, 0)
        if target not in has_paid:
            column[target] = max(column.get(target, 0), column[source] + 1)
    return pd.Series(column)


def _in_order_of_flow(rows: pd.DataFrame) -> list[tuple[int, int]]:
    """Of rows at one time, those out of an account wait for those into it."""
    ordered = []
    for _, moment in rows.groupby("time", dropna=False) if "time" in rows else [(0, rows)]:
        waiting = list(
            dict.fromkeys(zip(moment["source"].tolist(), moment["target"].tolist(), strict=True))
        )
        while waiting:
            expecting = {target for _, target in waiting}
            ready = [pair for pair in waiting if pair[0] not in expecting] or waiting[:1]
            ordered += ready
            taken = set(ready)
            waiting = [pair for pair in waiting if pair not in taken]
    return ordered


def in_columns(column: pd.Series) -> np.ndarray:
    """A single file zigzags, and so has room for its amounts."""
    x = column.rank(method="dense").to_numpy() - 1
    order, size = (
        column.groupby(x).cumcount().to_numpy(),
        column.groupby(x).transform("size").to_numpy(),
    )
    step = min(_TALLEST / size.max(), 1) ** 0.5 * SPACING
    y = (order - (size - 1) / 2) * step * (size.max() / size) ** 0.5
    width = max(3.4 * SPACING, 1.2 * step * size.max() / max(x.max(), 1))
    if size.max() <= 2 < x.max():
        y, width = y + np.where(x % 2, 1.7, -1.7) * SPACING, 1.7 * SPACING
    x = (x - x.max() / 2) * width + (size > _TALLEST) * (order % 2) * 2 * SPACING
    return x + 1j * y
