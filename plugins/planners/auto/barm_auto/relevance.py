"""What each column says about identity, measured on pairs of rows that the other columns vouch for.

To judge a column, each row takes the namesake that the *other* columns support best. The column's agreement on those
pairs is then set against its agreement on random ones. `worth.py` decides what follows.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from barm_core import (
    Column,
    Comparison,
    Floats,
    Mask,
    MatchingMatrix,
    PositioningMatrix,
    Rows,
    Statistics,
    bounds_of,
    in_parallel,
    load,
)

from .namesakes import Namesakes

USUALLY = 0.5  # the share of matches that agree on a column which describes the thing
_FEWEST = 16  # rows to judge by
_BY_CHANCE = 0.02  # the share of namesakes that some other column may seem to vouch for
_SIGNIFICANT = 3.3  # standard errors
_PLAINLY_ABOVE = 0.2  # chance, however few the pairs


@frozen(kw_only=True)
class Finding:
    agreement: float  # the share of the best pairs that agree
    in_crowds: float  # the share of all pairs that agree, among rows with many namesakes
    related: bool  # whether the best pairs differ from random ones
    separates: bool  # variants of one name: they agree less than by chance, or the very best pairs usually do
    confirmed: bool  # whether another column bears the pairs out, so that they are more than namesakes


def measure_columns(namesakes: Namesakes, comparisons: Sequence[Comparison]) -> dict[str, Finding]:
    """A finding for each compared attribute that enough namesakes both fill."""
    pairs, random, in_crowd = namesakes.pairs, namesakes.random, namesakes.in_crowd
    if min(len(pairs), len(random)) < _FEWEST:
        return {}
    both = PositioningMatrix(pairs.table, np.append(pairs.left, random.left), np.append(pairs.right, random.right))
    evidence = {names: np.split(odds, [len(pairs)]) for names, odds in _evidence(comparisons, both).items()}
    ranks = {names: _ranks(seen, chance) for names, (seen, chance) in evidence.items()}
    # A column supports a pair by the surprisal of its agreement, and vouches for it past Bonferroni's bound.
    support = {names: np.fmax(-np.log(1 - rank) - 1, 0) for names, rank in ranks.items()}
    vouches = {names: (1 - rank) * len(ranks) < _BY_CHANCE for names, rank in ranks.items()}
    all_support, all_vouches = sum(support.values()), sum(vouches.values())

    findings: dict[str, Finding] = {}
    for names, (seen, chance) in evidence.items():
        is_vouched = all_vouches > vouches[names]
        confirmed = bool(
            is_vouched.sum() >= 3 * _BY_CHANCE * len(pairs) and len(np.unique(pairs.left[is_vouched])) >= _FEWEST
        )
        best = _best_of_each(pairs.left, all_support - support[names], ~np.isnan(seen) & (is_vouched | (not confirmed)))
        if len(best) >= _FEWEST:
            errors, agreement = (
                _standard_errors(ranks[names][best], int(np.sum(~np.isnan(chance))) + 1),
                _agreeing(seen[best]),
            )
            above = [_agreeing(seen[best[:size]]) for size, error in errors.items() if error > _SIGNIFICANT]
            by_chance = _agreeing(chance)
            is_below = agreement < by_chance - _SIGNIFICANT * np.sqrt(2 * by_chance * (1 - by_chance) / len(best))
            finding = Finding(
                agreement=agreement,
                in_crowds=_agreeing(seen[in_crowd]),
                related=bool(above) or is_below or agreement > by_chance + _PLAINLY_ABOVE,
                separates=is_below or max(above, default=0) >= USUALLY,
                confirmed=confirmed,
            )
            findings |= dict.fromkeys(names, finding)
    return findings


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


def _best_of_each(rows: Rows, support: Floats, usable: Mask) -> NDArray[np.intp]:
    """The place of each row's best usable pair, the best supported first."""
    order = np.flatnonzero(usable)
    order = order[np.argsort(-support[order], kind="stable")]
    return order[np.sort(np.unique(rows[order], return_index=True)[1])]


def _standard_errors(ranks: Floats, random_pairs: int) -> dict[int, float]:
    """A rank-sum test of the first so many pairs: of all, and of ever fewer, since matches may be few among them.

    A pair may be there twice, once for each of its rows.
    """
    sizes = [size for part in (1, 4, 16, 64) if (size := len(ranks) // part) >= _FEWEST]
    return {size: float((ranks[:size].mean() - 0.5) / np.sqrt((2 / size + 1 / random_pairs) / 12)) for size in sizes}
