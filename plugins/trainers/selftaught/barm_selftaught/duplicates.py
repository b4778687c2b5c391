"""How often each source holds duplicates, as a factor on the odds of putting two of its records in one entity."""

import numpy as np

from barm_core import Floats, PositioningMatrix, components

from .ranking import Ranking

_SURE = 2.0  # prior log odds of the pairs that count in a link: weaker second claims are mostly look-alikes
_THE_RULE = 0.4  # duplicates per match, from which they are taken as the rule and cost nothing
_LOOKED_UP = 0.1  # the odds for a table that is looked up in a register ten times its size, or more
_NEVER_RARE = 0.1  # the lowest odds in deduplication, where the user has asked for duplicates


def duplicate_odds(pairs: PositioningMatrix, odds: Floats, declared: tuple[float, ...]) -> tuple[float, ...]:
    """The declared odds, and for the other sources an estimate from the pairs that the priors believe."""
    if pairs.table.linking:
        found = _in_a_link(pairs[odds > _SURE], odds[odds > _SURE])
    else:
        found = [_from_own_pairs(pairs[odds > 0], source) for source in range(len(declared))]
    return tuple(own if np.isnan(given) else given for own, given in zip(found, declared, strict=True))


def _in_a_link(pairs: PositioningMatrix, odds: Floats) -> list[float]:
    """A small table that is looked up in a large register may well repeat itself, even if no sure pair shows it."""
    seen = np.array([_from_partners(pairs, odds, source) for source in (0, 1)])
    sizes = np.array([side.stop - side.start + 1 for side in pairs.table.sides])
    looked_up = np.interp(sizes[::-1] / sizes, [1, 10], [0, _LOOKED_UP]) * (1 - seen[::-1])
    return [float(each) for each in np.minimum(seen + looked_up, 1)]


def _from_partners(pairs: PositioningMatrix, odds: Floats, source: int) -> float:
    """Duplicates show as several records whose best partner is the same."""
    own, other = (pairs.right, pairs.left) if source else (pairs.left, pairs.right)
    is_best = Ranking.among(own, odds).is_best
    records, partners = pairs.table.counts[own[is_best]].sum(), len(np.unique(other[is_best]))
    # Look-alikes share a partner too, and where few records do, those are mostly look-alikes: hence the cube.
    return float(min(((records - partners + 1) / (partners + 3) / _THE_RULE) ** 3, 1.0))


def _from_own_pairs(pairs: PositioningMatrix, source: int) -> float:
    """In deduplication: the matches within a source, against a quarter of what a random cut of one table gives."""
    table = pairs.table
    groups, is_own = components(len(table), pairs.left, pairs.right), table.source == source
    sizes, own = (np.bincount(groups, table.counts * counted) for counted in (True, is_own))
    by_chance = (own.sum() / max(sizes.sum(), 1)) ** 2 * (sizes @ (sizes - 1)) / 2
    return float(np.clip((own @ (own - 1) / 2 + 1) / (by_chance / 4 + 1), _NEVER_RARE, 1.0))
