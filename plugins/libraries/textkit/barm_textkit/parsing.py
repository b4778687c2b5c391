"""Dates and numbers as people write them. What one value leaves open is decided by its whole column."""

import polars as pl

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
_TIME = r"(?:t|,? +(?:at )?)\d\d?:\d\d.*$"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_UNORDERED = rf"(?<first>\d\d?){_GAP}(?<second>\d\d?){_GAP}{_YEAR}"
_SPELLINGS = [
    r"(?<year>\d{4})[-/. ](?<month>\d\d?)(?:[-/. ](?<day>\d\d?))?",
    r"(?<year>(?:1[5-9]|20)\d\d)(?<month>\d\d)(?<day>\d\d)",
    rf"{_DAY}(?: of)?{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"(?<year>\d{{4}}){_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
    rf"{_MONTH}{_GAP}{_YEAR}",
    rf"(?<month>\d\d?){_GAP}(?<year>\d{{4}})",
    r"\D{0,12}(?<year>[12]\d{3})(?:\.0)?\D{0,3}",
    r"'(?<year>\d\d)",
]
_PARTS = ["year", "month", "day"]


def parse_dates(values: pl.Series) -> pl.DataFrame:
    """`year`, `month` and `day` of each value, null where it has none. Impossible dates are kept as written.

    01/02/2003 is read in the order that most of the column's other values prove. If none does, it is read day first,
    unless written with slashes. Two-digit years fall in 1950-2049.
    """
    rest = pl.DataFrame({"value": values.drop_nulls().unique()}).with_columns(
        text=pl.col("value").str.to_lowercase().str.replace(_TIME, "").str.replace(_WEEKDAY, "").str.strip_chars(" .,")
    )
    found = []
    for spelling in [_SPELLINGS[0], _UNORDERED, *_SPELLINGS[1:]]:
        parts = rest.with_columns(pl.col("text").str.extract_groups(f"^{spelling}$".replace(r"\d", "[0-9]"))).unnest(
            "text"
        )
        rest = rest.filter(parts["year"].is_null())
        parts = parts.drop_nulls("year")
        if spelling is _UNORDERED:
            parts = _in_column_order(parts)
        elif _MONTH in spelling:
            parts = parts.with_columns(pl.col("month").replace_strict(_MONTH_NUMBERS, return_dtype=pl.Int32))
        found.append(parts.select("value", *(pl.col(part).cast(pl.Int32) for part in _PARTS if part in parts.columns)))
        if rest.is_empty():
            break
    year = pl.col("year")
    dates = pl.concat(found, how="diagonal").with_columns(
        year=pl.when(year >= 100).then(year).when(year >= 50).then(year + 1900).otherwise(year + 2000),
        month=pl.col("month").replace(0, None),
        day=pl.col("day").replace(0, None),
    )
    return values.to_frame("value").join(dates, on="value", how="left", maintain_order="left").select(_PARTS)


def _in_column_order(parts: pl.DataFrame) -> pl.DataFrame:
    first, second = pl.col("first").cast(pl.Int32), pl.col("second").cast(pl.Int32)
    lead = (first > 12).sum().cast(pl.Int64) - (second > 12).sum()
    usual = pl.when(lead == 0).then(~pl.col("value").str.contains("/")).otherwise(lead > 0)
    day_first = pl.when((first > 12) != (second > 12)).then(first > 12).otherwise(usual)
    return parts.with_columns(
        month=pl.when(day_first).then(second).otherwise(first), day=pl.when(day_first).then(first).otherwise(second)
    )


def parse_numbers(values: pl.Series) -> pl.Series:
    """The number in each value, without its currency or unit; null where there is not exactly one.

    The comma is the decimal sign if more of the column's values prove that than prove the point.
    """
    text = values.str.replace_all(r"(\d)[ '\u00a0\u202f](\d{3})", "${1}${2}").str.replace("\u2212", "-")
    number = text.str.extract(r"^(?:[^\d.,-]{0,4}|\p{L}{2,3}\. ?)(-?[^\d.,\s]?[\d.,]*\d(?:[eE][-+]?\d+)?)\D{0,8}$")
    number = number.str.replace(r"^(-?)[^\d.,-]", "${1}")
    comma = number.str.contains(r",(?:\d\d?|\d{4,})$|\.\d{3}[.,]|^-?0,").sum()
    point = number.str.contains(r"\.(?:\d\d?|\d{4,})$|,\d{3}[.,]|^-?0\.").sum()
    plain = number.str.replace_many({".": "", ",": "."} if comma > point else {",": ""})
    return plain.cast(pl.Float64, strict=False)
