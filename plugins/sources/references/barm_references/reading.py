"""Each format's records, as lists of fields."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from barm_core import BarmError

from .reference import Field


class _Layout(NamedTuple):
    """A format with a tag at the start of each field. `listed` are the tags whose every line is a value of its own."""

    line: str
    first: str
    last: str | None
    listed: tuple[str, ...] = ()


_LAYOUTS = {
    "ris": _Layout(r"([A-Z][A-Z0-9]) {1,2}-(?: (.*))?", "TY", "ER", ("AU", "A1", "KW")),
    "wos": _Layout(r"([A-Z][A-Z0-9])(?: (.*))?", "PT", "ER", ("AU", "AF", "BE", "CA", "C1", "CR", "ED")),
    "pubmed": _Layout(r"(?=.{4}-)([A-Z][A-Z0-9]+) *-(?: (.*))?", "PMID", None),
}


def read_records(text: str, form: str, location: str) -> list[list[Field]]:
    if form == "bibtex":
        return list(_bibtex(text, location))
    return list(_wos_table(text) if form == "wos_table" else _tagged(text, form, location))


def _tagged(text: str, form: str, location: str) -> Iterator[list[Field]]:
    """rispy is not used, since it drops repeated tags and a last record that was cut short, and says nothing."""
    layout, record, began = _LAYOUTS[form], list[Field](), 0
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        tagged = re.fullmatch(layout.line, line.lstrip("\ufeff").rstrip())  # files are often joined end to end
        tag, value = (tagged[1], (tagged[2] or "").strip()) if tagged else (None, line.strip())
        if record and tag and tag in (layout.first, layout.last):
            yield record
            record = []
        if tag == layout.first:
            began = number
        elif not record:  # headings, numbers and links stand between records
            if tag and tag not in (layout.last, "FN", "VR", "EF") and began and form == "ris":
                raise BarmError(f"{location}: the record at line {number} does not begin with TY; add that line")
            continue
        if tag:
            record.append(Field(form, tag, value))
        elif value and record[-1].tag in layout.listed:
            record.append(record[-1]._replace(value=value))
        elif value:
            record[-1] = record[-1]._replace(value=f"{record[-1].value} {value}".lstrip())
    if record and layout.last:
        raise BarmError(f"{location} ends inside the record that begins at line {began}; export or copy it again")
    if record:
        yield record


def _wos_table(text: str) -> Iterator[list[Field]]:
    header, *rows = (line.split("\t") for line in re.split("[\r\n]", text) if line.strip())
    for row in rows:
        cells = zip(header, row, strict=False)
        yield [
            Field("wos", tag, item)
            for tag, cell in cells
            for item in (cell.split("; ") if tag in ("AU", "AF") else [cell])
        ]


def _bibtex(text: str, location: str) -> Iterator[list[Field]]:
    """Exports repeat keys and fields, which the parser sets apart as errors. They are read like any others."""
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    strings: dict[str, str] = {}
    for found in parse_string(text, parse_stack=[]).blocks:
        block = found.ignore_error_block if isinstance(found, model.ParsingFailedBlock) else found
        if block is None:
            raise BarmError(f"{location}: the entry at line {(found.start_line or 0) + 1} is not valid BibTeX; mend it")
        if isinstance(block, model.String):
            strings[block.key.lower()] = _unquoted(block.value, strings)
        elif isinstance(block, model.Entry):
            fields = [(field.key.lower(), _unquoted(field.value, strings).strip()) for field in block.fields]
            yield [Field("bibtex", *field) for field in [("ENTRYTYPE", block.entry_type), ("ID", block.key), *fields]]


def _unquoted(value: str, strings: dict[str, str]) -> str:
    """Without its braces or quotes, with abbreviations spelt out, and with the parts around each # joined."""
    parts, depth, quoted, start = [], 0, False, 0
    for sign in re.finditer(r'(?<!\\)[{}"#]', value):
        depth += {"{": 1, "}": -1}.get(sign[0], 0)
        quoted ^= sign[0] == '"' and not depth
        if sign[0] == "#" and not depth and not quoted:
            parts.append(value[start : sign.start()].strip())
            start = sign.end()
    parts.append(value[start:].strip())
    joined = "".join(part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts)
    return re.sub(r"\s+", " ", joined)
