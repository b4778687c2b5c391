"""Documents, from a table, a text file or a folder, as their texts by id."""

import os
from pathlib import Path
from typing import Any

import charset_normalizer
import polars as pl

from barm_core import BarmError, Input

from .folders import named_files

Documents = dict[str, str]
DOCUMENT_IDS = "doc_id", "document_id", "id", "document", "doc"


def read_documents(given: Any) -> Documents:
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        if path.is_dir() or path.suffix.lower() == ".txt":
            return {name: read_text(file) for name, file in named_files(path, (".txt",)).items()}
    return _from_table(Input.read(given, "the documents"))


def read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BarmError(f"cannot open {path}: {error.strerror}; check the path") from error
    # Scanned pages are noisy enough to be turned down as text at the usual threshold.
    matches = charset_normalizer.from_bytes(content, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"])
    likely = [match for match in matches if match.encoding != "utf_16" or match.bom]
    match = min(likely, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise BarmError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it in UTF-8")
    return str(match)


def text_lines(text: str) -> list[str]:
    """`splitlines` would also split at characters that JSON allows within a string."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def column_of(table: Input, *names: str) -> str | None:
    """The first of these columns that the table has, whatever its case and spacing."""
    headers = {"_".join(header.lower().replace("-", " ").split()): header for header in reversed(table.frame.columns)}
    return next((headers[name] for name in names if name in headers), None)


def _from_table(table: Input) -> Documents:
    text, id_ = column_of(table, "text", "content", "body"), column_of(table, *DOCUMENT_IDS)
    if text is None:
        raise BarmError(f"{table.name} has no column named text; give that name to the one that holds the documents")
    ids = table.text(id_) if id_ else table.ids(None)
    if ids.has_nulls():
        raise BarmError(f"{table.name} has no {id_!r} for document {ids.is_null().arg_true()[0] + 1}; give it one")
    if ids.n_unique() < len(ids):
        raise BarmError(f"{table.name} uses the id {ids.filter(ids.is_duplicated())[0]!r} twice; change one")
    return dict(zip(ids, table.frame[text].cast(pl.String).fill_null(""), strict=True))
