"""Numbers and lists as people read them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

SIGNATURE = "Written by gadengine"
"""Opens each report and planted graph, so that a later one may replace it."""
PLANTED = "with planted anomalies"
"""Follows it in a test copy's file."""
_NOTABLE = 0.9


def number(value: float) -> str:
    """To the cent, or to three significant digits below 1."""
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{value:.3g}"


def percent(share: float) -> str:
    """Rounded down, so that "more than" stays true."""
    return f"{math.floor(share * 1000) / 10:g}%" if share >= 0.99 else f"{math.floor(share * 100)}%"


def standing(opening: str, values: Any, position: int) -> Iterator[str]:
    """A sentence on how many nodes have a lower value, if that is nearly all of them."""
    if (share := (values < values[position]).mean()) >= _NOTABLE:
        yield f"{opening} {percent(share)} of nodes."


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def interval(metrics: Mapping[str, float], name: str) -> str:
    return f"{metrics[name]:.3f} ({metrics[f'{name}_low']:.2f} to {metrics[f'{name}_high']:.2f})"


def duration(seconds: float) -> str:
    """Rounded up, so that "within" stays true."""
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(math.ceil(seconds / length), unit)
    return count(math.ceil(seconds), "second")
