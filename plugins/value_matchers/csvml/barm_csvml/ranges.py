"""The paper's similarities of numbers and of dates: 1 - their distance over the range of the whole column."""

import numpy as np
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Floats, Rows, Scores, Statistics, Table

_YEAR, _MONTH, _DAY = range(3)


@frozen
class Number:
    """1 - the difference over the column's range."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        numbers = textkit.parse_numbers(table.text(*attributes), statistics).to_numpy()
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        low, high = statistics.range(f"numbers of {' + '.join(attributes)}", numbers)
        return lambda left, right: _closeness(numbers[left], numbers[right], low, high)


@frozen
class Date:
    """1 - the distance over the column's range, both in years, months or days: the finest unit that both dates have."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        year, month, day = textkit.parse_dates(table.text(*attributes), statistics).fill_null(0).to_numpy().T
        # A month or day that the calendar lacks counts as not given.
        has_month = (month >= 1) & (month <= 12)
        months = ((year - 1970) * 12 + has_month * (month - 1)).astype("datetime64[M]")
        dates = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        has_day = has_month & (dates.astype("datetime64[M]") == months)
        days = np.where(year > 0, months.astype("datetime64[D]").astype(np.float64) + has_day * (day - 1), np.nan)
        precision = np.select([has_day, has_month], [_DAY, _MONTH], _YEAR)
        times = _in_each_unit(days)
        low, high = _in_each_unit(np.array(statistics.range(f"days of {' + '.join(attributes)}", days))).T

        def compare(left: Rows, right: Rows) -> Scores:
            unit = np.minimum(precision[left], precision[right])
            return _closeness(times[unit, left], times[unit, right], low[unit], high[unit])

        return compare


def _in_each_unit(days: Floats) -> Floats:
    """Days since 1970 as three rows: years, months and days since then."""
    dates = np.nan_to_num(days).astype(np.int64).astype("datetime64[D]")
    times = [dates.astype(f"datetime64[{unit}]").astype(np.float64) for unit in "YMD"]
    return np.where(np.isnan(days), np.nan, times)


def _closeness(one: Floats, other: Floats, low: Floats | float, high: Floats | float) -> Scores:
    """A value outside the range, which may be a model's, counts as its end. Without a range, only equality counts."""
    with np.errstate(divide="ignore", invalid="ignore"):
        distance = np.abs(one.clip(low, high) - other.clip(low, high)) / np.subtract(high, low)
    return (1 - np.where(np.less(low, high), distance, np.sign(np.abs(one - other)))).astype(np.float32)
