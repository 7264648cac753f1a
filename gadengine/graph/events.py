"""What an event is known by, and what the events say of their nodes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gadengine.graph.labels import NORMAL, UNKNOWN
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import release, stacked


def event_keys(
    ids: pd.Index, events: pd.DataFrame, attributes: pd.DataFrame, starts: Sequence[int] = (0,)
) -> np.ndarray:
    """64 bits from an event's ends and id, or else from all its values; then from its rank.

    The rank is among identical rows of its file, so two equal payments there are two events.
    Each file has one of the ``starts``.
    """
    node_keys = pd.util.hash_array(ids.to_numpy(object), categorize=False)
    parts = on_threads(
        lambda own: _value_keys(node_keys, events[own], attributes[own]), blocks(len(events))
    )
    keys = stacked(parts)
    twins = among_equals(keys)
    table = pd.DataFrame({"key": keys[twins], "file": np.searchsorted(starts, twins, "right")})
    ranks = table.groupby(["key", "file"], sort=False).cumcount().to_numpy(np.uint64)
    keys[twins] += ranks * np.uint64(0x9E3779B97F4A7C15)
    return keys


def among_equals(keys: np.ndarray) -> np.ndarray:
    """The positions of the keys that occur more than once."""
    ordered = np.sort(keys)
    repeated = pd.Index(ordered[1:][ordered[1:] == ordered[:-1]]).unique()
    return np.flatnonzero(pd.Series(keys, copy=False).isin(repeated) if len(repeated) else [])


def _value_keys(
    node_keys: np.ndarray, events: pd.DataFrame, attributes: pd.DataFrame
) -> np.ndarray:
    ends = {end: node_keys[events[end]] for end in ("source", "target")}
    values = events.drop(columns=["id", "row"], errors="ignore").assign(**ends)
    # A column that is blank in a row adds nothing, as if its export had no such column.
    keys = np.zeros(len(events), np.uint64)
    for name, column in (*values.items(), *attributes.items()):
        salt = pd.util.hash_array(np.array([str(name).casefold()], object))
        keys += pd.util.hash_array(_hashed(column) ^ salt) * column.notna().to_numpy()
    if "id" in events:
        keys = np.where(events["id"].isna(), keys, _hashed(values[[*ends]].assign(id=events["id"])))
    release()
    return keys


def _hashed(values: pd.Series | pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(values, index=False).to_numpy()


def highest_by_node(events: pd.DataFrame, codes: np.ndarray, size: int) -> np.ndarray:
    """The highest code among each node's events; -1 for a node with none."""
    highest = np.full(size, -1, np.int8)
    for end in ("source", "target"):
        np.maximum.at(highest, events[end].to_numpy(), codes.astype(np.int8))
    return highest


def highest_by_row(events: pd.DataFrame, codes: np.ndarray) -> np.ndarray:
    return np.maximum(codes[events["source"].to_numpy()], codes[events["target"].to_numpy()])


def labels_through(events: pd.DataFrame, labels: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A node is anomalous if any of its rows is, and normal if all of them are."""
    found = highest_by_node(events, labels, len(own))
    in_doubt = highest_by_node(events, labels == UNKNOWN, len(own)) == 1
    found[in_doubt & (found == NORMAL)] = UNKNOWN
    return np.maximum(own, found).astype(np.int8)
