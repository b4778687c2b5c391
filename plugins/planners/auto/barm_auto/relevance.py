"""What each column says about identity, measured on pairs of rows that the other columns vouch for.

Rows with nearly the same name are the candidates. To judge a column, each row takes the candidate that the *other*
columns support best. If the column agrees on those pairs no more often than on random ones, it is unrelated. But
namesakes disagree too, so that verdict needs a reason to believe that the pairs are matches.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

from barm_core import (
    Column,
    Comparison,
    Floats,
    Input,
    Mask,
    MatchingMatrix,
    Plan,
    PositioningMatrix,
    Statistics,
    bounds_of,
    in_parallel,
    load,
    stack,
)

_RUNS, _RUN_ROWS = 20, 200  # the sample: runs of rows that are neighbours in the order of their names
_WINDOW, _MOST_PAIRS = 32, 12_000
_SAME_NAME = 0.7  # cosine
_RANDOM_PAIRS = 4000
_FEWEST = 8  # pairs to judge by
_BY_CHANCE = 0.02  # the share of namesakes that some other column may seem to vouch for
_REPEATING = 1 / 3  # the share of rows with a namesake that is too high for coincidence
_CROWD = 10  # namesakes
_SIGNIFICANT = 3.3  # standard errors
USUALLY = 0.5  # the share of matches that agree on a column which describes the thing
_PLAINLY_ABOVE = 0.2  # chance, however few the pairs


@frozen
class Finding:
    """`agreement` is the share of a column's pairs that agree, and `related` whether they differ from random ones.

    It `separates` variants of one name if they agree on it less than by chance, or if the best supported usually do.
    The pairs are `confirmed` if another column bears them out. Otherwise they only share a name, which says
    something only if names are `repeating` more often than coincidence explains.

    `in_crowds` is the share of all pairs that agree among rows with many namesakes, if most rows are such.
    """

    agreement: float
    related: bool
    separates: bool
    confirmed: bool = False
    repeating: bool = False
    in_crowds: float = 0.0


def measure_columns(samples: Sequence[Input], plan: Plan, linking: bool) -> dict[str, Finding]:
    """A finding for each attribute that the plan compares, and that enough pairs of namesakes both fill."""
    namesakes = _Namesakes.among(samples, plan, linking)
    if len(namesakes.pairs) < _FEWEST:
        return {}
    pairs, rng = namesakes.pairs, np.random.default_rng(0)
    random = PositioningMatrix(pairs.table, *(rng.choice(rows, _RANDOM_PAIRS) for rows in (pairs.left, pairs.right)))
    random = random[random.left != random.right]
    both = PositioningMatrix(pairs.table, np.append(pairs.left, random.left), np.append(pairs.right, random.right))
    evidence_of = _evidence(plan.comparisons, both)
    seen, chance = (
        {names: odds[part] for names, odds in evidence_of.items()} for part in np.s_[: len(pairs), len(pairs) :]
    )
    ranks = {names: _ranks(seen[names], chance[names]) for names in seen}
    # A column's support is the surprisal of its agreement, beyond what any column of many shows now and then.
    support = {names: np.fmax(-np.log((1 - rank) * len(ranks) / _BY_CHANCE), 0) for names, rank in ranks.items()}
    leaning = {names: np.fmax(-np.log(1 - rank) - 1, 0) for names, rank in ranks.items()}
    all_support, all_leaning = sum(support.values()), sum(leaning.values())
    findings: dict[str, Finding] = {}
    in_crowd = namesakes.in_crowd()
    for names, evidence in seen.items():
        is_vouched = all_support - support[names] > 1e-9
        has_vouchers = bool(is_vouched.sum() >= max(2 * _FEWEST, 3 * _BY_CHANCE * len(pairs)))
        usable = ~np.isnan(evidence) & (is_vouched | (not has_vouchers))
        best = _best_of_each(pairs.left, all_leaning - leaning[names], usable)
        if len(best) >= 2 * _FEWEST:  # each pair may be listed from both ends
            finding = _finding(evidence[best], ranks[names][best], _agreeing(chance[names]))
            finding = evolve(finding, in_crowds=_agreeing(evidence[in_crowd]))
            findings |= dict.fromkeys(
                names, evolve(finding, confirmed=has_vouchers, repeating=namesakes.share >= _REPEATING)
            )
    return findings


@frozen(eq=False)
class _Namesakes:
    """Pairs with nearly the same name, listed by their left row. `share` is that of the rows which have one."""

    pairs: PositioningMatrix
    share: float

    @classmethod
    def among(cls, samples: Sequence[Input], plan: Plan, linking: bool) -> Self:
        chosen = _runs_by_name(samples, plan)
        parts = [chosen.filter(source=source) for source in range(len(samples))]
        inputs = [Input(given.name, given.frame[part["member"]]) for given, part in zip(samples, parts, strict=True)]
        apart = tuple(evolve(source, id=None, duplicates=False) for source in plan.sources)  # identical rows count too
        table = stack(inputs, evolve(plan, sources=apart), linking)
        rows = table.members["row"].to_numpy()[pl.concat(parts)["place"].arg_sort()]
        ends = zip(*((rows[:-step], rows[step:]) for step in range(1, _WINDOW + 1)), strict=True)
        near = PositioningMatrix(table, *map(np.concatenate, ends))
        near = near[table.source[near.left] != table.source[near.right]] if linking else near
        by_name = load("value matcher", "shared_trigrams").prepare(table, plan.naming, Statistics())
        alike = near[by_name(near.left, near.right) >= _SAME_NAME]
        left, right = np.append(alike.left, alike.right), np.append(alike.right, alike.left)
        has_one = np.bincount(left, minlength=len(table)) > 0
        share = max(has_one[side].sum() / max(side.stop - side.start, 1) for side in table.sides)
        kept = left % (len(left) // _MOST_PAIRS + 1) == 0
        return cls(PositioningMatrix(table, left[kept], right[kept]), float(share))

    def in_crowd(self) -> Mask:
        """The pairs of rows with many namesakes, if those are most of the rows that have any. Otherwise none."""
        counts = np.bincount(self.pairs.left)
        many: Mask = counts[self.pairs.left] >= _CROWD
        return many & (2 * np.sum(counts >= _CROWD) > np.count_nonzero(counts))


def _runs_by_name(samples: Sequence[Input], plan: Plan) -> pl.DataFrame:
    """The `source` and `member` of each chosen row, with its `place` in the order of their names."""

    def names(source: int) -> pl.DataFrame:
        headers = [header for name in plan.naming for header in plan.sources[source].columns.get(name, ())]
        texts = [text.list.join(" ") if text.dtype == pl.List else text for text in map(samples[source].text, headers)]
        joined = pl.concat_str(texts or [pl.lit(None, pl.String)], ignore_nulls=True)
        letters = joined.str.head(60).str.to_lowercase().str.replace_all(r"\W", "")
        return pl.select(name=letters).with_row_index("member").with_columns(source=source).filter(pl.col("name") != "")

    ordered = pl.concat(map(names, range(len(samples)))).sort("name", "member", "source").with_row_index("place")
    return ordered.filter(pl.col("place") % max(len(ordered) // _RUNS, 1) < _RUN_ROWS)


def _evidence(comparisons: Sequence[Comparison], pairs: PositioningMatrix) -> dict[tuple[str, ...], Floats]:
    """For each attribute, or attributes compared as one, the prior log odds that it adds. NaN where it is missing."""

    def odds(names: tuple[str, ...]) -> Floats:
        steps, statistics = [step for step in comparisons if step.attributes == names], Statistics()
        matchers = [load("value matcher", step.plugin, **step.options) for step in steps]
        values = np.column_stack(
            [each.prepare(pairs.table, names, statistics)(pairs.left, pairs.right) for each in matchers]
        )
        columns = [
            Column(s.name, names, prior=s.prior, bounds=bounds_of(m)) for s, m in zip(steps, matchers, strict=True)
        ]
        total = MatchingMatrix(values, tuple(columns), pairs).prior_log_odds()
        return np.where(np.isnan(values).all(axis=1), np.nan, total)

    compared = list(dict.fromkeys(step.attributes for step in comparisons))
    return dict(zip(compared, in_parallel(odds, compared), strict=True))


def _agreeing(evidence: Floats) -> float:
    return int(np.sum(evidence > 0)) / max(int(np.sum(~np.isnan(evidence))), 1)


def _ranks(seen: Floats, chance: Floats) -> Floats:
    """The share of random pairs that agree less than each pair, with ties counted as half."""
    chance = np.sort(chance[~np.isnan(chance)])
    below = np.searchsorted(chance, seen) + np.searchsorted(chance, seen, "right")
    return np.where(np.isnan(seen), np.nan, (below + 1) / (2 * len(chance) + 2))


def _best_of_each(rows: NDArray[np.int32], support: Floats, usable: Mask) -> NDArray[np.intp]:
    """The place of each row's best usable pair, the best supported first."""
    order = np.flatnonzero(usable)
    order = order[np.argsort(-support[order], kind="stable")]
    return order[np.sort(np.unique(rows[order], return_index=True)[1])]


def _finding(evidence: Floats, ranks: Floats, by_chance: float) -> Finding:
    """Of pairs in the order of their support. Matches may be few, so the best supported are also tested alone."""
    sizes = [size for part in (1, 4, 16, 64) if (size := len(ranks) // part) >= 2 * _FEWEST]
    # A rank-sum test, in which each pair may count twice.
    errors = [(ranks[:size].mean() - 0.5) / np.sqrt((2 / size + 1 / _RANDOM_PAIRS) / 12) for size in sizes]
    above = [_agreeing(evidence[:size]) for size, error in zip(sizes, errors, strict=True) if error > _SIGNIFICANT]
    agreement, is_below = _agreeing(evidence), bool(errors[0] < -_SIGNIFICANT)
    related = bool(above) or is_below or agreement > by_chance + _PLAINLY_ABOVE
    return Finding(agreement, related, separates=is_below or max(above, default=0) >= USUALLY)
