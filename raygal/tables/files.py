"""From a path to its content: compressed data, the members of archives, and worksheets."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike, fspath
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from raygal.console import note
from raygal.errors import InputError
from raygal.spelling import some
from raygal.tables import limits, workbooks

BLOCK_BYTES = 2**22
COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^./]|readme|licen[cs]e|meta\.|citation)|\.(html?|md|pdf|png)$")
UNREADABLE = {
    rb"\x80[\x02-\x05]|(?s:PK\x03\x04.{26,99}data\.pkl)": "a pickle, which could run code",
    rb"\x93NUMPY": "a single NumPy array",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive",
    rb'\s*+(\{\s*+"|\[\s*+[{[])': "JSON",
    rb"SQLite format 3\0|ARROW1\0|\x89HDF|(RDX\d\n)?X\n\0": "an SQLite, Feather, HDF5 or R data file",
    rb"\s*+(strict )?(di)?graph[^\n,[]{0,99}\{\s": "Graphviz's DOT",
    rb"#.*\n# GMT \w{3} \w{3} ": "networkx's adjacency list, without a row for each edge",
    rb"(?:\d+(?: [^\d\s].*)?\r?\n)++#\r?\n\d+ \d": "Trivial Graph Format, with nodes above the edges",
    rb"%PDF-": "a PDF document",
    rb"version https://git-lfs": "a Git LFS pointer, which stands in for the data",
}
NOT_READ = "raygal does not read it: save it as a table, in CSV or .xlsx."


class Part(NamedTuple):
    """A file, a member of an archive, or a worksheet."""

    name: str  # "path" or "path#member"
    kind: Literal["text", "worksheet", "parquet", "npz"]
    content: Any  # bytes, or text: a worksheet's cells as CSV, and a text file once it is decoded

    @property
    def member(self) -> str:
        return self.name.rpartition("#")[2]


def unpack(path: str | PathLike[str]) -> list[Part]:
    """Every part of `path` that holds data, or the one that "path#member" names."""
    file, wanted = split_member(path)
    content = read_bytes(file)
    found = list(_Unpacker(limits.allowance(len(content))).parts(str(file), content, depth=0))
    if not found:
        raise InputError(f"{file}: there is no data in it. Save it again.")
    if chosen := [part for part in found if wanted in ("", part.member, Path(part.member).name)]:
        return chosen
    raise InputError(f'{file}: there is no "{wanted}" in it. It holds {some((p.member for p in found), 10)}.')


def split_member(path: str | PathLike[str]) -> tuple[Path, str]:
    text = fspath(path)
    for end in (len(text), *(mark.start() for mark in re.finditer("#", text))):
        if (file := Path(text[:end]).expanduser()).exists():
            return file, text[end + 1 :]
    return Path(text), ""


@contextmanager
def parsing(name: str, what: str) -> Iterator[None]:
    """Report whatever a library's parser raises, since each has errors of its own."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200].rstrip(".")
        raise InputError(
            f"{name}: this {what} could not be read ({cause}). Save or fetch it again."
        ) from error


def read_bytes(path: Path) -> bytes:
    try:
        limits.check(str(path), "bytes", path.stat().st_size, limits.MAX_BYTES)
        with path.open("rb") as file:
            content = file.read(-1 if path.is_file() else limits.MAX_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a file that you can read.") from error
    limits.check(str(path), "bytes", len(content), limits.MAX_BYTES)
    return content


class _Unpacker:
    """Tells formats by their content. All the layers of a file draw on one allowance of bytes."""

    def __init__(self, allowance: int) -> None:
        self.allowance, self.used = allowance, 0

    def parts(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        limits.check(name, "archives, one inside another", depth, limits.MAX_ARCHIVE_DEPTH)
        for magic, what in UNREADABLE.items():
            if re.match(magic, content) and "#" in name and depth:
                note(f"{name} is {what}, and is not read.")
                return
            if re.match(magic, content):
                raise InputError(f"{name}: this is {what}. {NOT_READ}")
        opener = next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, content)), None)
        with parsing(name, "archive"):
            if opener:
                packed = BytesIO(content)
                yield from self.parts(name, self._inflate(name, opener(packed), packed), depth + 1)
            elif content.startswith(b"PK\x03\x04"):
                yield from self._zip(name, content, depth)
            elif content[257:262] == b"ustar" and b"\0" in content[:257]:
                yield from self._tar(name, content, depth)
            elif content.startswith(b"\xd0\xcf\x11\xe0"):
                yield from _worksheets(name, content)
            elif content or not depth:
                yield Part(name, "parquet" if content.startswith(b"PAR1\x15") else "text", content)

    def _zip(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        archive = zipfile.ZipFile(BytesIO(content))
        members, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
        limits.check(name, "files in an archive", len(members), limits.MAX_MEMBERS)
        if all(member.endswith(".npy") for member in members):  # Mostly zeros, so any ratio is ordinary.
            limits.check(name, "bytes when unpacked", size, limits.MAX_BYTES)
            yield Part(name, "npz", content)
            return
        self._spend(name, size)
        if "xl/workbook.bin" in members:
            raise InputError(f"{name}: this is an .xlsb workbook. {NOT_READ}")
        if {"xl/workbook.xml", "content.xml"} & set(members):
            limits.check(name, "bytes when unpacked", size, limits.MAX_MARKUP_BYTES)
            workbooks.check_cells(name, archive, self.allowance)
            yield from _worksheets(name, content)
            return
        for member in archive.infolist():
            if not CLUTTER.search(member.filename):
                inner = archive.open(member).read(member.file_size + 1)
                yield from self.parts(f"{name}#{member.filename}", inner, depth + 1)

    def _tar(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        with tarfile.open(fileobj=BytesIO(content), mode="r:") as archive:
            for number, member in enumerate(archive, 1):
                limits.check(name, "files in an archive", number, limits.MAX_MEMBERS)
                if member.isfile() and not member.issparse() and not CLUTTER.search(member.name):
                    inner = content[member.offset_data : member.offset_data + member.size]
                    yield from self.parts(f"{name}#{member.name}", inner, depth + 1)

    def _inflate(self, name: str, stream: IO[bytes], packed: BytesIO) -> bytes:
        """The ratio is checked as the data comes, so a large bomb is refused as early as a small one."""
        unpacked = BytesIO()
        while block := stream.read(BLOCK_BYTES):
            self._spend(name, unpacked.write(block))
            limits.check_unpacked(name, unpacked.tell(), limits.allowance(packed.tell()))
        return unpacked.getvalue()

    def _spend(self, name: str, size: int) -> None:
        self.used += size
        limits.check_unpacked(name, self.used, self.allowance)


def _worksheets(name: str, content: bytes) -> Iterator[Part]:
    with parsing(name, "Excel or OpenDocument workbook"):
        for title, cells in workbooks.worksheets(name, content):
            yield Part(f"{name}#{title}", "worksheet", cells)
