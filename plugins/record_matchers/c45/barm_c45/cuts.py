"""The loops that growing spends its time in. Each column is sorted once, and stays sorted down the tree."""

import math

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Rows, Scores
from barm_textkit import kernel

from .tree import SMALL

CLOSEST = 1e-5  # values nearer than this are not cut apart


@kernel
def information(counts: Floats) -> float:
    """Weight times entropy, in bits."""
    total = bits = 0.0
    for count in counts:
        if count > SMALL:
            total += count
            bits -= count * math.log2(count)
    return bits + total * math.log2(total) if total else 0.0


@kernel
def best_cut(
    values: Scores, order: Rows, classes: NDArray[np.uint8], weights: Floats, least: float, below: Floats, sides: Floats
) -> tuple[float, int]:
    """The first cut of highest gain in a column's ascending known `values`, which belong to the cases in `order`.

    Gives the gain in bits times weight, less the cost of choosing among the cuts, and the place of the last value
    below it. `below` is scratch space, a row per case. The class weights on each side are left in `sides`.
    """
    kinds = sides.shape[1]
    for kind in range(kinds):
        below[0, kind] = 0
    known = 0.0
    for place in range(len(order)):
        case = order[place]
        for kind in range(kinds):
            below[place + 1, kind] = below[place, kind] + weights[case] * (classes[case] == kind)
        known += weights[case]
    whole = below[len(order)]
    least = max(least, min(0.1 * known / kinds, 25.0)) - SMALL

    places, cuts, left = np.empty(len(order), np.int32), 0, 0.0
    for place in range(len(order) - 1):
        left += weights[order[place]]
        places[cuts] = place + 1
        cuts += (values[place] + CLOSEST < values[place + 1]) & (left >= least) & (known - left >= least)

    before, best, chosen = information(whole), 0.0, 0
    for cut in range(cuts):
        changed = 2
        if 0 < cut < cuts - 1:  # gain never peaks inside a run of one class
            changed = 0
            for kind in range(kinds):
                changed += below[places[cut - 1], kind] != below[places[cut + 1], kind]
        if changed > 1:
            for kind in range(kinds):
                sides[1, kind] = whole[kind] - below[places[cut], kind]
            gain = before - information(below[places[cut]]) - information(sides[1])
            if gain > best + SMALL:
                best, chosen = gain, places[cut]
    for kind in range(kinds):
        sides[0, kind], sides[1, kind] = below[chosen, kind], whole[kind] - below[chosen, kind]
    return best - math.log2(max(cuts, 1)), chosen - 1


@kernel
def keep_sorted(values: Scores, order: Rows, places: Rows, kept_values: Scores, kept_order: Rows) -> int:
    """Copy out the cases that have `places` in a branch, renumbered, and count them."""
    kept = 0
    for place in range(len(order)):
        kept_values[kept], kept_order[kept] = values[place], places[order[place]]
        kept += places[order[place]] >= 0
    return kept
