"""Agglomeration on a sparse graph: the best link first, the smaller entity into the larger.

A link changes hands only when its entity at least doubles, so a hub costs no more than any other shape.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from barm_core import Constraints, Floats, Mask, PositioningMatrix, Rows, by_group, components, values_to_agree
from barm_textkit import kernel

from .links import APART, Links, enlist, file, unfile, with_buckets_for

BY_BEST_PAIR = -1.0  # in place of a coverage power: single linkage
_CERTAIN = 2.0**60  # the score of a labelled match, which no number of other pairs dilutes
_THINNEST, _WIDEST = 1 / 8, 4.0  # the limits of what the number of pairs can say
_GRAIN = 2.0**-36  # scores are rounded up to multiples of this, which add up exactly


def agglomerate(pairs: PositioningMatrix, scores: Floats, constraints: Constraints, power: float) -> Rows:
    """Each row's entity, named by any one of its rows. `power` is that of `AverageLink.coverage_power`."""
    table, verdicts = pairs.table, constraints.verdicts(pairs)
    scores = np.select([verdicts == 1, verdicts == 0], [_CERTAIN, APART], scores)
    # Only pairs at the threshold can join rows. Merging each of their components in turn keeps the queue short.
    rows, left, right = pairs.renumbered()
    is_strong = scores >= constraints.threshold
    component = components(len(rows), left[is_strong], right[is_strong])
    kept = np.flatnonzero((component.take(left) == component.take(right)) & (left != right))
    kept = kept[by_group(component[left[kept]])]
    bounds = np.flatnonzero(np.diff(component[left[kept]], prepend=-1, append=-1))
    links = Links.of(len(rows), left[kept], right[kept], np.ceil(scores[kept] / _GRAIN) * _GRAIN)

    odds = np.array(constraints.duplicate_odds, np.float64)
    limited = np.flatnonzero(odds < 1)
    holds = table.source[rows, None] == limited
    parents, sizes = np.arange(len(rows), dtype=np.int32), np.ones(len(rows), np.int32)
    threshold, agreed = max(constraints.threshold, _GRAIN), values_to_agree(table)[rows]
    _merge(links, bounds, threshold, power, odds[limited], holds, agreed, sizes, parents)
    while not np.array_equal(grandparents := parents.take(parents), parents):
        parents = grandparents
    entities = np.arange(len(table), dtype=np.int32)
    entities[rows] = rows.take(parents)
    return entities


@kernel
def _merge(
    every_link: Links,
    bounds: NDArray[np.intp],
    threshold: float,
    power: float,
    odds: Floats,
    holds: Mask,
    agreed: Rows,
    sizes: Rows,
    parents: Rows,
) -> None:
    """`bounds` says where each component's links start, and where the last ones end.

    `holds[entity, source]` says whether an entity has a record of each source whose duplicates have `odds`.
    `agreed[entity]` holds its values of the attributes that must agree.

    A link's score can rise only when another is folded into it. It is queued then, at the most that it can be, and
    checked when its turn comes.
    """
    queue = [(0.0, 0)]
    queue.pop()  # Numba cannot tell the type of an empty list
    for component in range(len(bounds) - 1):
        links, left_over = with_buckets_for(every_link, bounds[component + 1] - bounds[component]), 0
        for newest in range(bounds[component], bounds[component + 1]):
            enlist(links, newest, 0)
            enlist(links, newest, 1)
            standing = file(links, newest)
            _offer(queue, links, standing, threshold, sizes, power)
            left_over += standing == newest
        while queue and left_over:
            negated, number = heapq.heappop(queue)
            link = links.all[number]
            if not link["pairs"] or link["queued"] != -negated:
                continue
            one, other = link["ends"][0], link["ends"][1]
            link["queued"] = score = _discounted(_strength(link, sizes, power), odds, holds, one, other)
            if _disagree(agreed, one, other):
                continue
            if score < -negated:
                if score >= threshold:
                    heapq.heappush(queue, (-score, number))
                continue

            small, large = (one, other) if sizes[one] < sizes[other] else (other, one)
            parents[small], sizes[large] = large, sizes[large] + sizes[small]
            for source in range(len(odds)):
                holds[large, source] |= holds[small, source]
            for attribute in range(agreed.shape[1]):
                agreed[large, attribute] = max(agreed[large, attribute], agreed[small, attribute])
            unfile(links, number)
            link["pairs"], left_over = 0, left_over - 1
            place = links.first[small]
            while place >= 0:
                number, end = place >> 1, place & 1
                link = links.all[number]
                place = link["following"][end]
                if link["pairs"]:
                    unfile(links, number)
                    link["ends"][end] = large
                    enlist(links, number, end)
                    standing = file(links, number)
                    if standing != number:
                        _offer(queue, links, standing, threshold, sizes, power)
                        left_over -= 1
        queue.clear()


@kernel
def _offer(
    queue: list[tuple[float, int]], links: Links, number: int, threshold: float, sizes: Rows, power: float
) -> None:
    link = links.all[number]
    score = _strength(link, sizes, power)
    if score >= threshold and score > link["queued"]:
        link["queued"] = score
        heapq.heappush(queue, (-score, number))


@kernel
def _strength(link: np.void, sizes: Rows, power: float) -> float:
    """The mean score of a link's pairs, read in the light of how many there are, and never above the best of them.

    A stray record resembles only some of its entity's many records, so it needs a lower mean. Between two large
    entities only the likeliest pairs were compared, so they need a higher one, and pairs that are absent count as 0.
    """
    if power == BY_BEST_PAIR and link["total"] > APART:
        return float(link["best"])
    smaller = float(min(sizes[link["ends"][0]], sizes[link["ends"][1]]))
    mean: float = link["total"] / max(link["pairs"], smaller)
    if not 0 < mean < 1 or link["pairs"] == smaller == 1:
        return mean
    cover = link["pairs"] / smaller**2
    factor = max(cover, _THINNEST) ** power if cover < 1 else min(max(cover / 2, 1), _WIDEST)
    return float(min(factor * mean / (factor * mean + 1 - mean), link["best"]))


@kernel
def _disagree(agreed: Rows, one: int, other: int) -> bool:
    found = False
    for attribute in range(agreed.shape[1]):
        here, there = agreed[one, attribute], agreed[other, attribute]
        found |= here != there and min(here, there) > 0
    return found


@kernel
def _discounted(score: float, odds: Floats, holds: Mask, one: int, other: int) -> float:
    """The score, less what it costs to put two records of one source into one entity."""
    clashes, factor = 0, 1.0
    for source in range(len(odds)):
        if holds[one, source] and holds[other, source]:
            clashes, factor = clashes + 1, odds[source]
    if not clashes or not 0 < score <= 1:
        return score
    # Two entities that each have their own partner are look-alikes, not duplicates.
    return factor * score / (factor * score + 1 - score) if clashes == 1 and factor else 0.0
