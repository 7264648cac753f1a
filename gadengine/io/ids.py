"""Ids as text, however a file has spelled them."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gadengine.io import words
from gadengine.io.table import Table, as_text, is_text, may_hold, share
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import Stack, arrow_on_disk, release

_MANY = 1_000_000  # texts, from which the kernel saves more time than it takes to load
_NULLS = pa.array(sorted(words.NULLS))
_IBAN = r"^[A-Z]{2}\d\d( [0-9A-Z]{4}){2,7}( [0-9A-Z]{1,3})?$"  # as printed, in fours
_GUARDED = r'^="([^"]+)"$'  # from a spreadsheet's dropping its zeros
_CASELESS = (
    r"^(0[xX][[:xdigit:]]{16,}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\S+@\S+\.\S+)$"
)


def id_cells(table: Table, columns: tuple[str, ...]) -> pa.ChunkedArray:
    """One column as it is, or several joined as in 010/80A1. Rounded numbers are refused."""
    for column in columns:
        if pa.types.is_floating((cells := table[column]).type):
            exact = 2.0 ** (24 if pa.types.is_float32(cells.type) else 53)
            rounded = (pc.max(pc.abs(cells.cast(pa.float64()))).as_py() or 0) > exact
        else:
            rounded = table.share(column, r"^\d[.,]\d+[eE]\+[1-9]\d$") > 0
        if rounded:
            raise table.error(
                f"the ids in {column!r} are rounded numbers such as 4.8E+18, so different ids "
                "may have merged. Export them again as text."
            )
    if len(columns) == 1:
        return table[columns[0]]

    def joined(rows: slice) -> pa.RecordBatch:
        *scopes, own = (as_ids(table[column][rows]) for column in columns)
        parts = [*(scope.fill_null("") for scope in scopes), own]
        release()
        return pa.record_batch({"id": pc.binary_join_element_wise(*parts, "/")})

    batches = on_threads(joined, blocks(len(table)))
    return arrow_on_disk(batches, pa.schema({"id": pa.string()}))["id"]


def as_ids(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Null where blank. 102.0 is 102, as a frame with a gap saves it."""
    ids = as_text(cells)
    if pc.any(pc.ends_with(ids, ".0")).as_py():
        ids = pc.replace_substring_regex(ids, r"^(-?\d+)\.0$", r"\1")
    if may_hold(ids, b" =") and share(ids, f"{_IBAN}|{_GUARDED}"):
        ids = pc.replace_substring_regex(ids, _GUARDED, r"\1")
        ids = pc.if_else(
            pc.match_substring_regex(ids, _IBAN), pc.replace_substring(ids, " ", ""), ids
        )
    return pc.if_else(nulls, None, ids) if pc.any(nulls := pc.is_in(ids, _NULLS)).as_py() else ids


def match_keys(ids: pa.Array) -> pa.Array:
    """Hex addresses, UUIDs and e-mail addresses are the same in either letter case."""
    if not share(ids[:: len(ids) // 10_000 + 1], _CASELESS):
        return ids
    return pc.if_else(pc.match_substring_regex(ids, _CASELESS), pc.utf8_lower(ids), ids)


def places(wanted: pa.Array, ids: pa.Array) -> pa.Array:
    """Where each stands among the ids; null where it does not."""
    numbers, first, _ = numbered([match_keys(ids), match_keys(wanted)])
    found = first[numbers[len(ids) :]]
    return pa.array(found, mask=(found >= len(ids)) | wanted.is_null().to_numpy(False))


def numbered(chunks: list[pa.Array]) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """A number for each text, the same for equal ones; each number's first place, and its text."""
    if sum(map(len, chunks)) < _MANY:
        encoded = pa.concat_arrays(list(map(_plain, chunks))).dictionary_encode()
        numbers = encoded.indices.to_numpy()
        first = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
        return numbers, first, encoded.dictionary
    chunks = [chunk[own] for chunk in chunks for own in blocks(len(chunk))]
    return next(filter(None, (_by_hashes(chunks, seed) for seed in itertools.count())))


def _by_hashes(chunks: list[pa.Array], seed: int) -> tuple[np.ndarray, np.ndarray, pa.Array] | None:
    """None if two texts had one hash."""
    from gadengine.kernels.texts import Numbering, are_same, hash_texts

    def hashed(chunk: pa.Array) -> tuple[pa.Array, np.ndarray]:
        chunk, hashes = _plain(chunk), np.empty(len(chunk), np.uint64)
        hash_texts(*_bytes_of(chunk), seed, hashes)
        return chunk, hashes

    def holds(at: int) -> bool:
        own = numbers[starts[at] : starts[at + 1]]
        same = are_same(*_bytes_of(_plain(chunks[at])), own, *_bytes_of(texts))
        release()
        return same

    numbering, stack, new, starts = Numbering(), Stack(), [], np.cumsum([0, *map(len, chunks)])
    for start, (chunk, hashes) in zip(starts, on_threads(hashed, chunks), strict=False):
        numbers, first = numbering.add(hashes)
        stack.add([numbers, start + first])
        new.append(chunk.take(first))
        release()
    (numbers, first), texts = stack.columns(), pa.concat_arrays(new)
    return (numbers, first, texts) if all(list(on_threads(holds, range(len(chunks))))) else None


def _bytes_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts, and their characters."""
    offsets, data = (memoryview(buffer).toreadonly() for buffer in texts.buffers()[1:])
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return starts, np.frombuffer(data, np.uint8)


def _plain(chunk: pa.Array) -> pa.Array:
    return (chunk if is_text(chunk) else as_text(chunk)).cast(pa.string()).fill_null("")
