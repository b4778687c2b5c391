"""Pairs of rows with nearly the same name, found by sorted neighbourhood in a sample of the tables."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen

import barm_textkit as textkit
from barm_core import Input, Mask, Plan, PositioningMatrix, Statistics, load, stack

from .sampling import flat_text

_RUNS, _RUN_ROWS = 20, 200  # the sample: runs of rows that are neighbours in the order of their names
_WINDOW, _MOST_PAIRS, _RANDOM_PAIRS = 32, 12_000, 4000
_SAME_NAME = 0.7  # the cosine of their 3-grams
_CROWD = 10  # namesakes


@frozen(eq=False)
class Namesakes:
    """`pairs` lists each from both of its rows. `random` pairs those rows with others of them that have other names.

    `share` is that of the rows which have a namesake; in a link, on the side where it is higher.
    """

    pairs: PositioningMatrix
    random: PositioningMatrix
    share: float

    @classmethod
    def among(cls, pools: Sequence[Input], plan: Plan, linking: bool) -> Self:
        chosen = _runs_by_name(pools, plan)
        parts = [chosen.filter(source=source) for source in range(len(pools))]
        inputs = [Input(given.name, given.frame[part["member"]]) for given, part in zip(pools, parts, strict=True)]
        apart = tuple(evolve(source, id=None, duplicates=False) for source in plan.sources)  # identical rows count too
        table = stack(inputs, evolve(plan, sources=apart), linking)
        by_name = load("value matcher", "shared_trigrams").prepare(table, plan.naming, Statistics())

        def those(pairs: PositioningMatrix, alike: bool) -> PositioningMatrix:
            pairs = pairs[table.source[pairs.left] != table.source[pairs.right]] if linking else pairs
            return pairs[(by_name(pairs.left, pairs.right) >= _SAME_NAME) == alike]

        rows = table.members["row"].to_numpy()[pl.concat(parts)["place"].arg_sort()]
        ends = zip(*((rows[:-step], rows[step:]) for step in range(1, _WINDOW + 1)), strict=True)
        found = those(PositioningMatrix(table, *map(np.concatenate, ends)), alike=True)
        pairs = PositioningMatrix(table, np.append(found.left, found.right), np.append(found.right, found.left))
        has_one = np.bincount(pairs.left, minlength=len(table)) > 0
        share = max(has_one[side].sum() / max(side.stop - side.start, 1) for side in table.sides)
        drawn = np.random.default_rng(0).choice(len(found), (2, _RANDOM_PAIRS if len(found) else 0))
        is_swapped = table.source[found.left] > table.source[found.right]
        first, second = np.where(is_swapped, [found.right, found.left], [found.left, found.right])
        random = those(PositioningMatrix(table, first[drawn[0]], second[drawn[1]]), alike=False)
        return cls(pairs[pairs.left % (len(pairs) // _MOST_PAIRS + 1) == 0], random, float(share))

    @property
    def in_crowd(self) -> Mask:
        """The pairs of rows with many namesakes, if those are most of the rows that have any. Otherwise none."""
        counts = np.bincount(self.pairs.left)
        many: Mask = counts[self.pairs.left] >= _CROWD
        return many & (2 * np.sum(counts >= _CROWD) > np.count_nonzero(counts))


def _runs_by_name(pools: Sequence[Input], plan: Plan) -> pl.DataFrame:
    """The `source` and `member` of each chosen row, with its `place` in the order of their names."""

    def names(source: int) -> pl.DataFrame:
        headers = [header for name in plan.naming for header in plan.sources[source].columns.get(name, ())]
        texts = [flat_text(pools[source], header) for header in headers]
        joined = pl.select(pl.concat_str(texts or [pl.lit(None, pl.String)], ignore_nulls=True)).to_series()
        letters = textkit.rewritten(
            joined, lambda part: part.str.head(60).str.to_lowercase().str.replace_all(r"\W", "")
        )
        return pl.select(name=letters).with_row_index("member").with_columns(source=source).filter(pl.col("name") != "")

    ordered = pl.concat(map(names, range(len(pools)))).sort("name", "member", "source").with_row_index("place")
    return ordered.filter(pl.col("place") % max(len(ordered) // _RUNS, 1) < _RUN_ROWS)
