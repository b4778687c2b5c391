"""One standard spelling per value, so that files saved in different ways give the same table."""

import html
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Statistics

from . import lists
from .vocabulary import LEGAL_FORMS, NUMERALS, PLACEHOLDER_DATES, PLACEHOLDERS, STREETS

Weights = NDArray[np.int64]

SERIAL_DATE = r"^([0-6][0-9]{4})(?:[.,][0-9]+)?$"  # a spreadsheet's count of days, from 1927 on
DURATION = (
    r"^(?:(\d\d?):)?(?:(\d+) ?(?::|h[ours.]*|m[inutes.]*) ?)?(\d+) ?(?:[ms][econdsinut.]*)?$"  # 3:58, 1 hr 45 min
)
_SERIAL_OF_1970 = 25569
# ITU-T E.164: these have one digit or two, and all others three.
_COUNTRY_CODE = "^(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[0-9]{3})0?"
_ALSO_NAMES = ["Na", "Nan", "Nat", "Nil", "Null", "Blank"]  # placeholders, unless spelt so in a column of names
_AS_FLOAT = r"^[0-9]+[.,]00?$|^[0-9](?:[.,][0-9]+)?e\+[0-9]{2}$"
_ONE_VALUED = {"birth_date", "code", "coordinate", "date", "email", "house_number", "identifier", "link", "number"}
_ONE_VALUED |= {"phone", "postcode", "price", "year"}


def standardise(
    kind: str, values: pl.Series, counts: Weights | None = None, statistics: Statistics | None = None
) -> pl.Series:
    """`counts` says how many rows hold each value, and `statistics` what the column's other partitions hold."""
    if values.dtype == pl.List and kind == "text":  # such as a name's contexts, which their measure takes one by one
        return values
    values = _unlisted(values, first_only=kind in _ONE_VALUED)
    text = _only_where(values, values.str.contains("&", literal=True), _unescape).str.to_lowercase()
    is_placeholder = text.is_in(PLACEHOLDERS)
    if kind in ("given_name", "surname"):
        is_placeholder &= ~values.is_in(_ALSO_NAMES)
    text = _without(text, is_placeholder)
    if kind in _READ:
        return _READ[kind](text, statistics, counts)
    return _RESPELL[kind](text) if kind in _RESPELL else text


def _unlisted(values: pl.Series, first_only: bool) -> pl.Series:
    if values.dtype == pl.List:
        return lists.as_cell(values, first_only)
    written = values.str.contains(lists.WRITTEN_LIST)
    return _only_where(values, written, lambda cells: lists.as_cell(lists.parsed(cells), first_only))


def _without(text: pl.Series, unwanted: pl.Series) -> pl.Series:
    return text.set(unwanted, None) if unwanted.any() else text


