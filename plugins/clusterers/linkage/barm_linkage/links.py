"""The links between entities: one for each two that have compared pairs between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Rows
from barm_textkit import kernel

APART = -np.inf  # the total of a link that holds a labelled non-match

_LINK = np.dtype(
    [
        ("total", np.float64),  # of its pairs' scores
        ("best", np.float64),  # of its pairs' scores
        ("queued", np.float64),  # the score under which it waits in the queue
        ("ends", np.int32, 2),  # its two entities
        ("following", np.int32, 2),  # at each end, the next of that entity's link ends, as 2 * link + end
        ("pairs", np.int32),  # how many it stands for, or 0 once it is spent
        ("chained", np.int32),  # the next link in its bucket
    ]
)


class Links(NamedTuple):
    """Each entity's links are listed from `first`. The link between two entities is found through `buckets`."""

    all: NDArray[np.void]
    first: Rows
    buckets: Rows

    @classmethod
    def of(cls, rows: int, left: Rows, right: Rows, totals: Floats) -> "Links":
        """A link per pair, not yet listed or filed."""
        links = np.zeros(len(totals), _LINK)
        links["total"], links["best"], links["pairs"] = totals, totals, 1
        links["ends"][:, 0], links["ends"][:, 1] = left, right
        return cls(links, np.full(rows, -1, np.int32), np.empty(2 << len(totals).bit_length(), np.int32))


@kernel
def with_buckets_for(links: Links, count: int) -> Links:
    """With no link filed, and only the buckets that so many need: a small component's then stay in the cache."""
    size = 2
    while size < 2 * count:
        size *= 2
    for bucket in range(size):
        links.buckets[bucket] = -1
    return Links(links.all, links.first, links.buckets[:size])


@kernel
def enlist(links: Links, number: int, end: int) -> None:
    link = links.all[number]
    entity = link["ends"][end]
    link["following"][end], links.first[entity] = links.first[entity], 2 * number + end


@kernel
def _key(link: np.void) -> int:
    one, other = link["ends"][0], link["ends"][1]
    key: int = min(one, other) << 32 | max(one, other)
    return key


@kernel
def _bucket(links: Links, key: int) -> int:
    return (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32 & len(links.buckets) - 1


@kernel
def file(links: Links, number: int) -> int:
    """Make a link findable, or fold it into the one that its entities already have. Returns the one that stands."""
    link = links.all[number]
    bucket = _bucket(links, _key(link))
    found: int = links.buckets[bucket]
    while found >= 0 and _key(links.all[found]) != _key(link):
        found = links.all[found]["chained"]
    if found < 0:
        link["chained"], links.buckets[bucket] = links.buckets[bucket], number
        return number
    twin = links.all[found]
    twin["total"] += link["total"]
    twin["pairs"] += link["pairs"]
    twin["best"] = max(twin["best"], link["best"])
    link["pairs"] = 0
    return found


@kernel
def unfile(links: Links, number: int) -> None:
    link = links.all[number]
    bucket = _bucket(links, _key(link))
    before = links.buckets[bucket]
    if before == number:
        links.buckets[bucket] = link["chained"]
        return
    while links.all[before]["chained"] != number:
        before = links.all[before]["chained"]
    links.all[before]["chained"] = link["chained"]
