"""Connected components of pairs that lie in many parts."""

import numpy as np
import polars as pl

from barm_core import components

from .cluster import Cluster, Home, Parts
from .partition import ends
from .spread import Spread


def connect(cluster: Cluster, pairs: Parts, home: Home) -> Spread:
    """At its home, each `row` that is joined to a lower one, with the lowest as its `component`.

    Each part sees all the links of its own rows, and replaces them with links to the lowest rows that they reach.
    That shortens every chain by a share of its length, until only stars are left.
    """

    def shortened(links: Parts) -> Spread:
        def to_both_ends(part: int) -> tuple[pl.DataFrame, np.ndarray]:
            stars = _stars(links(part))
            return stars.vstack(stars), home(ends(stars))

        return cluster.shuffle(to_both_ends)

    def holds_only_stars(part: int) -> bool:
        own = links.read(part).unique()
        return own["right"].is_unique().all() and not own["left"].is_in(own["right"].implode()).any()

    def own_rows(part: int) -> pl.DataFrame:
        own = links.read(part).unique().select(row="right", component="left")
        return own.filter(home(own["row"]) == part)

    links = shortened(pairs)
    while not all(cluster.gather(holds_only_stars)):
        links = shortened(links.read)
    return cluster.keep(own_rows)


def _stars(pairs: pl.DataFrame) -> pl.DataFrame:
    rows, places = np.unique(ends(pairs).to_numpy(), return_inverse=True)
    lowest = rows[components(len(rows), *np.split(places.astype(np.int32), 2))]
    return pl.DataFrame({"left": lowest, "right": rows}).filter(lowest < rows)
