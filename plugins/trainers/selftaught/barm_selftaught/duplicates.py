"""Whether a source holds duplicates."""

import numpy as np

from barm_core import Floats, PositioningMatrix

from .choices import Choices

_EVERY_OTHER = 0.6  # second partners per match, from which duplicates are taken as the rule


def duplicate_odds(pairs: PositioningMatrix, odds: Floats, declared: tuple[float, ...]) -> tuple[float, ...]:
    """The declared odds, and for the other sources an estimate from the pairs that the priors believe."""
    likely, source = odds > 0, pairs.table.source
    pairs, odds = pairs[likely], odds[likely]
    across = source[pairs.left] != source[pairs.right]
    # Each likely pair across sources, seen from both of its ends.
    own, other = np.append(pairs.left[across], pairs.right[across]), np.append(pairs.right[across], pairs.left[across])
    odds = np.tile(odds[across], 2)

    def estimate(number: int) -> float:
        if not pairs.table.linking:
            return 1.0
        here = source[own] == number
        wanted = other[here][Choices.among(own[here], odds[here]).is_best]
        # Look-alikes on both sides also crowd round one partner, but leave other partners free.
        taken, on_offer = len(np.unique(wanted)), len(np.unique(other[here]))
        second_partners = (max(len(wanted) - on_offer, 0) + len(wanted) - taken) / 2
        # Near variants look like duplicates too, and are most of them where they are few: hence the square.
        return min(((second_partners + 1) / (taken + 3) / _EVERY_OTHER) ** 2, 1.0)

    return tuple(estimate(number) if np.isnan(given) else given for number, given in enumerate(declared))
