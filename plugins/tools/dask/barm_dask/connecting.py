"""Connected components of pairs that lie in many parts."""

import numpy as np
import polars as pl

from barm_core import components

from .cluster import Cluster, Parts, scattered
from .partition import ends
from .spread import Spread


def connect(cluster: Cluster, pairs: Parts) -> Spread:
    """Links from the lowest row of each component, as `left`, to each of its others. They lie with both their ends.

    Each part sees all the links of some rows, and replaces them with links to the lowest row that it can reach. That
    about halves each chain, until all that is left is stars.
    """
    home = scattered(cluster.parts)

    def to_both_ends(links: Parts) -> Spread:
        return cluster.shuffle(lambda part: (pl.concat([own := stars(links(part))] * 2), home(ends(own))))

    def is_settled(part: int) -> bool:
        own = links.read(part).unique()
        return own["right"].is_unique().all() and not own["left"].is_in(own["right"].implode()).any()

    links = to_both_ends(pairs)
    while not all(cluster.gather(is_settled)):
        links = to_both_ends(links.read)
    return links


def stars(pairs: pl.DataFrame) -> pl.DataFrame:
    rows, places = np.unique(ends(pairs).to_numpy(), return_inverse=True)
    component = components(len(rows), *np.split(places.astype(np.int32), 2))
    lowest = rows[np.unique(component, return_index=True)[1]][component]
    return pl.DataFrame({"left": lowest, "right": rows}).filter(lowest < rows)
