"""Rows as RIS or BibTeX. A field that the format has no tag for is kept in a note, or under its own name."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from barm_core import BarmError

from .hooks import REST
from .latex import to_latex
from .reference import COLUMNS, TAGS, TYPES, Field, exported_fields

Row = Mapping[str, str]

_ALSO_CALLED = {"author": "authors", "number": "issue", "entrytype": "type"}
_TRACES = "_from", "_other"  # endings of the columns that merging adds
_LISTS = "keywords", "note", "affiliation"  # BibTeX fields that may hold several values
_IN_A_BOOK = "incollection", "inbook", "inproceedings", "conference"


def rows_of(frame: pl.DataFrame, location: str) -> list[dict[str, str]]:
    """The filled cells of each row, as text, under our names for their columns."""
    names = [_ALSO_CALLED.get(name.lower(), name.lower()) for name in frame.columns]
    if "title" not in names:
        raise BarmError(f"cannot write {location} from a table with no column title; choose .csv, or use --merged")
    cells = ([(name, cell) for name, cell in zip(names, row, strict=True) if cell is not None] for row in frame.rows())
    return [
        {name: "; ".join(map(str, cell)) if isinstance(cell, list) else str(cell) for name, cell in row}
        for row in cells
    ]


def _remarks(row: Row) -> Iterator[tuple[str, str]]:
    """The columns that are not ours, and what merged records said otherwise."""
    is_merged = {"size", "records"} <= row.keys()
    ours = {*COLUMNS, REST, *(("cluster", "size", "records", "conflicts") if is_merged else ())}
    if is_merged and row["size"] != "1":
        yield "merged from", row["records"]
    for name, cell in row.items():
        if name not in ours and not (is_merged and name.endswith(_TRACES)):
            yield name, cell
    for name in row.get("conflicts", "").split("; ") if is_merged else ():
        others = row.get(f"{name}_other", "").split(" | ") if name != REST else []
        yield from (
            (f"other {name}", other) for other in others if _letters(other) not in ("", _letters(row.get(name, "")))
        )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _is_new(field: Field, row: Row) -> bool:
    """Whether it says more than its column does. LaTeX's way to write the same text does not."""
    return field.text.replace(" and ", "; ") != row.get(field.name or "", "").replace(" and ", "; ")


def as_ris(rows: Iterable[Row]) -> str:
    return "".join(
        f"{tag}  - {' '.join(value.split())}\r\n" + "\r\n" * (tag == "ER") for row in rows for tag, value in _ris(row)
    )


def _ris(row: Row) -> list[tuple[str, str]]:
    tags, fields = TAGS["ris"], exported_fields(row)
    usual = TYPES.get(row.get("type", "article").lower(), TYPES["misc"])[0]
    lines = [("TY", next((field.value for field in fields if field[:2] == ("ris", "TY")), usual))]
    for column in (column for column in COLUMNS[1:] if column in row):
        if column == "pages":
            lines += zip(("SP", "EP"), row[column].split("-", 1), strict=False)
        elif column == "pmid":
            lines.append(("N1", f"PMID: {row[column]}"))
        else:
            values = (
                re.split("; | and " if "; " not in row[column] else "; ", row[column])
                if column == "authors"
                else [row[column]]
            )
            lines += [(tags.get(column, tags["issn"])[0], value) for value in values]
    taken, opening, lines = {tag for tag, _ in lines}, lines, []
    for field in fields:
        if field.form == "ris" and field.tag not in taken:
            lines.append((field.tag, field.value))
        elif field.form == "ris" and field.name in ("year", "issn") and field.tag != "TY":
            lines.append(("DA" if field.name == "year" else "SN", field.value))
        elif field.name in tags and field.name not in (*COLUMNS, "last_page"):
            values = field.text.split("; ") if field.name == "keywords" else [field.text]
            lines += [(tags[field.name][0], value) for value in values]
        elif _is_new(field, row) and (field.tag, field.value) != opening[0]:
            lines.append(("N1", f"{field.form} {field.tag}: {field.text}"))
    lines += [("N1", f"{name}: {cell}") for name, cell in _remarks(row)]
    return [*opening, *(line for line in dict.fromkeys(lines) if line not in opening), ("ER", "")]


def as_bibtex(rows: Iterable[Row]) -> str:
    entries, keys = [], set[str]()
    for row in rows:
        fields, kind = exported_fields(row), re.sub("[^a-z]", "", row.get("type", "article").lower()) or "misc"
        own = next((field.value for field in fields if field[:2] == ("bibtex", "ID")), "")
        made = re.split("[ ,;]", row.get("authors", "reference"))[0] + row.get("year", "")
        stem = re.sub(r"[\s,{}%#\\\"=]", "", own or made) or "reference"
        key = next(
            key for key in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))) if key not in keys
        )
        keys.add(key)
        lines = _bibtex(row, [field for field in fields if field != ("bibtex", "ID", key)], kind)
        entries.append(f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in lines) + "}\n")
    return "\n".join(entries)


def _bibtex(row: Row, fields: list[Field], kind: str) -> list[tuple[str, str]]:
    tags, lines = TAGS["bibtex"], []
    as_typed = {field.name: field for field in fields if field.form == "bibtex" and not _is_new(field, row)}
    for column in (column for column in COLUMNS[1:] if column in row):
        value = as_typed[column].value if column in as_typed else _escaped(column, row[column])
        lines.append(("booktitle" if column == "journal" and kind in _IN_A_BOOK else tags[column][0], value))
    for field in fields:
        if field.form == "bibtex":
            lines += [({"ID": "ids"}.get(field.tag, field.tag), field.value)] * _is_new(field, row)
        elif field.name in tags and field.name not in (*COLUMNS, "key"):
            lines.append((tags[field.name][0], _escaped(field.name, field.value)))
        elif _is_new(field, row):
            lines.append((f"{field.form}_{field.tag.lower()}", to_latex(field.value)))
    lines += [(name, to_latex(cell)) for name, cell in _remarks(row)]
    return _each_name_once((re.sub(r"[^\w-]+", "_", name), " ".join(value.split())) for name, value in lines)


def _escaped(name: str, value: str) -> str:
    if name in ("doi", "url"):
        return value.replace("{", "%7B").replace("}", "%7D").replace("\\", "%5C")
    return to_latex(value).replace(*{"authors": ("; ", " and "), "pages": ("-", "--")}.get(name, ("", "")))


def _each_name_once(lines: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """BibTeX reads only the first of a repeated field. Lists are joined, and other repeats are numbered."""
    values, counts = dict[str, str](), Counter[str]()
    for name, value in dict.fromkeys(lines):
        counts[name] += 1
        if name in values and (name in (*_LISTS, "editor") or name.startswith(tuple(f"{form}_" for form in TAGS))):
            values[name] += (" and " if name == "editor" else "; ") + value
        else:
            values[f"{name}_{counts[name]}" if name in values else name] = value
    return list(values.items())
