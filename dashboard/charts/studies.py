"""A study's results: means, with their spread over the seeds."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from charts.theme import CYCLE, METRICS, figure, line, plain


def study_chart(results: pd.DataFrame, sweep: str | None) -> go.Figure:
    if sweep is None:
        traces = [
            {
                "type": "bar",
                "x": [plain(variant) for variant in rows["variant"]],
                "y": rows["mean"].to_numpy(),
                "error_y": {
                    "array": rows["spread"].fillna(0).to_numpy(),
                    "thickness": 1.2,
                    "color": CYCLE[-1],
                },
                "name": METRICS[metric],
                "marker": {"color": colour},
            }
            for (metric, rows), colour in zip(
                results.groupby("metric", sort=False), CYCLE, strict=False
            )
        ]
        return figure(
            traces, "", "", 360, yaxis={"range": [0, 1.02]}, xaxis={"type": "category"}, bargap=0.45
        )
    metric = results["metric"].iloc[0]
    curves = results[results["metric"] == metric].groupby("variant", sort=False)
    traces = [
        line(
            rows["x"],
            rows["mean"],
            variant,
            colour,
            "dot" if variant.startswith("Alpha 0.2") else "solid",
        )
        | {
            "error_y": {
                "array": rows["spread"].fillna(0).to_numpy(),
                "thickness": 1,
                "width": 0,
                "color": colour,
            }
        }
        for (variant, rows), colour in zip(curves, cycle(CYCLE), strict=False)
    ]
    return figure(traces, "Alpha" if sweep == "alpha" else "K", METRICS[metric], 360)
