"""Whether a source holds duplicates."""

import numpy as np

from barm_core import Floats, PositioningMatrix

from .choices import Choices

_THE_RULE = 0.6  # duplicates per match, from which they are taken as the rule and cost nothing
_NEVER_RARE = 0.1  # the lowest odds in deduplication, where the user has asked for duplicates


def duplicate_odds(pairs: PositioningMatrix, odds: Floats, declared: tuple[float, ...]) -> tuple[float, ...]:
    """The declared odds, and for the other sources an estimate from the pairs that the priors believe."""
    likely = odds > 0
    estimate = _from_partners if pairs.table.linking else _from_own_pairs
    return tuple(
        given if not np.isnan(given) else 1.0 if len(declared) == 1 else estimate(pairs[likely], odds[likely], source)
        for source, given in enumerate(declared)
    )


def _from_partners(pairs: PositioningMatrix, odds: Floats, source: int) -> float:
    """In a link, duplicates show as several records that want one partner."""
    own, other = (pairs.right, pairs.left) if source else (pairs.left, pairs.right)
    wanted = other[Choices.among(own, odds).is_best]
    # Look-alikes on both sides also crowd round one partner, but they leave other partners free.
    taken, on_offer = len(np.unique(wanted)), len(np.unique(other))
    duplicates = (max(len(wanted) - on_offer, 0) + len(wanted) - taken) / 2
    # Near variants look like duplicates too, and where these are few they are mostly variants: hence the power. With
    # nothing but a name, no other column has told any of them apart.
    power = 5 if len(pairs.table.chosen()) == 1 else 2
    return float(min(((duplicates + 1) / (taken + 3) / _THE_RULE) ** power, 1.0))


def _from_own_pairs(pairs: PositioningMatrix, odds: Floats, source: int) -> float:
    """In deduplication, a source's records are compared with one another."""
    on_left, on_right = pairs.table.source[pairs.left] == source, pairs.table.source[pairs.right] == source
    matched = len(np.union1d(pairs.left[on_left], pairs.right[on_right]))
    duplicates = len(np.unique(pairs.right[on_left & on_right]))
    return float(np.clip((duplicates + 1) / (matched - duplicates + 3) / _THE_RULE, _NEVER_RARE, 1.0))
