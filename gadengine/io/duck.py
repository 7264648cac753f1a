"""DuckDB, kept off the network, and the typed formats that it reads."""

import glob
from functools import cache
from typing import Any

import pyarrow as pa

from gadengine.io.files import File, reading
from gadengine.io.limits import check_claim
from gadengine.io.table import Table, table_of
from gadengine.machine.parts import THREADS
from gadengine.machine.scratch import arrow_on_disk

ROWS_A_BATCH = 1 << 17


@cache
def _database() -> Any:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(config=offline | {"temp_directory": "", "threads": THREADS})
    return database.execute("SET GLOBAL TimeZone = 'UTC'")


def connection() -> Any:
    return (
        _database()
        .cursor()
        .execute("SET enable_progress_bar = false; SET streaming_buffer_size = '32MB'")
    )


def scan(link: Any, reader: str, file: File, most: int | None, **settings: Any) -> pa.Table:
    """The first rows, or all. The path is a parameter, and escaped: DuckDB takes it for a glob."""
    settings["hive_partitioning"] = False
    named = ", ".join(f"{name} = ${name}" for name in settings)
    query = f"FROM {reader}($path, {named})" + f" LIMIT {most}" * bool(most)
    path = glob.escape(str(file.path.absolute()))
    batches = link.sql(query, params=settings | {"path": path}).to_arrow_reader(ROWS_A_BATCH)
    return arrow_on_disk(batches, batches.schema)


def read_parquet(file: File, most: int | None) -> Table:
    import pyarrow.parquet

    with reading(file.name, "a Parquet file"):
        facts = pyarrow.parquet.read_metadata(file.path)
        check_claim(file.name, facts.num_rows, "rows")
        check_claim(file.name, facts.num_rows * facts.num_columns, "cells")
        cells = scan(connection(), "read_parquet", file, most).flatten()
        columns, roles = dict(zip(cells.column_names, cells.columns, strict=True)), {}
        # pandas keeps a frame's index in the metadata: as a column's name, or as a range.
        saved = facts.schema.to_arrow_schema().pandas_metadata or {}
        for index in saved.get("index_columns", [])[:1]:
            if isinstance(index, dict):
                counted = range(index["start"], index["stop"], index["step"])[: len(cells)]
                if index["name"] and len(counted) == len(cells):
                    columns = {index["name"]: pa.array(counted)} | columns
                index = index["name"]
            if index in columns:
                roles = {"index" if index.startswith("__") else "key": index}
    whole = len(cells) == facts.num_rows
    return table_of(file.name, columns.items(), roles=roles, is_whole=whole)


def read_json_records(file: File, most: int | None) -> Table:
    """JSON Lines, or one list of records. Every value is read as text, so ids keep their digits."""
    with reading(file.name, "JSON records"):
        file, link = file.as_text(), connection()
        path = glob.escape(str(file.path.absolute()))
        found = link.read_json(path, sample_size=-1, maximum_depth=2, hive_partitioning=False)
        types = dict(zip(found.columns, map(_as_text_type, found.types), strict=True))
        cells = scan(link, "read_json", file, most, columns=types).flatten()
    columns = zip(cells.column_names, cells.columns, strict=True)
    return table_of(file.name, columns, is_whole=len(cells) != most)


def _as_text_type(kind: Any) -> str:
    """An object's fields become columns, as in "amount.currency"."""
    import duckdb

    fields = {key: "TEXT" for key, _ in kind.children} if kind.id == "struct" else {}
    return str(duckdb.struct_type(fields)) if fields else "TEXT"
