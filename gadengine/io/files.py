"""A path or an upload as bytes: unpacked, and with the digest of what was given."""

from __future__ import annotations

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

import charset_normalizer

from gadengine.errors import InputError
from gadengine.io.limits import MAX_BYTES, check_claim, check_unpacked, unpacked_allowance
from gadengine.io.options import listed

ZIP = b"PK\x03\x04"
ZIPPED_FORMATS = {".xlsx", ".xlsm", ".xlsb", ".ods", ".npz", ".pt", ".pth"}
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory.

    Args:
        name: Its name, whose extension tells the format.
        data: Its content.

    Example:
        >>> gadengine.read_graph(gadengine.io.Upload("edges.csv", b"from,to\\nann,bo\\nbo,cy"))
        Graph('edges.csv', 3 nodes, 2 edges)
    """

    name: str
    data: bytes = field(repr=False)


FileInput = str | os.PathLike[str] | Upload


@dataclass(frozen=True)
class File:
    name: str
    suffix: str
    """Of the content, in lower case: ".csv" for edges.CSV.gz."""
    data: bytes = field(repr=False)
    digest: str = ""
    is_whole: bool = True

    def text(self) -> str:
        return self.utf8().decode()

    def utf8(self) -> bytes:
        """The content in UTF-8. The first encoding that fits wins: ids are no prose to judge."""
        match = charset_normalizer.from_bytes(
            self.data,
            cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
            steps=1,
            chunk_size=1,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise not_text(self.name)
        # A large file that is UTF-8 already is spared a copy.
        return match.output() if match.bom or match.encoding != "utf_8" else self.data


def not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not text, nor a format known by its extension. Save it as CSV in UTF-8, or "
        "give it its proper extension, such as .xlsx, .parquet, .mat, .npz or .pt."
    )


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn a parser's failure into a message; on damaged files they raise almost anything."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(
            f"{name} needs more memory than there is. Check that it is whole, or give a part of it."
        ) from error
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
        raise InputError(
            f"{name} cannot be read as {kind} ({cause}). "
            "It may be damaged, cut short or in another format: export it again."
        ) from error


def open_file(given: FileInput, wanted: int | None = None) -> File:
    """Read a file, or about as many bytes from its start as are wanted."""
    name = PurePath(given.name if isinstance(given, Upload) else given).name
    with _open(given) as stream:
        size = stream.seek(0, os.SEEK_END)
        check_claim(name, size, "bytes", MAX_BYTES)
        stream.seek(0)
        with reading(name, "an archive"):
            content, suffix = _unpack(name, stream, size)
            most = size if content is stream else unpacked_allowance(size)
            data = content.read((wanted or most) + 1)
        check_unpacked(name, len(data), size)
        if not data or data.isspace():
            raise InputError(f"{name} is empty. Export it again.")
        if wanted and len(data) > wanted:
            return File(name, suffix, _cut_between_characters(data, wanted), is_whole=False)
        if suffix in ZIPPED_FORMATS and data.startswith(ZIP):
            with reading(name, f"a {suffix} file"):
                members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            check_unpacked(name, sum(member.file_size for member in members), size)
        stream.seek(0)
        return File(name, suffix, data, hashlib.file_digest(stream, "sha256").hexdigest())


def _open(given: FileInput) -> io.BytesIO | io.BufferedReader:
    if isinstance(given, Upload):
        return io.BytesIO(given.data)
    path = Path(given).expanduser()
    try:
        return path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from error


def _unpack(name: str, stream: IO[bytes], size: int) -> tuple[IO[bytes], str]:
    start = stream.read(8)
    stream.seek(0)
    path = PurePath(name.lower())
    for magic, decompress in COMPRESSIONS.items():
        if start.startswith(magic):
            return decompress(stream), PurePath(path.stem).suffix
    if not start.startswith(ZIP) or path.suffix in ZIPPED_FORMATS:
        return stream, path.suffix
    archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if _holds_data(member)]
    if len(members) != 1:
        names = listed(member.filename for member in members) or "none"
        raise InputError(f"{name} must hold one data file, and holds {names}. Unpack it first.")
    check_unpacked(name, members[0].file_size, size)
    return archive.open(members[0]), PurePath(members[0].filename.lower()).suffix


def _holds_data(member: zipfile.ZipInfo) -> bool:
    name = PurePath(member.filename).name.lower()
    return not member.is_dir() and not name.startswith((".", "readme", "license"))


def _cut_between_characters(data: bytes, size: int) -> bytes:
    while size and data[size] >= 0x80:
        size -= 4
    return data[:size]
