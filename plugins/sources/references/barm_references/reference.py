"""One reference, whatever its format: the columns that identify it, and all its other fields."""

import json
import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import NamedTuple

from .hooks import REST
from .latex import from_latex

_FORMATS = tomllib.loads(resources.files(__package__).joinpath("formats.toml").read_text(encoding="utf-8"))
TAGS: dict[str, dict[str, list[str]]] = {
    form: {name: tags.split() for name, tags in names.items()} for form, names in _FORMATS["tags"].items()
}
TYPES: dict[str, list[str]] = {name: codes.split() for name, codes in _FORMATS["types"].items()}
COLUMNS = (
    "type",
    "title",
    "authors",
    "year",
    "journal",
    "volume",
    "issue",
    "pages",
    "doi",
    "pmid",
    "issn",
    "isbn",
    "abstract",
)


# What a tag's value must hold to fill its column. The rest of such a value stays among the exported fields.
_SHAPES = {
    "year": r"\d{4}",
    "doi": r"10\.\d{4,9}/\S+",
    "issn": r"\b\d{4}-?\d{3}[\dX]\b(?!-)",
    "isbn": r"\d[\d-]{8,}[\dX]",
}
_AUTHORS_EMAIL = re.compile(r" *\([^()]*@[^()]*\)")
_AND = re.compile(r"\s+and\s+(?![^{}]*\})", re.IGNORECASE)


class Field(NamedTuple):
    form: str
    tag: str
    value: str

    @property
    def name(self) -> str | None:
        """What it is called in every format, if it is known in others."""
        return next((name for name, tags in TAGS.get(self.form, {}).items() if self.tag in tags), None)

    @property
    def text(self) -> str:
        return from_latex(self.value) if self.form == "bibtex" and self.tag not in ("doi", "url") else self.value


def as_row(fields: list[Field]) -> dict[str, str | None]:
    """A field is left out of the last column only if another column holds it exactly."""
    row: dict[str, str | None] = {}
    rest = fields = [field for field in fields if field.value]
    for column in (*COLUMNS, "last_page"):
        if column == "isbn" and row["type"] != "book":  # a chapter's ISBN is its book's
            continue
        found = _values(column, fields)
        row[column] = "; ".join(value for _, values in found for value in values) or None
        held = [field for field, values in found if _is_whole(column, field, values)]
        rest = [field for field in rest if field not in held]
    pages = [row["pages"], row.pop("last_page")]
    row["pages"] = re.sub(" ?[-–]+ ?", "-", "-".join(filter(None, pages))) or None
    listed = json.dumps({"fields": rest}, ensure_ascii=False)
    return {column: row.get(column) for column in COLUMNS} | {REST: listed if rest else None}


def _values(column: str, fields: list[Field]) -> list[tuple[Field, list[str]]]:
    """The fields of the first tag that can fill this column, with what each gives it."""
    tags = TAGS[fields[0].form] if fields else {}
    for tag in tags.get(column, tags.get("issn", []) if column == "isbn" else []):  # RIS has one tag for both
        found = [(field, _read(column, field)) for field in fields if field.tag == tag]
        if found := [(field, values) for field, values in found if values]:
            return found if column in ("authors", "issn") else found[:1]
    return []


def _read(column: str, field: Field) -> list[str]:
    if column == "type" and field.form != "bibtex":
        return [next((name for name, codes in TYPES.items() if field.value in codes), "misc")]
    if column == "authors" and field.form == "bibtex":
        return list(map(from_latex, _AND.split(field.value)))
    if column == "authors":
        return [_AUTHORS_EMAIL.sub("", field.value)]
    if column in _SHAPES:
        return re.findall(_SHAPES[column], field.text)[: None if column == "issn" else 1]
    return [field.text]


def _is_whole(column: str, field: Field, values: list[str]) -> bool:
    if column == "type" and field.form != "bibtex":
        return field.form == "wos" or field.value == TYPES[values[0]][0]
    return field.value in (" and ".join(values), "; ".join(values))


def exported_fields(row: Mapping[str, str]) -> list[Field]:
    """Those of a row, and after them those of the records that were merged into it, each once."""
    fields, decoder = [], json.JSONDecoder()
    text = " | ".join(filter(None, [row.get(REST), row.get(f"{REST}_other")]))
    while text:
        listed, end = decoder.raw_decode(text)
        fields += [Field(*field) for field in listed["fields"]]
        text = text[end:].lstrip(" |")
    return list(dict.fromkeys(fields))
