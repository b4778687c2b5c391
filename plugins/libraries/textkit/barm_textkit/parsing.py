"""Dates and numbers as people write them. What one value leaves open is decided by its whole column."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from barm_core import Counts, Statistics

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
    text = pl.col("value").str.to_lowercase().str.replace(_TIME, "${year}").str.replace(_WEEKDAY, "")
    rest = pl.DataFrame({"value": values, "rows": _weights(values, counts)}).drop_nulls().group_by("value").sum()
    rest = rest.with_columns(text=text.str.strip_chars(" .,"))
    rest = rest.filter(~pl.col("text").str.contains(r"^0[0\W]*$"))  # 00/00/00 stands for no date
    found = []
    for spelling in _SPELLINGS:
        groups = pl.col("text").str.extract_groups(f"^{spelling}$".replace(r"\d", "[0-9]"))
        parts = rest.with_columns(groups).unnest("text")
        rest = rest.filter(parts["year"].is_null())
        parts = parts.filter(~pl.col("year").str.contains("^00.."))  # and so do 0000-00-00 and 0001-01-01
        if spelling is _UNORDERED:
            parts = _in_column_order(parts, values.name, statistics)
        elif _MONTH in spelling:
            parts = parts.with_columns(pl.col("month").replace_strict(_MONTH_NUMBERS, return_dtype=pl.Int32))
        found.append(parts.select("value", *(pl.col(part).cast(pl.Int32) for part in _PARTS if part in parts.columns)))
        if rest.is_empty():
            break
    year = pl.col("year")
    dates = pl.concat(found, how="diagonal").with_columns(
        year=pl.when(year >= 100).then(year).otherwise(latest - (latest - year) % 100),
        month=pl.col("month").replace(0, None),
        day=pl.col("day").replace(0, None),
    )
    return values.to_frame("value").join(dates, on="value", how="left", maintain_order="left").select(_PARTS)


def _in_column_order(parts: pl.DataFrame, column: str, statistics: Statistics | None) -> pl.DataFrame:
    first, second = pl.col("first").cast(pl.Int32), pl.col("second").cast(pl.Int32)
    proofs = (int(parts.filter(day > 12)["rows"].sum()) for day in (first, second))
    lead = _lead(f"date order of {column}", statistics, *proofs)
    usual = pl.lit(lead > 0) if lead else ~pl.col("value").str.contains("/")
    day_first = pl.when((first > 12) != (second > 12)).then(first > 12).otherwise(usual)
    return parts.with_columns(
        month=pl.when(day_first).then(second).otherwise(first), day=pl.when(day_first).then(first).otherwise(second)
    )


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
