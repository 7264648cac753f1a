"""Names and numbers as people read them."""

from collections.abc import Mapping, Sequence

SIGNATURE = "Written by gadengine"
"""Opens each report and planted graph, so that a later one may replace it."""
_TITLES = {"score": "Default ranking", "arise": "ARISE", "amnet": "AMNet"}


def title(name: str) -> str:
    return _TITLES.get(name, name.capitalize())


def number(value: float) -> str:
    """Three significant digits, or every whole digit."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def interval(metrics: Mapping[str, float], name: str) -> str:
    return f"{metrics[name]:.3f} ({metrics[f'{name}_low']:.2f} to {metrics[f'{name}_high']:.2f})"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(round(seconds / length), unit)
    return count(round(seconds), "second")
