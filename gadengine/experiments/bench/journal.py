"""A bench's rows and curves, added to their files as they come, so that a kill loses one fit."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gadengine.errors import InputError
from gadengine.store.files import check_new, explained, write_csv, write_new

Row = dict[str, Any]
PLACE = ["graph", "detector", "split_seed", "seed"]
ROWS = {
    "graph": str, "detector": str, "seed": int, "auc": float, "ap": float, "seconds": float,
    "error": str, "recall_at_k": float, "peak_mb": float, "split_seed": int, "protocol": str,
    "settings": str, "tuned": int, "trial": str,
}  # fmt: skip
CURVES = {"trial": str, "curve": str, "x": float, "y": float}


def curves_file(path: Path) -> Path:
    return path.with_suffix(".curves.csv")


def read_rows(path: Path, columns: Mapping[str, type]) -> pd.DataFrame | None:
    """None where it is no such file. A last line that was cut short is left out."""
    content = path.read_bytes() if path.is_file() else b""
    if content.partition(b"\n")[0].rstrip() != ",".join(columns).encode():
        return None
    numbers = {name: "" for name, kind in columns.items() if kind is float}
    try:
        table = pd.read_csv(
            io.BytesIO(content[: content.rfind(b"\n") + 1]),
            dtype=dict(columns),
            keep_default_na=False,
            na_values=numbers,
        )
    except ValueError as error:
        raise InputError(
            f"{path} is damaged ({error}). Mend it, or choose another name."
        ) from error
    for name in {"graph", "detector"} & set(columns):  # as they were before spreadsheets' sake
        table[name] = table[name].str.replace(r"^'(\s*[=+\-@])", r"\1", regex=True)
    return table


class Journal:
    def __init__(self, path: Path | None = None, overwrite: bool = False) -> None:
        if path is not None and path.suffix.lower() != ".csv":
            raise InputError(f"A bench's rows are written as .csv, which {path.name} is not.")
        self.path, self._overwrite = path, overwrite
        self.rows: dict[str, Row] = {}
        """By trial."""
        self._curves: list[pd.DataFrame] = []

    def resume(self, wanted: Mapping[tuple, str], lasting_error: str) -> None:
        """``wanted`` has the trial for each place. Rows at other places are kept as they are.

        A trial that failed is tried again, unless its error ends in ``lasting_error``.
        """
        if self.path is None:
            return
        rows, curves = self._read(self.path, ROWS), self._read(curves_file(self.path), CURVES)
        for row in rows.to_dict("records"):
            trial = wanted.get(tuple(row[name] for name in PLACE))
            if trial is None or (
                trial == row["trial"] and (not row["error"] or row["error"].endswith(lasting_error))
            ):
                self.rows[row["trial"]] = row
            elif not (row["error"] or self._overwrite):
                raise InputError(
                    f"{self.path} holds results for {row['detector']} on {row['graph']} from "
                    "another protocol, or other data, settings or code. Choose another name, or "
                    "add --force to replace them."
                )
        self._curves = [curves[curves["trial"].isin(self.rows)]]
        write_new(self.path, _csv(pd.DataFrame(self.rows.values(), columns=[*ROWS])), True)
        write_new(curves_file(self.path), _csv(self._curves[0]), True)

    def add(self, rows: list[Row], curves: list[pd.DataFrame]) -> None:
        self.rows |= {row["trial"]: row for row in rows}
        self._curves += curves
        if self.path is None:
            return
        if curves:
            _append(curves_file(self.path), pd.concat(curves)[[*CURVES]])
        _append(self.path, pd.DataFrame(rows, columns=[*ROWS]))

    def tables(self, trials: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = pd.DataFrame([self.rows[trial] for trial in trials], columns=[*ROWS])
        return rows.astype(ROWS), pd.concat([_empty(CURVES), *self._curves])

    def _read(self, path: Path, columns: Mapping[str, type]) -> pd.DataFrame:
        if (table := read_rows(path, columns)) is None:
            check_new(path, b"", self._overwrite)
        return _empty(columns) if table is None else table


def _empty(columns: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame(columns=[*columns]).astype(columns)


def _csv(table: pd.DataFrame, header: bool = True) -> bytes:
    write_csv(table, buffer := io.BytesIO(), header)
    return buffer.getvalue()


def _append(path: Path, table: pd.DataFrame) -> None:
    with explained(path), path.open("ab") as file:
        file.write(_csv(table, header=False))
