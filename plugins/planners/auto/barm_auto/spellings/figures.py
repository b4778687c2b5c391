"""Dates, numbers, durations, and where in a journal a paper stands."""

import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Statistics

from ..vocabulary import PLACEHOLDER_DATES
from .cells import only_where, without

Weights = NDArray[np.int64]

SERIAL_DATE = r"^([0-6][0-9]{4})(?:[.,][0-9]+)?$"  # a spreadsheet's count of days, from 1927 on
DURATION = (
    r"^(?:(\d\d?):)?(?:(\d+) ?(?::|h[ours.]*|m[inutes.]*) ?)?(\d+) ?(?:[ms][econdsinut.]*)?$"  # 3:58, 1 hr 45 min
)
POINT = r"^(?:point ?)?[(\[]?(-?[0-9]{1,3}\.[0-9]{2,})(?:[,;] ?| )(-?[0-9]{1,3}\.[0-9]{2,})[)\]]?$"
_SERIAL_OF_1970 = 25569
_RANGE_AS_DATE = r"^(?:[0-9]{1,2}-[a-z]{3}|[a-z]{3}-[0-9]{2})$"  # a spreadsheet turns 1-11 into 01-Nov


def serials_as_dates(text: pl.Series) -> pl.Series:
    days = text.str.extract(SERIAL_DATE).cast(pl.Int32)
    return (days - _SERIAL_OF_1970).cast(pl.Date).cast(pl.String).fill_null(text)


def date(text: pl.Series, statistics: Statistics | None, counts: Weights | None, latest: int = 2049) -> pl.Series:
    """ISO 8601, as far as it is known. What is no date stays as it is."""
    parts = [pl.col(part).cast(pl.String).str.zfill(2) for part in ("year", "month", "day")]
    joined = pl.concat_str(parts, separator="-", ignore_nulls=True)
    dates = textkit.parse_dates(serials_as_dates(text), statistics, counts, latest).select(joined).to_series()
    dates = dates.zip_with(dates != "", text)
    return without(dates, dates.is_in(PLACEHOLDER_DATES) | dates.str.contains("^(?:0+|000[01].*|0*-00-00)$"))


def birth_date(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    return date(text, statistics, counts, latest=datetime.date.today().year)


def number(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    return textkit.parse_numbers(text, statistics, counts).cast(pl.String).str.strip_suffix(".0")


def not_zero(text: pl.Series, statistics: Statistics | None, counts: Weights | None) -> pl.Series:
    return number(text, statistics, counts).replace("0", None)


def point(text: pl.Series) -> pl.Series:
    """Latitude, a space and longitude. Well-known text, as in POINT(-0.13 51.5), has them the other way round."""
    first, second = text.str.extract_groups(POINT).struct.unnest().cast(pl.Float64).cast(pl.String)
    return (second + " " + first).zip_with(text.str.starts_with("point"), first + " " + second).replace("0.0 0.0", None)


def duration(text: pl.Series) -> pl.Series:
    """A count of its smallest unit: 3:58 and 3m58s are 238, and 1 hr 45 min is 105."""
    parts = text.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64)
    first, second, last = parts.get_columns()
    total = (first * 3600 + second * 60).fill_null(second.fill_null(first) * 60).fill_null(0) + last
    return total.cast(pl.String).str.strip_suffix(".0").replace("0", None)


def first_page(text: pl.Series) -> pl.Series:
    """Databases agree on where a paper starts, and shorten its end each in their own way. S12 is 12."""
    text = without(text, text.str.contains(rf"{_RANGE_AS_DATE}|^art|^[0-9]+ ?pp\b"))  # an article's number, a length
    return text.str.extract("0*([1-9][0-9]*)").fill_null(text.str.extract(r"^([ivxl]+)\b"))


def volume(text: pl.Series) -> pl.Series:
    """The first number, unless it is a supplement's or is what is left of (Suppl. 1)."""
    text = without(text, text.str.contains(rf"{_RANGE_AS_DATE}|^[^(]*\)$"))
    text = only_where(text, text.str.contains("s"), lambda some: some.str.replace(r"(?:sup|\bs[0-9]).*", ""))
    return text.str.extract("0*([1-9][0-9]*)")
