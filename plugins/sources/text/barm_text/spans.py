"""Where the names stand in the documents, checked against them."""

import unicodedata
from contextlib import suppress
from pathlib import PurePosixPath

import polars as pl

from barm_core import BarmError, Input

from .documents import DOCUMENT_IDS, Documents, column_of

SPANS = pl.Schema({"doc_id": pl.String, "start": pl.Int64, "end": pl.Int64, "text": pl.String, "type": pl.String})
_COUNT = "count characters (not bytes) from 0, up to but not including the end"
_MOST_CUTTING = 0.2
_HEADERS = {
    "doc_id": DOCUMENT_IDS,
    "start": ("start", "start_char", "begin"),
    "end": ("end", "end_char"),
    "text": ("text", "mention"),
    "type": ("type", "label"),
}


def read_spans(table: Input, documents: Documents) -> tuple[Documents, pl.DataFrame]:
    """The table's rows as `SPANS`, after the documents as they count them: tools differ on Windows line ends."""
    headers = {name: column_of(table, *known) for name, known in _HEADERS.items()}
    for name in ("doc_id", "start", "end"):
        if headers[name] is None:
            raise BarmError(f"{table.name} has no column named {name}; spans need doc_id, start and end")
    blank = pl.repeat(None, table.frame.height, dtype=pl.String, eager=True)
    given = pl.DataFrame({name: table.text(header) if header else blank for name, header in headers.items()})
    spans = given.with_columns(
        _known_ids(given["doc_id"], documents, table.name),
        *(_offsets(given[end], table.name) for end in ("start", "end")),
    )
    try:
        return documents, _checked(spans, documents, table.name)
    except BarmError:
        shorter = {doc_id: text.replace("\r\n", "\n") for doc_id, text in documents.items()}
        with suppress(BarmError):
            return shorter, _checked(spans, shorter, table.name)
        raise


def _checked(spans: pl.DataFrame, documents: Documents, name: str) -> pl.DataFrame:
    """A span's text must be what the document has there. Spans without one must mostly keep words whole."""
    texts, cutting = [], []
    for number, (doc_id, start, end, claimed, _) in enumerate(spans.iter_rows(), 1):
        document = documents[doc_id]
        found = document[start:end].strip()
        if not found or end > len(document) or (claimed and claimed != found and _words(claimed) != _words(found)):
            raise BarmError(f"{name}: span {number} {_misfit(doc_id, document, start, end, claimed)}; {_COUNT}")
        if not claimed and (_splits_word(document, start) or _splits_word(document, end)):
            cutting.append(f"span {number}, {found[:60]!r}")
        texts.append(claimed or found)
    if len(cutting) > _MOST_CUTTING * spans["text"].null_count():
        raise BarmError(f"{name}: many spans cut a word, such as {cutting[0]}; {_COUNT}, or add a column named text")
    return spans.with_columns(text=pl.Series(texts, dtype=pl.String))


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _splits_word(document: str, at: int) -> bool:
    return 0 < at < len(document) and document[at - 1].lower().islower() and document[at].islower()


def _known_ids(ids: pl.Series, documents: Documents, name: str) -> pl.Series:
    """A file may be named with or without its ending."""
    known = {}
    for id_ in ids.fill_null("").unique(maintain_order=True):
        known[id_] = id_ if id_ in documents else id_.removesuffix(PurePosixPath(id_).suffix)
        if known[id_] not in documents:
            example = f", such as {next(iter(documents))!r}" if documents else ""
            raise BarmError(f"{name} names the document {id_!r}, which is not there; use the documents' ids{example}")
    return ids.replace(known)


def _offsets(texts: pl.Series, name: str) -> pl.Series:
    digits = texts.str.replace_all(r"[,.'\s](\d{3})\b", "$1").str.replace(",", ".")  # as spreadsheets show them
    numbers = digits.cast(pl.Float64, strict=False)
    offsets = numbers.set(numbers != numbers.floor(), None).cast(pl.Int64, strict=False)
    for place in (offsets.fill_null(-1) < 0).arg_true().head(1):
        raise BarmError(
            f"{name}: the {texts.name} of span {place + 1} is {texts[place] or ''!r}; give a count of characters from 0"
        )
    return offsets


def _misfit(doc_id: str, document: str, start: int, end: int, claimed: str | None) -> str:
    if end > len(document):
        return f"ends at {end}, but document {doc_id!r} has {len(document):,} characters"
    if claimed:
        return f"is {claimed[:60]!r}, but document {doc_id!r} has {document[start:end][:60]!r} from {start} to {end}"
    return f"holds no text from {start} to {end} of document {doc_id!r}"
