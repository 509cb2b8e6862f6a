"""Bytes to text."""

import codecs
import unicodedata
from os import PathLike
from pathlib import Path

from charset_normalizer import from_bytes

from raygal.console import note
from raygal.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
"""What spreadsheets save. Among more candidates than these, a short file is often misjudged."""

HEAD_START = {"utf_8": 1e6, "cp1252": 0.1}


def read_text(path: str | PathLike[str]) -> str:
    try:
        return decode(str(path), Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def is_unicode(content: bytes) -> bool:
    """Whether it starts with a byte-order mark, or is UTF-8 and holds no sign of UTF-16 or ISO 2022."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return True
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in content and b"\x1b$" not in content


def decode(name: str, content: bytes, encoding: str | None = None) -> str:
    """The text with "\\n" for line ends, and with accents joined to their letters.

    `encoding` is for content that is not plainly Unicode, since one option serves all of a command's files.
    """
    encoding = None if encoding and is_unicode(content) else encoding
    matches = from_bytes(content, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1e3)
    match = min(matches, key=lambda match: match.chaos - HEAD_START.get(match.encoding, 0), default=None)
    if match is None or str(match).count("\0", 0, 16) > 4:
        raise InputError(f"{name}: this is not text in {encoding or 'a known encoding'}. Save it as UTF-8.")
    if not encoding and not match.encoding.startswith("utf"):
        note(f"{name}: read as {match.encoding}. If letters come out wrong, give --encoding.")
    text = str(match).removeprefix("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)
