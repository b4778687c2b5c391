"""How new each record is, by a column of dates, times or rising numbers."""

import numpy as np
import polars as pl

from barm_core import BarmError, Floats

from .fields import Field, standardised

_CLOCK = r"(?i)(?<hour>\d{1,2}):(?<minute>\d{2})(?::(?<second>\d{2}(?:\.\d+)?))?\s*(?<half>[ap]\.?m)?"
_ZONE = r":\d{2}(?:\.\d+)?\s*(?<sign>[+-])(?<hours>\d{2}):?(?<minutes>\d{2})?$"


def moments(field: Field) -> Floats:
    """A number per record that is higher the newer it is, and lowest if it has no date."""
    text = field.text.set(field.is_empty, None)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.count() < text.count():
        # Each table has its own order of day and month.
        parts = text.to_frame().with_columns(field.run.table.members["source"]).partition_by("source")
        numbers = pl.concat([_seconds(part.to_series()) for part in parts])
    if text.count() and not numbers.count():
        raise BarmError(
            f"{field.name!r} holds no dates, but {text.drop_nulls()[0]!r}; name a date column after newest:"
        )
    return numbers.fill_nan(None).fill_null(-np.inf).to_numpy()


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
