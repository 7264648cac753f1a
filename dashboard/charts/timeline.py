"""When a group's rows happened."""

import pandas as pd
import plotly.graph_objects as go

from charts.theme import figure, plain
from gadengine.palette import BLUE


def timeline(rows: pd.DataFrame) -> go.Figure:
    measure = next((name for name in ("amount", "rating") if name in rows), None)
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": rows["time"].to_numpy(),
        "y": rows[measure].to_numpy() if measure else list(range(1, len(rows) + 1)),
        "text": [
            plain(f"{source} → {target}")
            for source, target in zip(rows["source"], rows["target"], strict=True)
        ],
        "hovertemplate": "%{text}<br>%{x}<br>%{y:,}<extra></extra>",
        "marker": {"color": BLUE, "size": 8, "opacity": 0.7},
    }
    return figure(
        [trace], "Time", (measure or "rows so far").capitalize(), yaxis={"rangemode": "tozero"}
    )
