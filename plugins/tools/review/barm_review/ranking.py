"""Records in the order of a column: of its dates, times or numbers, or with yes above no."""

import polars as pl

from barm_core import BarmError, Floats

from .fields import Field, standardised

_CLOCK = r"(?i)(?<hour>\d{1,2}):(?<minute>\d{2})(?::(?<second>\d{2}(?:\.\d+)?))?\s*(?<half>[ap]\.?m)?"
_TRUTHS = dict.fromkeys(
    ["1", "true", "t", "yes", "y", "on", "x", "✓", "ja", "j", "oui", "si", "sí", "wahr", "vrai"], 1.0
)
_TRUTHS |= dict.fromkeys(["0", "false", "f", "no", "n", "off", "nein", "non", "nee", "falsch", "faux"], 0.0)
_ZONE = r":\d{2}(?:\.\d+)?\s*(?<sign>[+-])(?<hours>\d{2}):?(?<minutes>\d{2})?$"


def magnitudes(field: Field, rule: str) -> Floats:
    """A number per record that is higher the later its date or the larger its number, and NaN if it has neither."""
    text = field.text.set(field.is_empty, None)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.count() < text.count():
        # Each table has its own order of day and month, and its own sign for decimals.
        parts = text.to_frame().with_columns(field.run.table.members["source"]).partition_by("source")
        readings = (pl.concat([read(part.to_series()) for part in parts]) for read in (_seconds, _amounts))
        numbers = max(readings, key=pl.Series.count)
    if text.count() and not numbers.count():
        raise BarmError(
            f"{field.name!r} holds no dates or numbers, but {text.drop_nulls()[0]!r}; name another column for {rule}"
        )
    return numbers.cast(pl.Float64).to_numpy()


def truths(field: Field, rule: str) -> Floats:
    """1 for a yes, 0 for a no, and NaN for a gap."""
    words = field.text.str.to_lowercase()
    found = words.replace_strict(_TRUTHS, default=None, return_dtype=pl.Float64)
    if len(odd := field.text.filter(found.is_null() & ~field.is_empty)):
        raise BarmError(f"{field.name!r} holds {odd[0]!r}, and {rule} takes yes or no; mend it, or choose another rule")
    return found.to_numpy()


def _amounts(text: pl.Series) -> pl.Series:
    return standardised("number", text).cast(pl.Float64, strict=False)


def _seconds(text: pl.Series) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

    day = (standardised("date", text) + "-01-01").str.head(10).str.to_date("%Y-%m-%d", strict=False)
    clock, zone = (text.str.extract_groups(pattern).struct.unnest() for pattern in (_CLOCK, _ZONE))
    is_late = pl.col("half").str.contains("[pP]")
    hour = pl.when(is_late.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * is_late)
    ahead = (60 * number("hours") + number("minutes")) * pl.when(sign="-").then(-1).otherwise(1)
    time = clock.hstack(zone).select(60 * (60 * hour + number("minute") - ahead) + number("second")).to_series()
    return day.dt.epoch("s") + time
