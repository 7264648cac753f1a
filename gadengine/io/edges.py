"""An edge table as positions in one list of ids, with every row counted."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.edge_roles import find_ends, find_measures
from gadengine.io.options import ImportDraft, listed
from gadengine.io.table import Dataset, Table, as_text, share, to_series
from gadengine.io.values import read_numbers, read_times

TARGET_SIDE = " (target)"


@dataclass(frozen=True)
class Edges:
    ids: pa.Array
    """Every id at an end of a whole row, self-loops included."""
    rows: pd.DataFrame
    details: pd.DataFrame
    directed: bool


def read_edges(dataset: Dataset, draft: ImportDraft) -> Edges:
    table = dataset.edges
    ends = find_ends(table, draft.options)
    draft.roles |= {"source": ends[0], "target": ends[1]}
    measures = find_measures(table, ends, draft.options)
    draft.roles |= measures
    _note_unlike_spellings(table, ends, draft)
    ids, source, target = _encode_ends(table, ends)
    is_whole = (source >= 0) & (target >= 0)
    ids, source, target = _settle_sides(table, ids, source, target, is_whole, draft)

    is_edge = is_whole & (source != target)
    whole_count, edge_count = int(is_whole.sum()), int(is_edge.sum())
    draft.counts |= {
        "rows_read": len(table),
        "rows_with_blank_end": len(table) - whole_count,
        "self_loops": whole_count - edge_count,
    }
    if edge_count == 0:
        raise InputError(
            f"{table.name} has no edge between two different nodes in {listed(ends)}. "
            "Check the file, or choose other columns with --source and --target."
        )
    columns = {"source": source, "target": target}
    for role, column in measures.items():
        if column:
            columns[role] = _read_measure(table, role, column, draft)
    columns["row"] = np.arange(1, len(table) + 1, dtype=np.int32)
    others = table.cells.drop_columns([*ends, *filter(None, measures.values())])
    if edge_count < len(table):
        columns = {role: values[is_edge] for role, values in columns.items()}
        others = others.filter(is_edge) if others.num_columns else others
    rows = pd.DataFrame(columns, copy=False)
    details = pd.DataFrame({name: to_series(others[name]) for name in others.column_names})
    if "source" not in table.roles or any(measures.values()):
        named = {"source": ends[0], "target": ends[1], **measures}
        roles = ", ".join(f"{role} is {column!r}" for role, column in named.items() if column)
        draft.notes.append(f"{table.name}: {roles}.")
    return Edges(ids, rows, details, _is_directed(dataset, rows, draft))


def _encode_ends(table: Table, ends: tuple[str, str]) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct ids, and each end's position among them, or -1 where it is blank."""
    source, target = (table[column] for column in ends)
    for column in ends:
        check_ids(table, column)
    if source.type != target.type or pa.types.is_null(source.type):
        source, target = (pa.chunked_array([as_text(end)]) for end in (source, target))
    encoded = pa.chunked_array(source.chunks + target.chunks, source.type).dictionary_encode()
    if len(encoded) == 0:
        return pa.array([], pa.string()), np.empty(0, np.int32), np.empty(0, np.int32)
    codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in encoded.chunks])
    # Tidying the distinct ids is far cheaper than tidying every cell.
    written = encoded.chunks[-1].dictionary
    ids = as_text(written)
    if not ids.equals(written):
        merged = ids.dictionary_encode()
        ids = merged.dictionary
        codes = np.append(merged.indices.fill_null(-1).to_numpy(), np.int32(-1))[codes]
    return ids, codes[: len(table)], codes[len(table) :]


def _note_unlike_spellings(table: Table, ends: tuple[str, str], draft: ImportDraft) -> None:
    """A gap turns one column of a frame into floats, and its saved ids then match no others."""
    as_floats = [end for end in ends if share(table.sample(end), r"^\d+\.0$") == 1]
    if len(as_floats) == 1:
        draft.notes.append(
            f"{table.name}: only {as_floats[0]!r} has ids like 7.0, and 7.0 is not the node 7. "
            "Save both columns alike if they are the same nodes."
        )


def check_ids(table: Table, column: str) -> None:
    """Refuse ids that a spreadsheet or a float has rounded, as different ones have merged."""
    cells = table[column]
    if pa.types.is_floating(cells.type):
        exact = 2.0 ** (24 if pa.types.is_float32(cells.type) else 53)
        rounded = (pc.max(pc.abs(cells.cast(pa.float64()))).as_py() or 0) > exact
    else:
        rounded = share(table.sample(column), r"^\d[.,]\d+[eE]\+[1-9]\d$") > 0
    if rounded:
        raise InputError(
            f"{table.name}: the ids in {column!r} are rounded numbers such as 4.8E+18, so "
            "different ids may have merged. Export them again as text."
        )


def _settle_sides(
    table: Table,
    ids: pa.Array,
    source: np.ndarray,
    target: np.ndarray,
    is_whole: np.ndarray,
    draft: ImportDraft,
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Tell the sides of a bipartite graph apart, and drop ids seen only beside a blank."""
    bipartite = draft.options.bipartite or re.match(r"%\s*bip\b", table.comments) is not None
    draft.roles["bipartite"] = bipartite
    is_source, is_target = np.zeros((2, len(ids)), bool)
    is_source[source[is_whole]] = is_target[target[is_whole]] = True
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
        if shared and words.mentions(draft.roles["target"], words.ITEM):
            draft.notes.append(
                f"{shared:,} ids occur as both source and target, and each is read as one node. "
                "Use --bipartite if the two columns number different things."
            )
    if used.all():
        return ids, source, target
    position = np.cumsum(used, dtype=np.int32) - 1
    return ids.filter(used), position[source], position[target]


def _read_measure(table: Table, role: str, column: str, draft: ImportDraft) -> np.ndarray:
    values = (read_times if role == "time" else read_numbers)(table, column, draft)
    if pd.isna(values).all() and table.kinds[column] != "empty":
        raise InputError(
            f"{table.name}: column {column!r} holds no {role}s, but values such as "
            f"{listed(table.sample(column)[:3].to_pylist())}. Set --{role} to another, or to ''."
        )
    return values


def _is_directed(dataset: Dataset, rows: pd.DataFrame, draft: ImportDraft) -> bool:
    directed = dataset.directed if draft.options.directed is None else draft.options.directed
    if directed is None:
        table = dataset.edges
        reason = None
        if _says_undirected(table):
            reason = "says so"
        elif _is_mirrored(rows):
            reason = "lists every edge in both directions"
        if reason:
            draft.notes.append(f"The graph is undirected, as {table.name} {reason}.")
        directed = reason is None
    draft.roles["directed"] = directed
    return directed


def _says_undirected(table: Table) -> bool:
    kind = table.find("type")
    if kind and share(table.sample(kind), "(?i)^undirected$") == 1:
        return True
    return re.search(r"(?im)^[#%]\s*(sym|undirected)\b", table.comments) is not None


def _is_mirrored(rows: pd.DataFrame) -> bool:
    """Whether each row has a twin that runs the other way with the same values."""
    source, target = rows["source"].to_numpy(), rows["target"].to_numpy()
    if source.sum(dtype=np.int64) != target.sum(dtype=np.int64):
        return False
    forward = rows.drop(columns="row")
    backward = forward.assign(source=target, target=source)
    hashes = [np.sort(pd.util.hash_pandas_object(way, index=False)) for way in (forward, backward)]
    return np.array_equal(hashes[0], hashes[1])
