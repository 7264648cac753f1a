"""The one shape that every format is read into before any column is given a role."""

import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.io.draft import AmbiguousInput, listed
from gadengine.io.words import GAPS
from gadengine.options import flag
from gadengine.options.reading import Columns

SAMPLE_ROWS = 10_000
ENDS = {"source": "source", "target": "target"}
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
WHOLE = r"^[-+]?\d+$"
NUMBER = (
    r"^[-+\x{2212}(]? ?\p{Sc}?[-+]? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?"
    r" ?([\p{Sc}%]|DR|CR)?[-)]?$"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    rf"|([A-Za-z]+,? )?(\d\d?[- ]{_MONTH}[- ,]+|{_MONTH} \d\d?,? )\d{{2,4}})($|[T ,])"
)
Kind = Literal["empty", "whole", "fraction", "date", "text"]


@dataclass(frozen=True)
class Table:
    """Columns of text, or of the types that their format gave them. A blank cell is null."""

    name: str
    cells: pa.Table
    has_header: bool = True
    separator: str = ""
    comments: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Roles that the format itself fixes. An "index" is the id or nothing; a "key" likely is."""
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    """Those of its workbook."""
    is_whole: bool = True
    files: tuple[tuple[str, int], ...] = ()
    """Where it is made of several, each file's name and number of rows."""

    def __len__(self) -> int:
        return self.cells.num_rows

    def __getitem__(self, column: str) -> pa.ChunkedArray:
        return self.cells[column]

    @property
    def columns(self) -> list[str]:
        return self.cells.column_names

    def sample(self, column: str) -> pa.Array:
        """The first cells that are not blank, as text."""
        return as_text(self[column][:SAMPLE_ROWS]).drop_null()

    def text(self, column: str) -> pa.Array:
        return without_gaps(as_text(self[column]))

    def share(self, column: str, pattern: str) -> float:
        return share(self.sample(column), pattern)

    def is_numeric(self, column: str) -> bool:
        return self.kinds[column] in ("whole", "fraction")

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {column: _kind(self[column]) for column in self.columns}

    def floats(self, column: str) -> np.ndarray | None:
        """A column as floats, if it reads so just as it is written."""
        try:
            return self[column].cast(pa.float64(), safe=False).to_numpy()
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None

    def error(self, words: str) -> InputError:
        return InputError(f"{self.name}: {words}")

    def question(self, words: str, option: str, choices: Iterable[str]) -> AmbiguousInput:
        return AmbiguousInput(f"{self.name}: {words}", option, choices)

    def find(self, wanted: str) -> str | None:
        """A column by its name, by its name in another letter case, or by its position."""
        wanted = str(wanted)
        if wanted in self.columns:
            return wanted
        spellings = {str(position): column for position, column in enumerate(self.columns, 1)}
        spellings |= {column.casefold(): column for column in self.columns}
        return spellings.get(wanted.strip().casefold())

    def require(self, wanted: str, option: str) -> str:
        if (column := self.find(wanted)) is None:
            raise InputError(
                f"{self.name} has no column {wanted!r}. "
                f"Set {flag(option)} to one of {listed(self.columns, 20)}."
            )
        return column

    def chosen(self, option: str, wanted: str | None) -> str | None:
        """The column that the user or the format chose: "" for none, None if neither did."""
        return self.roles.get(option) if wanted is None else wanted and self.require(wanted, option)

    def spanned(self, option: str, wanted: Columns) -> tuple[str, ...] | None:
        """Likewise for a role that may take several columns, as a tuple or with commas between."""
        wanted = self.roles.get(option) if wanted is None else wanted
        if isinstance(wanted, str | int):
            wanted = (wanted,) if self.find(wanted) else tuple(filter(None, str(wanted).split(",")))
        return wanted and tuple(self.require(column, option) for column in wanted)


@dataclass(frozen=True)
class Dataset:
    """What a graph file holds: its edges and, in most formats, its own list of nodes."""

    edges: Table
    nodes: Table | None = None
    directed: bool | None = None
    features: np.ndarray | sp.csr_array | None = None
    """An attribute matrix with a row for each row of ``nodes``."""
    splits: np.ndarray | None = None
    """A column for each ready-made split, likewise."""
    planted: bool = False
    """Whether ``inject`` wrote it."""


def table_of(name: str, columns: Iterable[tuple[Any, Any]], **details: Any) -> Table:
    """A table of named sequences: arrays, series or lists."""
    pairs = list(columns)
    names = unique_names(str(column) for column, _ in pairs)
    return Table(name, pa.table([_as_arrow(values) for _, values in pairs], names), **details)


