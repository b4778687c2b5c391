"""The reference's statistics, held still, so that an answer never depends on what else is asked."""

from typing import Any, Self

import numpy as np
from attrs import field, frozen

from barm_core import Counts, Floats, Statistics

_NONE = Counts(np.empty(0, np.uint64), np.empty(0, np.int64), 0)


@frozen
class Settled(Statistics):
    """Tells plugins what was counted in the reference, and takes no notice of what they see now."""

    known: dict[str, Counts] = field(factory=dict)  # each with its keys in order
    limits: dict[str, tuple[float, float]] = field(factory=dict)

    @classmethod
    def of(cls, statistics: Statistics, fewest: int = 2) -> Self:
        """What was counted less often than `fewest` is left out, and counts as seen once."""
        state, known = statistics.dump(fewest), {}
        for name, (keys, counts, total) in state["counts"].items():
            order = np.argsort(keys)
            known[name] = Counts(keys[order], counts[order], total)
        return cls(known=known, limits=state["ranges"])

    def counts(self, name: str, seen: Counts) -> Counts:
        known = self.known.get(name, _NONE)
        if not len(known.keys):
            return Counts(seen.keys, np.ones(len(seen.keys), np.int64), known.total)
        places = np.minimum(known.keys.searchsorted(seen.keys), len(known.keys) - 1)
        return Counts(seen.keys, np.where(known.keys[places] == seen.keys, known.counts[places], 1), known.total)

    def range(self, name: str, seen: Floats) -> tuple[float, float]:
        return self.limits.get(name, (np.nan, np.nan))

    def dump(self, fewest: int = 2) -> dict[str, Any]:
        counts = {name: [known.keys, known.counts, known.total] for name, known in self.known.items()}
        return {"counts": counts, "ranges": self.limits}
