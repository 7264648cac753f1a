"""Paths and uploads as unpacked files on disk, with the digest of what was given."""

import bz2
import codecs
import glob
import gzip
import hashlib
import io
import lzma
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

import charset_normalizer
import numpy as np

from gadengine.errors import InputError
from gadengine.io.draft import listed
from gadengine.io.limits import check_claim, check_unpacked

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
_CHUNK = 2**22


@dataclass(frozen=True)
class File:
    name: str
    suffix: str
    """Of the content, in lower case: ".csv" for edges.CSV.gz."""
    path: Path
    scratch: Path
    """A private folder that lasts as long as the file is open."""

    def start(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    def holding(self, content: bytes) -> "File":
        (path := self.scratch / "text").write_bytes(content)
        return replace(self, path=path)

    def as_text(self) -> "File":
        """In UTF-8 with one kind of line end, as DuckDB needs. Most files are so already."""
        plain, returns, feeds = not self.start(3).startswith(codecs.BOM_UTF8), 0, 0
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        with self.path.open("rb") as stream:
            for chunk in iter(partial(stream.read, _CHUNK), b""):
                codes = np.frombuffer(chunk, np.uint8)
                plain &= chunk.isascii() or "\ufffd" not in decode(chunk)
                returns += int(np.count_nonzero(codes == 13)) if b"\r" in chunk else 0
                feeds += int(np.count_nonzero(codes == 10))
        if plain and not decode(b"", True) and returns in (0, feeds):
            return self
        # The first encoding that fits wins: ids are no prose to judge.
        match = charset_normalizer.from_bytes(
            self.path.read_bytes(),
            cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
            steps=1,
            chunk_size=1,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise not_text(self.name)
        if match.encoding == "utf_8" and not match.bom and returns in (0, feeds):
            return self
        return self.holding(match.output().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))

    def text(self) -> str:
        return self.as_text().path.read_text("utf-8")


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


def each_file(given: Any) -> list[FileInput]:
    """A folder stands for the files below it, and a pattern for its matches, in order of path."""
    files: list[FileInput] = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        if isinstance(entry, Upload):
            files.append(entry)
            continue
        path = Path(entry).expanduser()
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))  # noqa: PTH207
        for match in [Path(name) for name in matches] or [path]:
            if not match.is_dir():
                files.append(match)
            below = (own for own in sorted(match.rglob("*")) if own.is_file())
            files += [own for own in below if _holds_data(own.relative_to(match))]
    if not files:
        raise InputError(f"{given} holds no file to read.")
    return files


@contextmanager
def opened(given: FileInput, digests: list[str]) -> Iterator[File]:
    """The file where it lies, or a private copy if it is packed or in memory."""
    name = PurePath(given.name if isinstance(given, Upload) else given).name
    with _open(given) as stream, tempfile.TemporaryDirectory(prefix="gadengine-") as scratch:
        size = stream.seek(0, os.SEEK_END)
        check_claim(name, size, "bytes")
        stream.seek(0)
        digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
        with reading(name, "an archive"):
            content, suffix = _unpack(name, stream, size)
            on_disk = content is stream and not isinstance(stream, io.BytesIO)
            path = Path(stream.name) if on_disk else Path(scratch, "content")
            if not on_disk:
                with path.open("wb") as copy:
                    for chunk in iter(partial(content.read, _CHUNK), b""):
                        check_unpacked(name, copy.tell() + copy.write(chunk), size)
            file = File(name, suffix, path, Path(scratch))
            if suffix in ZIPPED_FORMATS and file.start(4) == ZIP:
                with zipfile.ZipFile(path) as archive:
                    check_unpacked(name, sum(part.file_size for part in archive.infolist()), size)
        if not file.start(_CHUNK).strip():
            raise InputError(f"{name} is empty. Export it again.")
        yield file


def _open(given: FileInput) -> io.BytesIO | io.BufferedReader:
    if isinstance(given, Upload):
        return io.BytesIO(given.data)
    path = Path(given).expanduser()
    try:
        return path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from error


def _unpack(name: str, stream: IO[bytes], size: int) -> tuple[IO[bytes], str]:
    stream.seek(0)
    start = stream.read(8)
    stream.seek(0)
    path = PurePath(name.lower())
    for magic, decompress in COMPRESSIONS.items():
        if start.startswith(magic):
            return decompress(stream), PurePath(path.stem).suffix
    if not start.startswith(ZIP) or path.suffix in ZIPPED_FORMATS:
        return stream, path.suffix
    archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if not member.is_dir()]
    members = [member for member in members if _holds_data(PurePath(member.filename))]
    if len(members) != 1:
        names = listed(member.filename for member in members) or "none"
        raise InputError(f"{name} must hold one data file, and holds {names}. Unpack it first.")
    check_unpacked(name, members[0].file_size, size)
    return archive.open(members[0]), PurePath(members[0].filename.lower()).suffix


def _holds_data(path: PurePath) -> bool:
    skipped = (".", "~$", "__macosx", "_success", "readme", "license")
    return not any(part.lower().startswith(skipped) for part in path.parts)