def joined(tables: list[Table]) -> Table:
    """Several files as one table. Columns are matched by name, and a file may lack some."""
    widest = max(tables, key=lambda table: len(table.columns))
    names = {column.casefold(): column for column in widest.columns}
    parts, notes = [], [note for table in tables for note in table.notes]
    for table in tables:
        if strange := [column for column in table.columns if column.casefold() not in names]:
            raise table.error(
                f"it has {listed(strange)} where {widest.name} has {listed(widest.columns)}. "
                "Files that are read as one need the same columns; give nodes with --nodes."
            )
        parts.append({names[column.casefold()]: table[column] for column in table.columns})
        if lacking := [column for column in widest.columns if column not in parts[-1]]:
            notes.append(f"{table.name} lacks {listed(lacking)}, so its rows are blank there.")
    for name in widest.columns:
        holders = [part for part in parts if name in part]
        if len({part[name].type for part in holders}) > 1:
            for part in holders:
                part[name] = as_text(part[name])
        if len({table.separator == ";" for table in tables}) > 1 and any(
            share(as_text(part[name]), r"^\W*[1-9]\d{0,2}[.,]\d{3}\W*$") for part in holders
        ):
            raise widest.error(
                f"{name!r} has numbers such as 1.250, and only some of the files use semicolons, "
                "so their decimal marks may differ. Export them all in the same way."
            )
    cells = pa.concat_tables(map(pa.table, parts), promote_options="default")
    return replace(
        widest,
        name=f"{tables[0].name} and {len(tables) - 1:,} more",
        cells=cells.select(widest.columns),
        notes=tuple(notes),
        is_whole=all(table.is_whole for table in tables),
        files=tuple((table.name, len(table)) for table in tables),
    )


def unique_names(names: Iterable[str]) -> list[str]:
    """Column names without blanks or repeats; a column with no name is called by its position."""
    result: dict[str, None] = {}
    for position, name in enumerate(given := [" ".join(name.split()) for name in names], 1):
        name = name or (f"({position})" if str(position) in given else str(position))
        while name in result:
            name = f"{name} ({position})"
        result[name] = None
    return list(result)


def without_blanks(cells: pa.Table) -> pa.Table:
    """Drop the empty rows, and the empty unnamed columns at the right, that spreadsheets leave."""
    for name in reversed(cells.column_names[1:]):
        if not name.isdigit() or cells[name].null_count < len(cells):
            break
        cells = cells.drop_columns(name)
    if all(column.null_count for column in cells.columns):
        cells = cells.filter(reduce(pc.or_, (column.is_valid() for column in cells.columns)))
    return cells


def is_text(values: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_string(values.type) or pa.types.is_large_string(values.type)


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Cells as text, without outer spaces and with accents composed; null where blank."""
    if pa.types.is_floating(values.type):
        # Whole numbers become floats in a frame with gaps; they must not be spelled 1e+10.
        values = values.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
        digits = pc.if_else(whole, values, 0).cast(pa.int64()).cast(pa.string())
        values = pc.if_else(pc.is_nan(values), None, pc.if_else(whole, digits, values.cast("str")))
    text = pc.utf8_trim(
        values.cast(pa.string() if values.nbytes < 2**30 else pa.large_string()),
        " \t\r\n\0\xa0\u3000\ufeff",
    )
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    accented = pc.invert(pc.string_is_ascii(text)).fill_null(False)
    if pc.any(accented).as_py():
        cells = [unicodedata.normalize("NFC", cell) for cell in text.filter(accented).to_pylist()]
        text = pc.replace_with_mask(text, accented, pa.array(cells, text.type))
    return pc.if_else(pc.equal(text, ""), None, text)


def distinct_texts(cells: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """A code for each cell, and each code's text: few values are tidied in place of many."""
    cells = cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells
    encoded = pc.dictionary_encode(cells, "encode")
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    return encoded.indices.to_numpy(), as_text(encoded.dictionary)


def may_hold(text: pa.Array, characters: bytes) -> bool:
    """False only if no cell has any of them. It takes a fraction of a search's time."""
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    return any(character in data for character in characters)


def without_gaps(text: pa.Array) -> pa.Array:
    """Null for the words that stand for a missing value. Never for ids, where NA is a name."""
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(sorted(GAPS))), None, text)


def share(text: pa.Array, pattern: str) -> float:
    """The share of the cells that are not blank which match a pattern."""
    return pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0.0


def to_series(values: pa.Array | pa.ChunkedArray) -> pd.Series:
    return values.to_pandas(types_mapper={pa.string(): TEXT, pa.large_string(): TEXT}.get)


def _as_arrow(values: Any) -> pa.Array | pa.ChunkedArray:
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            values = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):
            return _spelled_out(values)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_decimal(values.type):
        with suppress(pa.ArrowInvalid):  # a database's 7.00 is the id 7
            return values.cast(pa.decimal128(38))
    if pa.types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType):
        return _spelled_out(values.to_pylist())
    if pa.types.is_binary(values.type) or pa.types.is_fixed_size_binary(values.type):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if not share(text := values.cast(pa.string()), r"[\x00-\x08]"):
                return text
        return _spelled_out(cell and cell.hex() for cell in values.to_pylist())
    return values


def _spelled_out(values: Iterable[Any]) -> pa.Array:
    return pa.array([None if pd.isna(cell) is True else str(cell) for cell in values], pa.string())


def _kind(values: pa.ChunkedArray) -> Kind:
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return "date"
    first = (values.drop_null() if values[:SAMPLE_ROWS].null_count else values)[:SAMPLE_ROWS]
    if pa.types.is_floating(values.type) and pc.any(pc.not_equal(pc.floor(first), first)).as_py():
        return "fraction"
    text = without_gaps(as_text(first)).drop_null()
    if len(text) == 0:
        return "empty"
    if share(text, WHOLE) == 1:
        return "whole"
    if share(text, DATE) >= 0.8:
        return "date"
    # Four groups of digits are a network address.
    is_number = share(text, NUMBER) >= 0.8 and share(text, r"^\d+(\.\d+){3}$") < 0.5
    return "fraction" if is_number else "text"
