"""A file's bytes, and its text. A location is a literal path, so Polars is only ever handed bytes or an open file."""

import codecs
import logging
import re
import zlib
from pathlib import Path
from typing import Literal

from barm_core import BarmError

_PIECE = 1 << 18
_GZIP = b"\x1f\x8b"
_NOT_TEXT = {
    b"PK\x03\x04": "is a workbook or a zip file; give a workbook the ending .xlsx, and unpack a zip file",
    b"\xd0\xcf\x11\xe0": "is a workbook or another Office file; give a workbook the ending .xls",
    b"PAR1\x15": "is a Parquet file; give it the ending .parquet",
}
log = logging.getLogger("barm")


def read_bytes(location: str) -> bytes:
    """What a file holds, unpacked if it is gzipped. Browsers unpack files without renaming them, so the bytes say."""
    if Path(location).is_dir():
        raise BarmError(f"{location} is a folder; name a file in it")
    try:
        content = Path(location).read_bytes()
    except OSError as error:
        raise BarmError(f"cannot open {location}: {error.strerror}; check the path") from error
    if not content.startswith(_GZIP):
        return content
    import gzip

    try:
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BarmError(f"{location} is a damaged or incomplete gzip file; copy or download it again") from error


def read_utf8(location: str, encoding: str | None) -> bytes:
    """A file's text, in UTF-8 with no byte-order mark."""
    content = read_bytes(location)
    for start, complaint in _NOT_TEXT.items():
        if content.startswith(start):
            raise BarmError(f"{location} {complaint}")
    # Valid UTF-8 is no accident, whatever --encoding says for another table.
    if not _is_utf8(content) or (encoding and content.isascii()):  # UTF-16 can look like ASCII
        content = _recoded(content, location, encoding) if encoding else _decoded(content, location)
    if (place := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, place) + 1
        raise BarmError(
            f"{location} is not text: line {line} holds a NUL byte; remove it, or name the encoding with --encoding"
        )
    return content.removeprefix(b"\xef\xbb\xbf")


def _decoded(content: bytes, location: str) -> bytes:
    """Text that is not UTF-8 is UTF-16 if it says so, and otherwise what Windows saves in the West."""
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "cp1252"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise BarmError(
            f"{location} is not text in UTF-8, UTF-16 or Windows-1252; "
            "save it in UTF-8, or name its encoding with --encoding"
        ) from error
    # Nearly any bytes pass for Windows-1252, so only a person can tell.
    if encoding == "cp1252" and "\0" not in text and (sign := re.search(r"[^\0-\x7f]", text)):
        around = text[max(sign.start() - 12, 0) : sign.end() + 12]
        log.warning("%s: read as Windows-1252; if %r is misspelt, name the encoding with --encoding", location, around)
    return text.encode()


def _is_utf8(content: bytes) -> bool:
    """A piece at a time, so as never to hold a second copy of a large file."""
    pieces = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
    try:
        return all(codecs.iterdecode(pieces, "utf-8"))
    except UnicodeDecodeError:
        return False


def _recoded(content: bytes, location: str, encoding: str) -> bytes:
    try:
        return content.decode(encoding).encode()
    except LookupError as error:
        raise BarmError(f"there is no encoding {encoding!r}; name one such as utf-8, cp1251 or shift_jis") from error
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BarmError(f"{location}: line {line} is not {encoding}; mend it, or give another --encoding") from error


def compression(location: str) -> Literal["gzip", "uncompressed"]:
    return "gzip" if location.lower().endswith(".gz") else "uncompressed"
