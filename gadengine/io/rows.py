"""A table's rows as events between positions in one list of ids, with every row counted."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine.graph import UNKNOWN
from gadengine.graph.events import among_equals, event_keys
from gadengine.io import words
from gadengine.io.attributes import read_category, row_attribute
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.ends import find_ends
from gadengine.io.identifiers import Holding, linking_columns
from gadengine.io.ids import as_ids, id_cells, match_keys, numbered
from gadengine.io.labels import find_split, keywords_by_row, read_labels, read_split
from gadengine.io.money import read_money
from gadengine.io.roles import find_roles
from gadengine.io.table import Dataset, Table, as_text, to_series
from gadengine.io.values import read_clock, read_numbers, read_times
from gadengine.machine.scratch import frame_on_disk, on_disk, release, rows_on_disk

TARGET_SIDE = " (target)"
Ends = tuple[pa.Array, np.ndarray, np.ndarray]
"""The distinct ids, and each source's and target's position among them, or -1 where blank."""


@dataclass(frozen=True)
class Rows:
    ids: pa.Array
    fields: dict[str, Any]
    """Of a Graph, with the ends as positions in ``ids``."""
    holdings: list[Holding]
    describes_nodes: bool
    """Whether the table is one record for each node, and so a node table too."""


def read_rows(dataset: Dataset, draft: ImportDraft) -> Rows:
    table = dataset.edges
    draft.notes += table.notes
    source, target = find_ends(table, draft.options)
    roles = find_roles(table, source + target, draft.options)
    roles = {"source": source, "target": target, **roles}
    spans = {role: (named,) if isinstance(named, str) else named for role, named in roles.items()}
    draft.roles |= {role: span if span[1:] else "".join(span) for role, span in spans.items()}
    used = {role: " and ".join(map(repr, span)) for role, span in spans.items() if any(span)}
    if "source" not in table.roles or len(used) > 2:
        draft.note(table, ", ".join(f"{r.replace('_', ' ')} is {c}" for r, c in used.items()) + ".")
    free = [column for column in table.columns if not any(column in s for s in spans.values())]

    ids, starts, ends = _encode(id_cells(table, source), id_cells(table, target or source))
    wanted = _wanted(table, draft)
    complete = (starts >= 0) & (ends >= 0)
    kept = wanted & complete
    if not kept.any():
        raise table.error(f"no row is left with both ends in {listed(source + target)}.")
    draft.counts |= {"rows_read": len(table), "rows_with_blank_end": int(np.sum(wanted & ~kept))}
    if target:
        ids, starts, ends = _settle_sides(table, (ids, starts, ends), kept, draft)
    files = max(len(table.files), 1)
    describes_nodes = not target and int(np.bincount(starts[kept]).max()) <= files
    linking = [] if describes_nodes else linking_columns(table, free, source[-1], draft)
    holders = {c: ends if words.mentions(c, words.TARGET) else starts for c in linking}

    release()
    columns, backward = read_money(table, roles, draft)
    release()
    if backward.any():
        starts, ends = np.where(backward, ends, starts), np.where(backward, starts, ends)
    columns = {"source": starts, "target": ends} | columns | _measures(table, roles, draft)
    columns["row"] = np.arange(1, len(table) + 1, dtype=np.int32)
    events = frame_on_disk((name, columns.pop(name)) for name in list(columns))
    truth = {}
    if roles["row_label"] and not describes_nodes:
        truth["event_labels"] = read_labels(table, roles["row_label"], draft, of_rows=True)
    if not describes_nodes and (column := find_split(table, free, bool(truth))):
        truth["event_split"] = read_split(table, column)
        free.remove(column)
    index = table.roles.get("index")
    others = frame_on_disk((c, row_attribute(table, c)) for c in free if c != index)
    if "sign" in events:
        others["sign of amount"] = events.pop("sign")
    if not describes_nodes and (shown := [column for column in others if column not in linking]):
        draft.note(table, f"kept with each row, and not scored: {listed(shown, 20)}.")
    if table.files:
        keys = _row_keys(table, ids, events, others)
        keys[~complete] = 0
        kept &= ~_repeats(table, keys, truth, kept, draft)

    holdings = [Holding(c, np.where(kept, holders[c], -1), as_text(table[c])) for c in linking]
    if not kept.all():
        events, others = (rows_on_disk(own, kept) for own in (events, others))
    fields = {"events": events, "event_attributes": others} | {n: t[kept] for n, t in truth.items()}
    draft.counts["self_loops" if target else "records"] = int(np.sum(kept & (starts == ends)))
    fields["directed"] = bool(target) and _is_directed(dataset, events, draft)
    return Rows(ids, fields, holdings, describes_nodes)


def _encode(source: pa.ChunkedArray, target: pa.ChunkedArray) -> Ends:
    # Tidying the distinct ids is far cheaper than tidying every cell.
    codes, _, written = numbered([*source.chunks, *target.chunks])
    ids = as_ids(written)
    if not (keys := match_keys(ids)).equals(written):
        merged = keys.dictionary_encode().indices
        spellings = pa.table({"node": merged, "id": ids}).drop_null().group_by("node")
        ids = spellings.aggregate([("id", "max")]).sort_by("node")["id_max"].combine_chunks()
        codes = np.append(merged.fill_null(-1).to_numpy(), np.int32(-1))[codes]
    return ids, codes[: len(source)], codes[len(source) :]


def _wanted(table: Table, draft: ImportDraft) -> np.ndarray:
    wanted = np.ones(len(table), bool)
    for rule in draft.options.leave_out:
        column, _, value = rule.partition("=")
        values, codes = keywords_by_row(table, table.require(column, "leave_out"))
        if words.keyword(value) not in values:
            draft.note(table, f"no row has {rule!r} to be left out; there are {listed(values)}.")
        wanted &= np.not_equal(values, words.keyword(value))[codes]
    draft.counts["rows_left_out"] = int(np.sum(~wanted))
    for column in (c for c in table.columns if words.mentions(c, words.DECISION) and wanted.all()):
        values = table.sample(column).unique()[:20].to_pylist()
        if failed := [value for value in values if words.mentions(value, words.FAILURES)]:
            rule = f"{column}={failed[0]}"
            draft.note(table, f"failed rows count. To drop them, set --leave-out to {rule!r}.")
    return wanted


def _settle_sides(table: Table, ends: Ends, kept: np.ndarray, draft: ImportDraft) -> Ends:
    """Tell the sides of a bipartite graph apart, and drop ids seen only beside a blank."""
    ids, source, target = ends
    bipartite = draft.options.bipartite or re.match(r"%\s*bip\b", table.comments) is not None
    draft.roles["bipartite"] = bipartite
    is_source, is_target = np.zeros((2, len(ids)), bool)
    is_source[source[kept]] = is_target[target[kept]] = True
    shared = int((is_source & is_target).sum())
    if shared and bipartite:
        draft.notes.append(
            f"Sources and targets are different nodes. {shared:,} ids occur on both sides, so "
            f"every target's id ends in {TARGET_SIDE.strip()!r}."
        )
        marked = pc.binary_join_element_wise(ids, TARGET_SIDE, "")
        used = np.concatenate([is_source, is_target])
        ids, target = pa.concat_arrays([ids, marked]), target + np.int32(len(ids))
    else:
        used = is_source | is_target
        if shared and words.mentions(str(draft.roles["target"]), words.ITEM):
            draft.notes.append(
                f"{shared:,} ids occur as both source and target, and each is read as one node. "
                "Set --bipartite if the two columns number different things."
            )
    if used.all():
        return ids, source, target
    position = np.cumsum(used, dtype=np.int32) - 1
    return ids.filter(used), position[source], position[target]


def _measures(table: Table, roles: dict[str, Any], draft: ImportDraft) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    if roles["rating"]:
        columns["rating"] = read_numbers(table, roles["rating"], draft)
    if roles["time"]:
        time = read_times(table, roles["time"][0], draft)
        for clock in roles["time"][1:]:
            seconds = read_clock(table, clock, draft)
            is_date = time.dtype.kind == "M"
            time = time + ((seconds * 1e6).astype("m8[us]") if is_date else seconds / 86_400)
        columns["time"] = on_disk(time)
    if column := roles["relation"]:
        columns["relation"] = read_category(table, column, table[column], draft)
    if roles["row_id"]:
        columns["id"] = to_series(as_ids(table[roles["row_id"]]))
    return columns


def _row_keys(
    table: Table, ids: pa.Array, events: pd.DataFrame, others: pd.DataFrame
) -> np.ndarray:
    sizes = [size for _, size in table.files]
    if "id" in events and _starts_afresh(events["id"], sizes):
        events.pop("id")
    values = others.drop(columns=[c for c in others if _starts_afresh(others[c], sizes)])
    return event_keys(
        pd.Index(to_series(ids)), events, values, np.cumsum([0, *sizes[:-1]]).tolist()
    )


def _repeats(
    table: Table, keys: np.ndarray, truth: dict, kept: np.ndarray, draft: ImportDraft
) -> np.ndarray:
    """The rows that a later file has too. That one stands, with the latest label that is known."""
    twins, repeated = among_equals(keys), np.zeros(len(keys), bool)
    repeated[twins] = kept[twins] & pd.Series(keys[twins]).duplicated(keep="last").to_numpy()
    if (labels := truth.get("event_labels")) is not None:
        known = pd.Series(labels[twins]).mask(labels[twins] == UNKNOWN)
        labels[twins] = known.groupby(keys[twins]).transform("last").fillna(UNKNOWN)
    draft.counts["rows_in_later_files"] = int(repeated.sum())
    names = listed((f"{name} ({size:,})" for name, size in table.files), 20)
    draft.notes.append(
        f"Read as one table, in which a row that overlapping files repeat counts once: {names}."
    )
    return repeated


def _starts_afresh(column: pd.Series, sizes: list[int]) -> bool:
    """Whether it numbers each file's rows, and so tells none from those of another."""
    ends = np.cumsum(sizes)
    bounds = pd.to_numeric(column.iloc[np.append(ends - sizes, ends - 1)], errors="coerce")
    first, last = np.split(bounds.to_numpy(float), 2)
    return bool(np.isin(first, (0, 1)).all() and (last - first + 1 == sizes).all())


