"""Large arrays in unnamed temporary files, so that memory holds only those in use.

The files are mapped: the arrays work as any other, and the system pages them in and out.
"""

import ctypes
import mmap
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gadengine.errors import InputError

LARGE = 8 << 20  # bytes
_OPEN_FILES = 8192
_maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_lock = threading.Lock()


class Spool:
    """Bytes that are written once, and then read where they lie."""

    closed = False  # Arrow asks

    def __init__(self) -> None:
        self._held: list[Any] = []
        self._file: IO[bytes] | None = None
        self._size = 0

    def write(self, data: Any) -> None:
        self._held.append(data)
        self._size += len(data)
        if self._size > LARGE:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                self._file.writelines(self._held)
                self._file.flush()
            except OSError as error:
                raise InputError(
                    f"Working files cannot be written in {tempfile.gettempdir()}: {error.strerror}."
                    " Make room there, or name another folder in the variable TMPDIR."
                ) from error
            self._held.clear()

    def content(self) -> mmap.mmap | bytearray:
        if self._file is None:
            return bytearray().join(self._held)
        _allow_many_files()
        with self._file, _lock:
            _maps.add(mapped := mmap.mmap(self._file.fileno(), 0))
        return mapped


def release() -> None:
    """Give up the pages read so far. Those that are needed again come back from the file cache."""
    with _lock:
        for mapped in _maps if hasattr(mmap, "MADV_DONTNEED") else ():
            mapped.madvise(mmap.MADV_DONTNEED)


def tidy() -> None:
    """Between stages, also hand back the memory that allocators keep for later."""
    release()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def on_disk(values: np.ndarray) -> np.ndarray:
    return stacked([values]) if values.nbytes > LARGE else values


def stacked(parts: Iterable[np.ndarray]) -> np.ndarray:
    """``np.concatenate``, with one part in memory at a time."""
    return stacked_columns((part,) for part in parts)[0]


def stacked_columns(parts: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """The first arrays of all parts stacked, then the second, and so on."""
    stack = Stack()
    for part in parts:
        stack.add(part)
    return stack.columns()


class Stack:
    def __init__(self) -> None:
        self._spools: list[Spool] = []

    def add(self, part: Sequence[np.ndarray]) -> None:
        if not self._spools:
            self._spools, self._lengths = [Spool() for _ in part], np.zeros(len(part), int)
            self._kinds = [(values.dtype, values.shape[1:]) for values in part]
        for spool, values, (kind, _) in zip(self._spools, part, self._kinds, strict=True):
            spool.write(np.ascontiguousarray(values, kind).reshape(-1).view(np.uint8))
        self._lengths += [len(values) for values in part]

    def columns(self) -> list[np.ndarray]:
        columns = zip(self._spools, self._lengths, self._kinds, strict=True)
        return [
            np.ndarray((length, *shape), kind, spool.content())
            for spool, length, (kind, shape) in columns
        ]


def frame_on_disk(columns: Iterable[tuple[Any, Any]]) -> pd.DataFrame:
    """A table of named columns, taken one at a time. All that NumPy holds share one file."""
    spool, kept, places, end = Spool(), {}, {}, 0
    for name, values in columns:
        kept[name] = values
        if isinstance(values.dtype, np.dtype) and values.dtype != object:
            kept[name], places[name] = None, (len(values), values.dtype, end)
            spool.write(np.ascontiguousarray(values).view(np.uint8))
            spool.write(padding := bytes(-values.nbytes % 8))
            end += values.nbytes + len(padding)
        release()
    content = spool.content()
    for name, (length, kind, start) in places.items():
        kept[name] = np.ndarray(length, kind, content, start)
    return pd.DataFrame(kept, copy=False)


def rows_on_disk(table: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    return frame_on_disk((name, own[kept].reset_index(drop=True)) for name, own in table.items())


def arrow_on_disk(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    with pa.ipc.new_stream(spool := Spool(), schema) as writer:
        for batch in batches:
            writer.write(batch)
    return pa.ipc.open_stream(pa.py_buffer(spool.content())).read_all()


def _allow_many_files() -> None:
    """Each map holds its file open, and a year of daily exports would pass the usual limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < (wanted := min(_OPEN_FILES, hard if hard > 0 else _OPEN_FILES)):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