def _only_where(text: pl.Series, wanted: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Spare the other values a slow change."""
    places = wanted.arg_true()
    return text.clone().scatter(places, change(text.gather(places))) if len(places) else text


def _unescape(text: pl.Series) -> pl.Series:
    text = text.str.replace_all("&(?:amp;)+", "&")  # a page that was escaped twice has &amp;eacute;
    references = text.str.extract_all(r"&#?\w{1,31};").explode().drop_nulls().unique()
    return (
        text.str.replace_many({reference: html.unescape(reference) for reference in references})
        if len(references)
        else text
    )


def _replace_words(text: pl.Series, spellings: dict[str, str]) -> pl.Series:
    # Doubling the spaces gives each word its own two, so that neighbours can both be replaced.
    spaced = (" " + text + " ").str.replace_many([" ", ".", ",", ":"], ["  ", "  ", "  ", "  "])
    return spaced.str.replace_many({f" {word} ": f" {short} " for word, short in spellings.items()})


def _address(text: pl.Series) -> pl.Series:
    return _replace_words(text, STREETS).str.replace_many(["    ", "  "], [" ", " "], leftmost=True).str.strip_chars()


def _title(text: pl.Series) -> pl.Series:
    text = text.str.replace_many({"c++": "cpp", "c#": "csharp", " & ": " and "})
    for numeral, number in NUMERALS.items():
        text = text.str.replace_all(rf"(?-u:\b){numeral}(?-u:\b)", number)
    return text


def _organisation(text: pl.Series) -> pl.Series:
    """L.L.C. and Q-R-Z close up, and the legal form goes."""
    for _ in range(2):
        text = text.str.replace_all(r"\b([a-z])[-.]([a-z])\b", "${1}\1${2}")
    text = _title(text.str.replace_all("\1", "", literal=True))
    return (
        text.str.replace(rf"(?:(?:[ ,]+and)?[ ,]+(?:{'|'.join(LEGAL_FORMS)})\.?)+$", "")
        .str.strip_prefix("the ")
        .str.strip_suffix(".")
    )


def serials_as_dates(text: pl.Series) -> pl.Series:
    days = text.str.extract(SERIAL_DATE).cast(pl.Int32)
    return (days - _SERIAL_OF_1970).cast(pl.Date).cast(pl.String).fill_null(text)


def _date(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    """ISO 8601, as far as it is known. What is no date stays as it is."""
    parts = [pl.col(part).cast(pl.String).str.zfill(2) for part in ("year", "month", "day")]
    joined = pl.concat_str(parts, separator="-", ignore_nulls=True)
    dates = textkit.parse_dates(serials_as_dates(text), statistics, counts).select(joined).to_series()
    dates = dates.zip_with(dates != "", text)
    return _without(dates, dates.is_in(PLACEHOLDER_DATES) | dates.str.contains("^(?:0+|000[01].*|0*-00-00)$"))


def _number(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    return textkit.parse_numbers(text, statistics, counts).cast(pl.String).str.strip_suffix(".0")


def _not_zero(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    return _number(text, statistics, counts).replace("0", None)


def _duration(text: pl.Series) -> pl.Series:
    """A count of its smallest unit: 3:58 and 3m58s are 238, and 1 hr 45 min is 105."""
    parts = text.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64)
    first, second, last = parts.get_columns()
    total = (first * 3600 + second * 60).fill_null(second.fill_null(first) * 60).fill_null(0) + last
    return total.cast(pl.String).str.strip_suffix(".0").replace("0", None)


def _code(text: pl.Series) -> pl.Series:
    """Spreadsheets drop leading zeros, unless told ="007". Runs of one digit fill a field that nobody knew."""
    text = _only_where(text, text.str.contains(_AS_FLOAT), _whole_number)
    text = text.str.replace_many(list(' -./()+="'), [""]).str.strip_chars_start("0")
    return _without(text, text.str.contains("^(?:|9{5,}|1{7,}|x{3,}|1234567890?)$"))


def _whole_number(floats: pl.Series) -> pl.Series:
    """A spreadsheet saves a long code as 4.47946E+11. Its last digits are gone, and many codes share the rest."""
    digits = floats.str.replace_all("[.,]00?$|[.,]|e.*", "")
    length = floats.str.extract(r"e\+(.*)").cast(pl.Int64) + 1
    lost = length - digits.str.len_bytes()
    return _without(digits.str.pad_end(length.fill_null(0), "0"), (lost > 0) & (digits.str.len_bytes() < 10))


def _phone(text: pl.Series) -> pl.Series:
    """The national number: no country code, trunk prefix or extension."""
    abroad = text.str.starts_with("+") | text.str.starts_with("00")
    text = _only_where(_code(text), abroad, lambda numbers: numbers.str.replace(_COUNTRY_CODE, ""))
    text = _only_where(text, text.str.contains("[^0-9]"), lambda odd: odd.str.extract("([0-9]{5,})"))
    return _only_where(text, text.str.len_bytes() == 11, lambda long: long.str.strip_prefix("1"))


def _email(text: pl.Series) -> pl.Series:
    several = text.str.count_matches("@", literal=True) > 1
    text = _only_where(text, several, lambda cells: cells.str.extract(r"([^\s;,|]*@[^\s;,|]*)"))
    return _without(text, text.str.contains(r"^(?:no-?_?e?-?mail|none|unknown|na|test|no-?reply|x+)@"))


def _postcode(text: pl.Series) -> pl.Series:
    zip_plus_four = text.str.len_bytes() == len("12345-6789")
    return _code(_only_where(text, zip_plus_four, lambda long: long.str.replace(r"^(\d{5})-\d{4}$", "${1}")))


# The whole column has a say in how these are read.
_READ = {"birth_date": _date, "date": _date, "year": _date, "number": _number}
_READ |= {"coordinate": _not_zero, "price": _not_zero}
_RESPELL: dict[str, Callable[[pl.Series], pl.Series]] = {
    "address": _address,
    "code": _code,
    "duration": _duration,
    "email": _email,
    "gender": lambda text: text.replace({"male": "m", "man": "m", "female": "f", "woman": "f", "w": "f", "u": None}),
    "house_number": _code,
    "identifier": _code,
    "link": lambda text: text.str.replace(r"^(?:https?://)?(?:www\.)?", ""),
    "organisation": _organisation,
    "phone": _phone,
    "postcode": _postcode,
    "title": _title,
}
