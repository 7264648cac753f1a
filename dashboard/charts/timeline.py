"""When a group's rows happened."""

import pandas as pd
import plotly.graph_objects as go

from charts.theme import figure, plain
from gadengine.palette import BLUE


def timeline(rows: pd.DataFrame, mixed_currencies: bool) -> go.Figure:
    """Amounts in several currencies share no axis, so each currency gets a line of its own."""
    measure = next((name for name in ("amount", "rating") if name in rows), None)
    values = rows[measure].to_numpy() if measure else list(range(1, len(rows) + 1))
    lines = (
        [plain(name) for name in rows["currency"].astype(object).fillna("none")]
        if mixed_currencies
        else None
    )
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": rows["time"].to_numpy(),
        "y": values if lines is None else lines,
        "customdata": values,
        "text": [
            plain(f"{source} → {target}")
            for source, target in zip(rows["source"], rows["target"], strict=True)
        ],
        "hovertemplate": "%{text}<br>%{x}<br>%{customdata:,}<extra></extra>",
        "marker": {"color": BLUE, "size": 8, "opacity": 0.7},
    }
    if mixed_currencies:
        return figure([trace], "Time", "Currency", yaxis={"type": "category"})
    return figure(
        [trace], "Time", (measure or "rows so far").capitalize(), yaxis={"rangemode": "tozero"}
    )
