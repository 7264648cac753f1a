"""Writing files so that a kill or a full disk never leaves half of one in place."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gadengine.errors import InputError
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


def write_csv(table: pd.DataFrame, file: IO[bytes]) -> None:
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
    file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
    style = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none"
    )
    pyarrow.csv.write_csv(pa.table(columns, names), file, style)


def _inert(text: pa.ChunkedArray) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _PLAIN_NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)
