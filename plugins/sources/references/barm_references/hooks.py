"""Databases export every format under the ending .txt, so such a file's first lines decide how it is read."""

import codecs
import re
from pathlib import Path

from barm_core import hookimpl

REST = "exported_fields"  # the column of all that the others do not hold as it came
_OPENING = 20_000  # bytes, which may begin with a database's own heading
_SIGNS = {
    "ris": r"^TY {1,2}- ",
    "pubmed": r"^PMID- *\d",
    "wos": r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ",
    "wos_table": r"\APT\t(?:[A-Z][A-Z0-9]\t){3}",
    "bibtex": r"^\s*@[A-Za-z]+\s*[{(][^,\n]*,\s*[\w-]+\s*=",
}


def format_of(text: str) -> str | None:
    """The format whose first record comes first."""
    text = text.replace("\r", "\n")
    found = {match.start(): name for name, sign in _SIGNS.items() if (match := re.search(sign, text, re.MULTILINE))}
    return found[min(found)] if found else None


@hookimpl
def barm_source_for(location: str) -> str | None:
    if not location.lower().endswith(".txt") or not Path(location).is_file():
        return None
    with open(location, "rb") as file:
        opening = file.read(_OPENING)
    is_wide = opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "ris" if format_of(opening.decode("utf-16" if is_wide else "utf-8-sig", "replace")) else None


@hookimpl
def barm_column_kind(header: str) -> str | None:
    """The other fields say which database a record came from, and not which paper it is."""
    return "unused" if header in (REST, f"{REST}_other") else None