def _is_directed(dataset: Dataset, rows: pd.DataFrame, draft: ImportDraft) -> bool:
    directed = dataset.directed if draft.options.directed is None else draft.options.directed
    if directed is None:
        says_so = _says_undirected(table := dataset.edges)
        directed = not (says_so or _is_mirrored(rows))
        if not directed:
            reason = "says so" if says_so else "lists every edge in both directions"
            draft.notes.append(f"The graph is undirected, as {table.name} {reason}.")
    draft.roles["directed"] = directed
    return directed


def _says_undirected(table: Table) -> bool:
    kind = table.find("type")
    if kind and table.share(kind, "(?i)^undirected$") == 1:
        return True
    return re.search(r"(?im)^[#%]\s*(sym|undirected)\b", table.comments) is not None


def _is_mirrored(rows: pd.DataFrame) -> bool:
    """Whether each row has a twin that runs the other way with the same values."""
    source, target = rows["source"].to_numpy(), rows["target"].to_numpy()
    if source.sum(dtype=np.int64) != target.sum(dtype=np.int64) or (source == target).all():
        return False
    forward = rows.drop(columns=["id", "row"], errors="ignore")
    backward = forward.assign(source=target, target=source)
    hashes = [np.sort(pd.util.hash_pandas_object(way, index=False)) for way in (forward, backward)]
    return np.array_equal(hashes[0], hashes[1])
