"""Measures that treat a value's words as drawn by chance."""

from functools import partial

import numpy as np
from attrs import evolve, field, frozen, validators

from barm_core import Floats, Statistics

from .bags import Words
from .scoring import ValueScore
from .vectors import Term, Vectors


class JensenShannon(Words):
    """1 - the Jensen-Shannon divergence, in bits, of the two values' word frequencies."""

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        chances = self._chances(counts, counts.spread(counts.totals()), statistics)
        return partial(counts.weighted(chances).shared, Term.JENSEN_SHANNON)

    def _chances(self, counts: Vectors, sizes: Floats, statistics: Statistics) -> Floats:
        return counts.weights / sizes


@frozen
class DirichletJensenShannon(JensenShannon):
    """Each value is first given `pseudo_count` more words, spread as over the whole column."""

    pseudo_count: float = field(default=1.0, validator=[validators.ge(0), validators.lt(np.inf)])

    def _chances(self, counts: Vectors, sizes: Floats, statistics: Statistics) -> Floats:
        return (counts.weights + self.pseudo_count * _background(counts, statistics)) / (sizes + self.pseudo_count)


@frozen
class JelinekMercerJensenShannon(JensenShannon):
    """Each value's frequencies are first mixed with the whole column's, which get the share `background`."""

    background: float = field(default=0.2, validator=[validators.ge(0), validators.le(1)])

    def _chances(self, counts: Vectors, sizes: Floats, statistics: Statistics) -> Floats:
        return (1 - self.background) * counts.weights / sizes + self.background * _background(counts, statistics)


def _background(counts: Vectors, statistics: Statistics) -> Floats:
    """Each token's share of the words in all rows. As in SecondString, a word counts once in a row."""
    seen = counts.bags.seen
    known = statistics.counts(f"shares of {counts.bags.name}", evolve(seen, total=int(seen.counts.sum())))
    return known.counts[counts.tokens] / known.total


class FellegiSunter(Words):
    """The sum, over shared words, of -ln(the chance that two values of these sizes share that word by accident)."""

    bounds = (0.0, np.inf)

    def among(self, counts: Vectors, statistics: Statistics) -> ValueScore:
        shares_of_rows = np.exp(-counts.by_idf(statistics).weights)
        return partial(counts.weighted(shares_of_rows).shared, Term.FELLEGI_SUNTER)
