"""A result may replace an earlier one, but never the answers that a person gave."""

import gzip
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from barm_core import BarmError

_START = 1 << 14  # bytes that hold any header


def refuse_answers(headers: Iterable[object], location: str) -> None:
    """Labels and audits are known by their columns. A deduplication of one, and a saved matrix, are results."""
    names = {str(header).strip().lower() for header in headers}
    if {"left_id", "right_id"} <= names and names & {"label", "answer"} and not names & {"cluster", "fold"}:
        raise BarmError(f"writing {location} would replace a person's answers; choose another name, or delete it first")


def start_of(location: str) -> str:
    """The ASCII at the start of a text file, which is enough to know our headers in any encoding."""
    with open(location, "rb") as file:
        start = file.read(_START)
    with suppress(OSError, EOFError, zlib.error), gzip.open(location) as unpacked:
        start = unpacked.read(_START)
    return start.replace(b"\0", b"").decode("ascii", "ignore")


def delimited_headers(location: str) -> list[str]:
    header = re.search(r"(?i)[^\r\n]{0,500}left_id[^\r\n]*", start_of(location))
    return re.split(r'[,;|\t"]', header[0]) if header else []


def json_keys(location: str) -> list[str]:
    return re.findall(r'"(\w+)"\s*:', start_of(location))
