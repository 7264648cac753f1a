"""What a group's members have in common, where few other nodes do."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.features.encoding import is_categorical
from gadengine.graph import Graph, as_numbers
from gadengine.wording import count, duration, listing

_WIDEST, _SAMPLE, _NAMED = 200, 20_000, 3
_BY_CHANCE = 1e-4  # that so many nodes drawn at random would agree as well


def shared_identifiers(graph: Graph, positions: np.ndarray) -> Iterator[str]:
    """Those that join a group's members, or one node to others."""
    if graph.identifiers is None:
        return
    values = graph.identifiers.shared_by(positions)
    for found in values[values["among"] >= min(len(positions), 2)].head(2).itertuples():
        what, others = f"the {found.kind} {found.value!r}", found.holders - found.among
        if len(positions) == 1:
            yield f"It shares {what} with {count(others, 'other node')}."
        else:
            who = "All" if found.among == len(positions) else f"{found.among:,} of the"
            also = f", with {count(others, 'other node')}" * bool(others)
            yield f"{who} {len(positions):,} share {what}{also}."


def shared_attributes(graph: Graph, members: np.ndarray) -> Iterator[str]:
    facts = []
    for name, column in graph.attributes.iloc[:, :_WIDEST].items():
        own, sample = column.iloc[members], column.iloc[:: len(column) // _SAMPLE + 1]
        if not own.hasnans and (found := _agreement(str(name), own, sample)):
            facts.append(found)
    rare = [words for share, words in sorted(facts) if share ** (len(members) - 1) < _BY_CHANCE]
    if rare:
        yield f"All {len(members):,} have {listing(rare[:_NAMED])}."


def _agreement(name: str, own: pd.Series, sample: pd.Series) -> tuple[float, str] | None:
    """The share of all nodes that agree too, and on what."""
    if pd.api.types.is_datetime64_any_dtype(own):
        first, last = own.min(), own.max()
        day = f"{first.day} {first:%B %Y}"
        words = f"{name} on {day}"
        if first.date() != last.date():
            words = f"{name} within {duration(float(np.ptp(as_numbers(own))))} from {day}"
        return (share, words) if (share := sample.between(first, last).mean()) < 0.1 else None
    if own.nunique() > 1:
        return None
    value = own.iloc[0]
    shown = (
        repr(str(value))
        if is_categorical(own)
        else value
        if own.dtype == bool
        else f"{value:,.10g}"
    )
    return (sample == value).mean(), f"{name} {shown}"
