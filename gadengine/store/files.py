"""Writing files so that a kill or a full disk never leaves half of one in place."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gadengine.errors import InputError
from gadengine.machine.parts import blocks, on_threads
from gadengine.machine.scratch import release
from gadengine.wording import SIGNATURE

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"^[+-]?\d+(\.\d+)?$"


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


@contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def check_new(path: Path, content: bytes, overwrite: bool) -> None:
    """A file is replaced only if told to, or if it and the new content both bear our signature."""
    if path.exists() and not overwrite:
        with explained(path), path.open("rb") as old:
            ours = all(SIGNATURE.encode() in start for start in (old.read(256), content[:256]))
        if not ours:
            raise InputError(f"{path} exists already. Choose another name, or add --force.")


def write_new(path: Path, content: bytes, overwrite: bool = False) -> None:
    check_new(path, content, overwrite)
    with explained(path), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with durable(Path(scratch, "part")) as file:
            file.write(content)
        Path(scratch, "part").replace(path)


def write_csv(table: pd.DataFrame, file: IO[bytes], header: bool = True) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    columns = pa.Table.from_pandas(table, preserve_index=False).columns
    needs_quotes = False
    for position, column in enumerate(columns):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            columns[position] = _inert(column)
            needs_quotes |= bool(pc.any(pc.match_substring_regex(column, '[",;\t\r\n]')).as_py())
    names = _inert(pa.array(list(map(str, table.columns)))).to_pylist()
    if header:
        file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
    style = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none"
    )
    cells = pa.table(columns, names)

    def lines(rows: slice) -> pa.Buffer:
        pyarrow.csv.write_csv(cells[rows], sink := pa.BufferOutputStream(), style)
        return sink.getvalue()

    file.writelines(on_threads(lines, blocks(len(cells), 1 << 16)))


def write_parquet(table: pd.DataFrame, file: IO[bytes]) -> None:
    table.to_parquet(file, index=False, use_dictionary=False)


def write_table(table: pd.DataFrame, file: IO[bytes]) -> None:
    """As Arrow, laid out so that ``map_table`` need copy no column."""
    schema = pa.Schema.from_pandas(table, preserve_index=False)
    columns = [  # NaN stays a number
        pa.array(
            own, kind, from_pandas=not (own.dtype.kind == "f" and isinstance(own.dtype, np.dtype))
        )
        for (_, own), kind in zip(table.items(), schema.types, strict=True)
    ]
    cells = pa.table(columns, schema=schema)
    with pa.ipc.new_file(_Releasing(file), cells.schema) as writer:
        writer.write(cells.combine_chunks())


class _Releasing(NamedTuple):
    """Columns on disk pass through memory one at a time."""

    file: IO[bytes]
    closed: bool = False

    def write(self, data: bytes) -> None:
        self.file.write(data)
        release()


def map_table(path: Path) -> pd.DataFrame:
    with pa.memory_map(str(path)) as file:
        cells = pa.ipc.open_file(file).read_all()
    cells.validate(full=True)
    return cells.to_pandas(split_blocks=True)


def _inert(text: pa.ChunkedArray) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _PLAIN_NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)
