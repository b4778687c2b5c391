"""From scored pairs to each row's match, or its best candidates."""

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import BarmError, Floats, Mask, Rows, log_odds

_AS_GOOD = 1.0  # log odds within which two candidates fit equally well
_REVIEWS = pl.Series(
    [None, "another record fits as well", "weak match", "near miss", "another record fits better", "no match"]
)


@frozen(eq=False)
class Ranked:
    """Chosen pairs, by their `places` among those scored: each row's together, best first."""

    places: np.ndarray
    ranks: np.ndarray  # from 1
    matched: Mask
    reviews: np.ndarray

    @classmethod
    def of(cls, rows: Rows, scores: Floats, pairwise: Floats, threshold: float, top: int | None) -> "Ranked":
        """Without `top`, only the best of each row that has a match or a near miss. Ties keep the pairs' order."""
        order = np.lexsort((-pairwise, -scores, rows))
        rows, scores, odds = rows[order], scores[order], log_odds(pairwise[order])
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
        matched = (ranks == 1) & (scores >= threshold)
        tied = np.append((np.diff(rows) == 0) & (np.diff(odds) > -_AS_GOOD), False)[: len(rows)]
        near = (ranks == 1) & (pairwise[order] >= threshold / 2)
        weak, beaten = scores < (1 + threshold) / 2, pairwise[order] >= threshold
        reviews = np.select([matched & tied, matched & weak, matched, near, beaten], [1, 2, 0, 3, 4], 5)
        kept = ranks <= top if top else matched | near
        return cls(order[kept], ranks[kept], matched[kept], reviews[kept])

    @property
    def review(self) -> pl.Series:
        return _REVIEWS.gather(self.reviews)

    def listed(self, rows: Rows, members: Rows, scores: Floats, top: int | None) -> pl.DataFrame:
        """`row`, its `member` of the reference, `score`, `review` and `rank`. A near miss has only its review."""
        found = {"row": rows[self.places], "member": members[self.places], "score": scores[self.places].round(4)}
        listed = pl.DataFrame(found).with_columns(review=self.review, rank=self.ranks)
        return listed if top else listed.with_columns(pl.when(pl.Series(self.matched)).then(pl.col("member", "score")))


def check_top(top: int | None) -> None:
    if top is not None and not (isinstance(top, int) and 1 <= top <= 1000):
        raise BarmError(f"--top is the number of candidates for each row; give one from 1 to 1,000, not {top!r}")
