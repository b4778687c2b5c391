"""One standard spelling per value, so that files saved in different ways give the same table."""

import html
from functools import partial

import polars as pl

import barm_textkit as textkit
from barm_core import OR, Statistics

from ..vocabulary import PLACEHOLDERS
from . import codes, figures, ideographs, lists, names, places
from .cells import Respell, only_where, without
from .figures import Weights, serials_as_dates

__all__ = ["serials_as_dates", "standardise"]

_ALSO_NAMES = ["Na", "Nan", "Nat", "Nil", "Null", "Blank"]  # placeholders, unless spelt so in a column of names
# The whole column has a say in how these are read.
_READ = {
    "birth_date": figures.birth_date,
    "coordinate": figures.not_zero,
    "date": figures.date,
    "number": figures.number,
    "price": figures.not_zero,
    "year": figures.date,
}
_RESPELL: dict[str, Respell] = {
    "address": places.address,
    "code": codes.codes,
    "country": places.country,
    "country_name": places.country,
    "duration": figures.duration,
    "email": codes.emails,
    "gender": lambda text: text.replace({"male": "m", "man": "m", "female": "f", "woman": "f", "w": "f", "u": None}),
    "generation": names.generation,
    "given_name": names.given_name,
    "house_number": codes.code,
    "identifier": codes.identifiers,
    "issn": codes.issns,
    "issue": figures.volume,
    "link": codes.links,
    "organisation": names.organisations,
    "pages": figures.first_page,
    "person_name": names.person_names,
    "phone": codes.phones,
    "point": figures.point,
    "postcode": places.postcode,
    "quantity": textkit.standard_quantities,
    "region": places.region,
    "surname": names.surname,
    "title": names.titles,
    "unit": places.unit,
    "volume": figures.volume,
}
_UNUSUAL = rf"^[\[{{]|[&{OR.strip()}{ideographs.IDEOGRAPH}]"  # perhaps a list, an escape, several values or ideographs
_ONE_VALUED = {*_READ, "house_number", "postcode"}


def standardise(
    kind: str, values: pl.Series, counts: Weights | None = None, statistics: Statistics | None = None
) -> pl.Series:
    """`counts` says how many rows hold each value, and `statistics` what the column's other partitions hold."""
    if values.dtype == pl.List and kind == "text":  # such as a name's contexts, which their measure takes one by one
        return values
    text = textkit.rewritten(values, partial(_respelt, kind))
    return _READ[kind](text, statistics, counts) if kind in _READ else text


def _respelt(kind: str, values: pl.Series) -> pl.Series:
    if values.dtype == pl.List or values.str.contains(_UNUSUAL).any():
        values = _unlisted(values, first_only=kind in _ONE_VALUED)
        text = only_where(values, values.str.contains("&", literal=True), _unescape).str.to_lowercase()
        text = only_where(text, text.str.contains(OR, literal=True), _without_placeholders)
        text = only_where(text, text.str.contains(ideographs.IDEOGRAPH), ideographs.simplified)
    else:
        text = values.str.to_lowercase()
    is_placeholder = text.is_in(PLACEHOLDERS)
    if kind in ("given_name", "surname") and is_placeholder.any():
        is_placeholder &= ~values.is_in(_ALSO_NAMES)
    text = without(text, is_placeholder)
    return _RESPELL[kind](text) if kind in _RESPELL else text


def _unlisted(values: pl.Series, first_only: bool) -> pl.Series:
    if values.dtype == pl.List:
        return lists.as_cell(values, first_only)
    written = values.str.contains(lists.WRITTEN_LIST)
    return only_where(values, written, lambda cells: lists.as_cell(lists.parsed(cells), first_only))


def _without_placeholders(cells: pl.Series) -> pl.Series:
    items = cells.str.split(OR).list.eval(pl.element().filter(~pl.element().is_in([*PLACEHOLDERS, "[]"])))
    return items.list.join(OR).replace("", None)


def _unescape(text: pl.Series) -> pl.Series:
    text = text.str.replace_all("&(?:amp;)+", "&")  # a page that was escaped twice has &amp;eacute;
    references = text.str.extract_all(r"&#?[[:word:]]{1,31};").explode().drop_nulls().unique()
    return (
        text.str.replace_many({reference: html.unescape(reference) for reference in references})
        if len(references)
        else text
    )
