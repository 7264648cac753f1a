"""Curves as SVG, for the report and for papers, and the words and strokes that all charts share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.detectors.registry import DETECTORS, kind_of, title
from gadengine.errors import InputError
from gadengine.evaluation.comparison import Comparison
from gadengine.exports.templates import render, svg_file
from gadengine.palette import GREEN, GREY, ORANGE, SERIES, VERMILION
from gadengine.runs.run import BEFORE, Run


class Axes(NamedTuple):
    title: str
    x: str
    y: str


_FOUND = "Share of anomalies found"
CURVES = {
    "roc": Axes("ROC curve", "Share of normals flagged", _FOUND),
    "pr": Axes("Precision and recall", _FOUND, "Precision"),
    "precision": Axes("Precision@K", "K, how many reviewed", "Precision in the top K"),
}
FILTERS = Axes("Learned filters", "Frequency: like neighbours (0) to unlike (1)", "Gain")
FIGURES = CURVES | {"filters": FILTERS}
_DASHES = {"solid": "none", "dot": "1.5 3", "dash": "6 4", "dashdot": "7 3 1.5 3"}
_LEFT, _TOP, _WIDTH, _HEIGHT = 50, 10, 270, 220


class Line(NamedTuple):
    name: str
    x: Any
    y: Any
    colour: str
    dash: str = "solid"


def export_figure(run: Run, figure: str, alpha: float | None = None, rows: bool = False) -> bytes:
    """A chart with its legend, as the bytes of an SVG file.

    Args:
        run: The run.
        figure: ``roc``, ``pr``, ``precision`` (against K), or AMNet's ``filters``.
        alpha: As for ``Run.score``.
        rows: Whether curves are of the labelled rows, and not of the nodes.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(), "rings")
        >>> gadengine.exports.export_figure(run, "roc").count(b"<polyline")
        3
    """
    if figure not in FIGURES:
        raise InputError(f"There is no figure {figure!r}. Choose from {', '.join(FIGURES)}.")
    if figure == "filters":
        return svg_file(svg(filter_lines(run.filter_responses()), FILTERS))
    if (comparison := run.evaluate_rows(alpha) if rows else run.evaluate(alpha)) is None:
        raise InputError(unmeasured("rows" if rows else "nodes"))
    return svg_file(svg(curve_lines(comparison, figure), CURVES[figure]))


def unmeasured(what: str) -> str:
    return f"This run has no labelled {what} of both classes to measure on."


def curve_lines(comparison: Comparison, curve: str, anomaly_type: str | None = None) -> list[Line]:
    if curve == "precision":
        table = comparison.precision_at_k(anomaly_type)
        points = {name: (table.index, table[name]) for name in table}
    else:
        x, y = ("false_alarm_rate", "recall") if curve == "roc" else ("recall", "precision")
        points = {name: (own[x], own[y]) for name, own in comparison.curves.items()}
    return [Line(title(name), *own, *style_of(comparison, name)) for name, own in points.items()]


def style_of(comparison: Comparison, name: str) -> tuple[str, str]:
    """Colour and dash. Baselines are grey and broken, and a registered detector keeps its hue."""
    if name in comparison.baselines:
        return GREY, "dash" if comparison.baselines.index(name) else "dot"
    if name == BEFORE:
        return VERMILION, "dash"
    return stroke(name, comparison.scores)


def stroke(name: str, among: Iterable[str]) -> tuple[str, str]:
    if name == "score":
        return VERMILION, "solid"
    if kind := kind_of(name):
        return SERIES[list(DETECTORS).index(kind)], "solid" if name == kind else "dashdot"
    place = [other for other in among if other != "score" and not kind_of(other)].index(name)
    # Past the hues that are kept for them, users' detectors share ours, with another dash.
    return SERIES[-1 - place % len(SERIES)], "solid" if place < len(SERIES) - len(
        DETECTORS
    ) else "dashdot"


def filter_lines(gains: pd.DataFrame) -> list[Line]:
    """Blue and vermilion are left for the two classes."""
    filters = gains.shape[1]
    colours = [GREEN, *(SERIES[3:] * filters)][: filters - 1] + [ORANGE]  # noqa: RUF005
    return [
        Line(filter_name(k, filters).capitalize(), gains.index, gains[name], colours[k])
        for k, name in enumerate(gains)
    ]


def filter_name(number: int, filters: int) -> str:
    return "low-pass" if number == 0 else "high-pass" if number == filters - 1 else f"band {number}"


def svg(lines: list[Line], axes: Axes) -> str:
    x, y = (_ticks(np.concatenate([line[axis] for line in lines])) for axis in (1, 2))

    def across(values: Any) -> np.ndarray:
        return np.interp(values, x[[0, -1]], [_LEFT, _LEFT + _WIDTH]).round(1)

    def up(values: Any) -> np.ndarray:
        return np.interp(values, y[[0, -1]], [_TOP + _HEIGHT, _TOP]).round(1)

    drawn = [
        line._asdict()
        | {"dash": _DASHES[line.dash]}
        | {"points": " ".join(map("{:g},{:g}".format, across(line.x), up(line.y)))}
        for line in lines
    ]
    return render(
        "figure.svg",
        lines=drawn,
        axes=axes,
        x=list(zip(across(x), map("{:,.10g}".format, x), strict=True)),
        y=list(zip(up(y), map("{:,.10g}".format, y), strict=True)),
    )


def _ticks(values: np.ndarray) -> np.ndarray:
    """Round steps that cover the values, and 0 to 1 at the least."""
    low, high = min(values.min().round(6), 0), max(values.max().round(6), 1)
    steps = 10 ** np.floor(np.log10((high - low) / 6)) * np.array([1, 2, 5, 10])
    step = steps[np.searchsorted(steps, (high - low) / 6)]
    return (np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step).round(9)
