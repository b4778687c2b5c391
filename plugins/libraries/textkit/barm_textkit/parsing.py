"""Dates and numbers as people write them. What one value leaves open is decided by its whole column."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import Coded, Counts, Rows, Statistics

Weights = NDArray[np.int64]

_MONTHS = {
    1: "jan|ene|gen|jän",
    2: "feb|fév|fev",
    3: "mar|mär|mrz|maa|mrt",
    4: "apr|avr|abr",
    5: "may|mai|mag|mei",
    6: "jun|juin|giu",
    7: "jul|juil|lug",
    8: "aug|aoû|aou|ago",
    9: "sep|set",
    10: "oct|okt|ott|out",
    11: "nov",
    12: "dec|déc|dez|dic",
}
_MONTH_NUMBERS = {name: number for number, names in _MONTHS.items() for name in names.split("|")}
_MONTH = rf"(?<month>{'|'.join(_MONTH_NUMBERS)})\p{{L}}{{0,7}}"
_DAY, _YEAR, _GAP = r"(?<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?<year>\d{4}|\d\d)", r"(?: de |[-/., ]+)"
_TIME = r"(?:t|,? +(?:at )?)\d\d?:\d\d.*?(?<year> \d{4})?$"  # the C library writes the year after the time
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_UNORDERED = rf"(?<first>\d\d?){_GAP}(?<second>\d\d?){_GAP}{_YEAR}"
_SPELLINGS = [
    r"(?<year>\d{4})[-/. 年년] ?(?<month>\d\d?)(?:[-/. 月월] ?(?<day>\d\d?))?[月日월일]?",
    _UNORDERED,
    r"(?<year>(?:1[5-9]|20)\d\d)(?<month>\d\d)(?<day>\d\d)",
    rf"{_DAY}(?: of)?{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"(?<year>\d{{4}}){_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
    rf"{_MONTH}{_GAP}{_YEAR}",
    rf"(?<month>\d\d?){_GAP}(?<year>\d{{4}})",
    r"\D{0,12}(?<year>[12]\d{3})(?:[.,]00?)?\D{0,3}",
    r"'(?<year>\d\d)",
]
_PARTS = ["year", "month", "day"]
_NUMBER = r"^(?:[^\d.,-]{0,4}|\p{L}{2,3}\. ?)(-?[^\d.,\s]?[\d.,]*\d(?:[eE][-+]?\d+)?)\D{0,8}$"
_OWED = r"^[^\d(]{0,4}\(([^-]+)\)$"  # accountants write a negative amount in brackets
_THOUSANDS_GAP = r"\b[ '’\u00a0\u2009\u202f](\d{3})"


def parse_dates(
    values: pl.Series, statistics: Statistics | None = None, counts: Weights | None = None, latest: int = 2049
) -> pl.DataFrame:
    """`year`, `month` and `day` of each value, null where it has none. Impossible dates are kept as written.

    01/02/2003 is read in the order that most of the column's other values prove. If none does, it is read day first,
    unless written with slashes. Two-digit years fall in the century that ends with `latest`. With `statistics`, all
    partitions have a say. `counts` says how many rows each value stands for.
    """
    coded = Coded.distinct(values)
    rows = np.bincount(coded.codes, counts, len(coded.values)).astype(np.int64)
    text = pl.first().str.to_lowercase().str.replace(_TIME, "${year}").str.replace(_WEEKDAY, "").str.strip_chars(" .,")
    texts = coded.values.to_frame("text").select_seq(text).to_series()
    unread = np.flatnonzero(texts.str.contains(r"^0[0\W]*$").eq_missing(False))  # 00/00/00 stands for no date
    dates = np.zeros((len(_PARTS), len(texts)), np.int32)
    has_names = texts.str.contains("|".join(_MONTH_NUMBERS)).any()  # their patterns are slow to compile
    for spelling in (spelling for spelling in _SPELLINGS if has_names or _MONTH not in spelling):
        groups = texts[unread].str.extract_groups(f"^{spelling}$".replace(r"\d", "[0-9]")).struct.unnest()
        if groups["year"].count():
            real = groups["year"].str.contains("^00..").eq_missing(False)  # and so do 0000-00-00 and 0001-01-01
            places = unread[real.to_numpy()]
            parts = {group.name: _as_numbers(group.filter(real), named=_MONTH in spelling) for group in groups}
            if spelling is _UNORDERED:
                parts |= _in_column_order(parts, coded.values[places], rows[places], statistics)
            parts["year"] = np.where(parts["year"] >= 100, parts["year"], latest - (latest - parts["year"]) % 100)
            for date, part in zip(dates, _PARTS, strict=True):
                date[places] = parts.get(part, 0)
            unread = unread[groups["year"].is_null().to_numpy()]
        if not len(unread):
            break
    columns = map(pl.Series, _PARTS, dates.take(coded.codes, axis=1))
    return pl.DataFrame([column.set(column == 0, None) for column in columns])


def _as_numbers(group: pl.Series, named: bool) -> Rows:
    """0 where it is missing. `named` says that months are written as words."""
    if named and group.name == "month":
        group = group.replace_strict(_MONTH_NUMBERS)
    numbers = group.cast(pl.Int32)
    return (numbers.fill_null(0) if numbers.has_nulls() else numbers).to_numpy()


def _in_column_order(
    parts: dict[str, Rows], written: pl.Series, rows: Weights, statistics: Statistics | None
) -> dict[str, Rows]:
    first, second = parts["first"], parts["second"]
    lead = _lead(f"date order of {written.name}", statistics, *(int(rows[day > 12].sum()) for day in (first, second)))
    usual = lead > 0 if lead else ~written.str.contains("/").to_numpy()
    day_first = np.where((first > 12) != (second > 12), first > 12, usual)
    return {"month": np.where(day_first, second, first), "day": np.where(day_first, first, second)}


def parse_numbers(values: pl.Series, statistics: Statistics | None = None, counts: Weights | None = None) -> pl.Series:
    """The number in each value, without its currency or unit; null where there is not exactly one.

    In 1,234 the comma is the decimal sign if more of the column's values prove that than prove the point.
    `statistics` and `counts` are as for dates.
    """
    text = values.str.replace_all(_THOUSANDS_GAP, "${1}").str.replace("\u2212", "-")
    text = text.str.replace(_OWED, "-${1}")
    number = text.str.extract(_NUMBER).str.replace(r"^(-?)[^\d.,-]", "${1}")
    comma, point = number.str.contains(_proof(",", "[.]")), number.str.contains(_proof("[.]", ","))
    proofs = (int(_weights(values, counts).filter(proven).sum()) for proven in (comma, point))
    usual = _lead(f"decimal sign of {values.name}", statistics, *proofs) > 0
    by_comma = (comma | ~point if usual else comma & ~point).fill_null(False)
    plain = number.str.replace_many({".": "", ",": "."}).zip_with(by_comma, number.str.replace_all(",", ""))
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(numbers.is_infinite(), None)


def _proof(decimal: str, thousands: str) -> str:
    """Matches the numbers that make sense only with these signs."""
    return rf"{decimal}(?:\d\d?|\d{{4,}})(?:[eE]|$)|{thousands}\d{{3}}[.,]|^-?(?:0?|\d{{4,}}){decimal}"


def _weights(values: pl.Series, counts: Weights | None) -> pl.Series:
    return pl.Series(np.ones(len(values), np.int64) if counts is None else counts)


def _lead(question: str, statistics: Statistics | None, *proofs: int) -> int:
    """How many more rows prove the first of two readings than the second."""
    seen = Counts(np.arange(2, dtype=np.uint64), np.array(proofs, np.int64), sum(proofs))
    first, second = (statistics.counts(question, seen) if statistics else seen).counts
    return int(first - second)
