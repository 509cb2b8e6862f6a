"""The files inside a file: compressed data, and the members of archives."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from raygal.errors import InputError
from raygal.sources.own import limits

BLOCK_BYTES = 2**22
COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^./]|readme|licen[cs]e|meta\.|citation)|\.(html?|md|pdf|png)$")
UNREADABLE = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook",
    rb"\x80[\x02-\x05]": "a pickle, which could run code",
    rb"\x93NUMPY": "a single NumPy array",
    rb"%PDF-": "a PDF document",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive",
    rb'\s*+(\{\s*+"|\[\s*+[{[])': "JSON",
    rb"version https://git-lfs": "a Git LFS pointer, which stands in for the data",
}


class Part(NamedTuple):
    """A file, or a member of an archive."""

    name: str  # "path" or "path#member"
    content: bytes
    kind: str  # "xlsx", "npz", "parquet" or "text"


def unpack(path: Path) -> list[Part]:
    """Every file that holds data in `path`. Formats are told by their content, never by their names."""
    try:
        limits.check(str(path), "bytes", path.stat().st_size, limits.MAX_BYTES)
        with path.open("rb") as file:
            content = file.read(-1 if path.is_file() else limits.MAX_BYTES + 1)  # A pipe has no size.
        limits.check(str(path), "bytes", len(content), limits.MAX_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a file that you can read.") from error
    return list(_Unpacker(limits.allowance(len(content))).parts(str(path), content, depth=0))


@contextmanager
def parsing(name: str, what: str) -> Iterator[None]:
    """Blame the file for whatever a library's parser raises: each has its own errors for damage."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200].rstrip(".")
        raise InputError(f"{name}: this {what} is damaged ({cause}). Save or fetch it again.") from error


class _Unpacker:
    """All the layers of a file draw on one allowance of bytes."""

    def __init__(self, allowance: int) -> None:
        self.allowance, self.used = allowance, 0

    def parts(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        limits.check(name, "archives, one inside another", depth, limits.MAX_ARCHIVE_DEPTH)
        opener = next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, content)), None)
        with parsing(name, "archive"):
            if opener:
                yield from self.parts(name, self._inflate(name, opener, content), depth + 1)
            elif content.startswith(b"PK\x03\x04"):
                yield from self._zip(name, content, depth)
            elif content[257:262] == b"ustar" and b"\0" in content[:257]:
                yield from self._tar(name, content, depth)
            else:
                yield _plain(name, content)

    def _zip(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        archive = zipfile.ZipFile(BytesIO(content))
        names, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
        limits.check(name, "files in an archive", len(names), limits.MAX_MEMBERS)
        if all(member.endswith(".npy") for member in names):  # Mostly zeros, so any ratio is ordinary.
            limits.check(name, "bytes when unpacked", size, limits.MAX_BYTES)
            yield Part(name, content, "npz")
            return
        self._spend(name, size)
        if "xl/workbook.xml" in names:
            limits.check(name, "bytes when unpacked", size, limits.MAX_MARKUP_BYTES)
            yield Part(name, content, "xlsx")
        elif any(PurePosixPath(member).name in ("mimetype", "data.pkl", "Document.iwa") for member in names):
            raise _unreadable(name, "an OpenDocument, Numbers or PyTorch file")
        else:
            for member in archive.infolist():
                if not member.is_dir() and not CLUTTER.search(member.filename):
                    inner = archive.open(member).read(member.file_size + 1)
                    yield from self.parts(f"{name}#{member.filename}", inner, depth + 1)

    def _tar(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        with tarfile.open(fileobj=BytesIO(content), mode="r:") as archive:
            for number, member in enumerate(archive, 1):
                limits.check(name, "files in an archive", number, limits.MAX_MEMBERS)
                if member.isfile() and not member.issparse() and not CLUTTER.search(member.name):
                    inner = content[member.offset_data : member.offset_data + member.size]
                    yield from self.parts(f"{name}#{member.name}", inner, depth + 1)

    def _inflate(self, name: str, opener: Any, content: bytes) -> bytes:
        """The ratio is checked as the data comes, so a large bomb is refused as early as a small one."""
        packed, unpacked = BytesIO(content), BytesIO()
        with opener(packed) as stream:
            while block := stream.read(BLOCK_BYTES):
                self._spend(name, unpacked.write(block))
                _check_unpacked(name, unpacked.tell(), limits.allowance(packed.tell()))
        return unpacked.getvalue()

    def _spend(self, name: str, size: int) -> None:
        self.used += size
        _check_unpacked(name, self.used, self.allowance)


def _check_unpacked(name: str, size: int, allowance: int) -> None:
    if size > allowance:
        raise InputError(
            f"{name}: it unpacks to more than the limit, which is {limits.MAX_RATIO} times its size and "
            f"{limits.MAX_BYTES:,} bytes. If you trust it, unpack it yourself."
        )


def _plain(name: str, content: bytes) -> Part:
    for magic, what in UNREADABLE.items():
        if re.match(magic, content):
            raise _unreadable(name, what)
    return Part(name, content, "parquet" if content.startswith(b"PAR1\x15") else "text")


def _unreadable(name: str, what: str) -> InputError:
    return InputError(f"{name}: this is {what}. raygal does not read it: save the data as CSV or .xlsx.")
