"""Small marks that tell apart texts which otherwise read alike: a size, a dose, a flat's letter, a compass point."""

from functools import reduce
from operator import or_

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Coded, Compare, Floats, Rows, Scores, Statistics, Table

from .scoring import Longs

_ROUNDING = 0.05  # by which one amount differs between two scales: 12 oz are sold as 340 g or 355 ml
_WORD_EDGE = r"(?-u:\b)"
_SIZE = r"(x{0,3}[sl]|m|[0-9]{1,2}(?:\.5)?)(?:mall|edium|arge)?"
_SIZES = {
    "size": [rf"{_WORD_EDGE}size:? {_SIZE}(?:$|[ ,)])", f"^{_SIZE}$", "(?: -|,) (x{0,3}[sl]|m)(?:mall|edium|arge)?$"]
}
_DOOR = r"([0-9]+[a-z]?|[a-z][0-9]*)"
_PREMISES = {
    "unit": [rf"(?:(?:{_WORD_EDGE}(?:apt|unit|ste|flat|rm|room|lot) +#? ?|# ?){_DOOR}){_WORD_EDGE}"],
    "door": [rf"(?:^|[^0-9a-z#])(?:[0-9]+ ?([a-df-mo-rt-vx-z])|[0-9]+([ensw])){_WORD_EDGE}"],
    "compass": [r"(?:^|[0-9a-z] )([nsew]|[ns][ew])(?: |$)"],
}


@frozen
class SameQuantities:
    """0 if two texts differ in an amount, such as a weight, a dose, a count or a clothing size, and 1 if they agree.

    Units convert. Missing unless both give an amount of one dimension.
    """

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.coded(*attributes)
        texts = column.values.str.to_lowercase()
        return _compare_marks(column, pl.concat([textkit.quantities(texts), _labels(texts, _SIZES)]))


@frozen
class SamePremises:
    """0 if two addresses differ in their unit, the letter of their number or their compass point, and 1 if they agree.

    Missing unless both give one of these. It reads the short spellings: apt, ste, n, sw.
    """

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = table.coded(*attributes)
        texts, (unit, *others) = column.values.str.to_lowercase(), _PREMISES.items()
        streets = texts.str.replace_all(unit[1][0], "")
        return _compare_marks(column, pl.concat([_labels(texts, dict([unit])), _labels(streets, dict(others))]))


def _labels(texts: pl.Series, patterns: dict[str, list[str]]) -> pl.DataFrame:
    """In the form of `textkit.quantities`: what the groups of each dimension's patterns first find, as a number."""
    found = []
    for dimension, ways in patterns.items():
        places = reduce(or_, map(texts.str.contains, ways)).arg_true()  # as one pattern they are several times as slow
        label = pl.coalesce(pl.all()).str.strip_chars_start("0")
        amounts = texts.gather(places).str.extract_groups("|".join(ways)).struct.unnest().select(label.hash() // 2**12)
        frame = pl.DataFrame({"place": places, "amount": amounts.to_series().cast(pl.Float64)})
        found.append(frame.select("place", dimension=pl.lit(dimension), amount="amount", scale=pl.lit(0, pl.Int32)))
    return pl.concat(found)


def _compare_marks(column: Coded, marks: pl.DataFrame) -> Compare:
    marks = marks.with_columns(pl.col("dimension").rank("dense").cast(pl.Int32)).sort("place")
    offsets = np.searchsorted(marks["place"].to_numpy(), np.arange(len(column.values) + 1))
    dimensions, amounts, scales = (marks[name].to_numpy().copy() for name in ("dimension", "amount", "scale"))

    def compare(left: Rows, right: Rows) -> Scores:
        scores = np.full(len(left), np.nan, np.float32)
        if len(amounts):
            _compare(offsets, dimensions, amounts, scales, column.codes.take(left), column.codes.take(right), scores)
        return scores

    return compare


@textkit.kernel
def _compare(
    offsets: Longs,
    dimensions: Rows,
    amounts: Floats,
    scales: Rows,
    left: Rows,
    right: Rows,
    scores: NDArray[np.float32],
) -> None:
    """Two texts differ if each has a mark of its own in one dimension. Sets of dimensions are held as bits."""
    for pair in range(len(scores)):
        textkit.look_ahead(offsets, amounts, left, pair)
        textkit.look_ahead(offsets, amounts, right, pair)
        for side in (left, right):
            coming = offsets[side[min(pair + textkit.AHEAD // 2, len(side) - 1)]]
            textkit.prefetch(dimensions, coming)
            textkit.prefetch(scales, coming)
        shared, differing = 0, -1
        if offsets[left[pair]] == offsets[left[pair] + 1] or offsets[right[pair]] == offsets[right[pair] + 1]:
            continue
        for own, other in ((left[pair], right[pair]), (right[pair], left[pair])):
            unmatched = 0
            for at in range(offsets[own], offsets[own + 1]):
                found = False
                for there in range(offsets[other], offsets[other + 1]):
                    slack = 0.0 if scales[at] == scales[there] else _ROUNDING * max(amounts[at], amounts[there])
                    found |= dimensions[at] == dimensions[there] and abs(amounts[at] - amounts[there]) <= slack
                shared |= found
                unmatched |= (not found) << dimensions[at]
            differing &= unmatched
        if differing or shared:
            scores[pair] = 0 if differing else 1
