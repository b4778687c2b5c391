"""Lists of authors, aligned name by name under the paper's rules for a person's name."""

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Compare, Floats, Rows, Scores, Statistics, Table

from .author_parsing import split_authors
from .name_parsing import Names
from .person_names import NameRules
from .shares import Over, share


@frozen
class AuthorList(NameRules):
    """Pairs up the names of two lists one to one, in any order, and divides their scores by the shorter length.

    `over = "both"` divides by the mean length, so that an added author costs.
    """

    over: Over = "shorter"

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        columns = [split_authors(table.values[name]) for name in table.chosen(attributes)]
        authors = pl.concat(columns).sort("row", maintain_order=True)
        names, sizes = Names.parse(authors["name"]), np.bincount(authors["row"].to_numpy(), minlength=len(table))
        starts, alike = np.cumsum(sizes) - sizes, self.among(names)

        def members(rows: Rows) -> pl.DataFrame:
            """A row for each author of each pair's list on one side."""
            lengths = sizes[rows]
            pair, place = np.repeat(np.arange(len(rows)), lengths), np.arange(lengths.sum())
            author = place + (starts[rows] - np.cumsum(lengths) + lengths)[pair]
            return pl.DataFrame({"key": pair << 32 | names.surname[author] + 1, "place": place, "author": author})

        def compare(left: Rows, right: Rows) -> Scores:
            couples = members(left).join(members(right), on="key")  # other surnames would score 0
            scores = alike(couples["author"].to_numpy(), couples["author_right"].to_numpy())
            couples = couples.with_columns(score=scores).filter(scores > 0)
            return share(_aligned(couples, len(left)), sizes[left], sizes[right], self.over)

        return compare


def _aligned(couples: pl.DataFrame, pairs: int) -> Floats:
    """Each pair's total, when the best couples are taken first and no author is in two.

    Each round takes every couple that comes first for both its authors, and drops their other couples.
    """
    totals, one, other = np.zeros(pairs), pl.col("place"), pl.col("place_right")
    couples = couples.sort(-pl.col("score"), one, other)
    while len(couples):
        best = couples.filter(one.is_first_distinct() & other.is_first_distinct())
        totals += np.bincount(best["key"].to_numpy() >> 32, best["score"].to_numpy(), pairs)
        taken = [np.isin(couples[side], best[side], kind="table") for side in ("place", "place_right")]
        couples = couples.filter(~(taken[0] | taken[1]))
    return totals
