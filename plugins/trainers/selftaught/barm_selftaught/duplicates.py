"""How often each source holds duplicates, as a factor on the odds of putting two of its records in one entity."""

import numpy as np

from barm_core import Floats, PositioningMatrix, components

from .ranking import Ranking

_SURE = 2.0  # prior log odds of the pairs that count in a link: weaker second claims are mostly look-alikes
_THE_RULE = 0.5  # duplicates per match, from which they are taken as the rule and cost nothing
_NEVER_RARE = 0.1  # the lowest odds in deduplication, where the user has asked for duplicates


def duplicate_odds(pairs: PositioningMatrix, odds: Floats, declared: tuple[float, ...]) -> tuple[float, ...]:
    """The declared odds, and for the other sources an estimate from the pairs that the priors believe."""
    sure, estimate = (odds > _SURE, _from_partners) if pairs.table.linking else (odds > 0, _from_own_pairs)
    return tuple(
        estimate(pairs[sure], odds[sure], source) if np.isnan(given) else given for source, given in enumerate(declared)
    )


def _from_partners(pairs: PositioningMatrix, odds: Floats, source: int) -> float:
    """In a link, duplicates show as identical records, and as several records that want one partner."""
    own, other = (pairs.right, pairs.left) if source else (pairs.left, pairs.right)
    is_best = Ranking.among(own, odds).is_best
    wanted, copies = other[is_best], np.sum(pairs.table.counts[own[is_best]] - 1)
    # Look-alikes on both sides also crowd round one partner, but they leave other partners free.
    taken, on_offer = len(np.unique(wanted)), len(np.unique(other))
    duplicates = copies + (max(len(wanted) - on_offer, 0) + len(wanted) - taken) / 2
    # Near variants look like duplicates too, and where these are few they are mostly variants: hence the square.
    return float(min(((duplicates + 1) / (taken + 3) / _THE_RULE) ** 2, 1.0))


def _from_own_pairs(pairs: PositioningMatrix, odds: Floats, source: int) -> float:
    """In deduplication: the matches within a source, against a quarter of what a random cut of one table gives."""
    table = pairs.table
    groups, is_own = components(len(table), pairs.left, pairs.right), table.source == source
    sizes, own = (np.bincount(groups, table.counts * counted) for counted in (True, is_own))
    by_chance = (own.sum() / max(sizes.sum(), 1)) ** 2 * (sizes @ (sizes - 1)) / 2
    return float(np.clip((own @ (own - 1) / 2 + 1) / (by_chance / 4 + 1), _NEVER_RARE, 1.0))
