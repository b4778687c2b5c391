"""Rules for clusterers."""

from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats, Rows
from ..labels import Constraints
from ..matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from ..table import Table
from . import samples
from .subject import Subject, require, require_same


def _cluster(clusterer: Any, pairs: PositioningMatrix, scores: Floats, constraints: Constraints | None = None) -> Rows:
    given = scores.copy()
    entities = clusterer.cluster(pairs, given, constraints or Constraints())
    require_same(scores, given, "among the scores that it was given")
    return ResolutionMatrix(BlockingMatrix(pairs.table, pairs.left, pairs.right), scores, entities).entities


def _rows(count: int) -> Table:
    return Table.of({"name": list(map(str, range(count)))})


def _tangles() -> tuple[PositioningMatrix, Floats]:
    """Ten groups of six rows, with scores of every sort within each."""
    pairs = samples.all_pairs(_rows(60))
    pairs_within = pairs[pairs.left % 10 == pairs.right % 10]
    return pairs_within, (np.random.default_rng(0).random(len(pairs_within)) ** (1 + pairs_within.left % 10 / 2)).round(1)


def answer(clusterer: Any, sample: pl.DataFrame) -> np.ndarray:
    return _cluster(clusterer, *_tangles())


def threshold(subject: Subject) -> None:
    """Plain matches are joined, no pair below the threshold joins rows, and an entity is named by its first row.

    Start from `np.arange(len(pairs.table))`, read `constraints.threshold`, and give each row its entity's lowest.
    """
    pairs = PositioningMatrix(_rows(8), [0, 0, 1, 2, 3, 5], [2, 4, 3, 4, 4, 6])
    scores = np.array([0.99, 0.99, 0.99, 0.99, 0.01, 0.7])
    for cut, sixth in ((0.5, 5), (0.8, 6)):
        entities = _cluster(subject.new(), pairs, scores, Constraints(cut))
        require_same([0, 1, 0, 1, 0, 5, sixth, 7], entities, f"among the entities at a threshold of {cut}")


def tiny_tables(subject: Subject) -> None:
    """A table may have one row or none, and there may be no pair.

    Take the number of rows from `len(pairs.table)`, not from the pairs.
    """
    for table in [*samples.tiny_tables(subject.sample), _rows(3)]:
        constraints = Constraints(duplicate_odds=(1.0,) * (1 + table.linking))
        entities = _cluster(subject.new(), samples.all_pairs(table)[:0], np.empty(0), constraints)
        require_same(np.arange(len(table)), entities, "among the entities with no pair")


def labels(subject: Subject) -> None:
    """The user's labels hold, whatever the scores: a match is joined, and a non-match stays apart.

    Read `constraints.verdicts(pairs)`. Join the 1s first, and never join two entities with a 0 between them.
    """
    pairs = PositioningMatrix(_rows(5), [0, 0, 1, 3], [1, 2, 2, 4])
    constraints = Constraints(labelled=pairs[[1, 3]], labels=np.array([0.0, 1.0]))
    entities = _cluster(subject.new(), pairs, np.array([0.99, 0.99, 0.99, 0.01]), constraints)
    require(entities[3] == entities[4], "a pair labelled a match was left apart")
    require(entities[0] != entities[2], "a pair labelled a non-match was joined")


def duplicates(subject: Subject) -> None:
    """A source whose `duplicate_odds` are 0 never has two rows in one entity. At 1 it may.

    Keep the set of each entity's `pairs.table.source`, and refuse a join that would repeat such a source.
    """
    pairs = PositioningMatrix(Table.of({"name": ["a", "b"]}, {"name": ["c"]}), [0, 1], [2, 2])
    for odds, expected in (((0.0, 1.0), [0, 1, 1]), ((1.0, 0.0), [0, 0, 0])):
        entities = _cluster(subject.new(), pairs, np.array([0.9, 0.99]), Constraints(duplicate_odds=odds))
        require_same(expected, entities, f"among the entities with duplicate odds of {odds}")


def partitions(subject: Subject) -> None:
    """Connected components that are clustered apart come out as they do together.

    Let nothing depend on pairs outside a component, such as the mean of all the scores.
    """
    pairs, scores = _tangles()
    apart = [_cluster(subject.new(), pairs[part], scores[part]) for part in pairs.left % 10 == np.arange(10)[:, None]]
    require_same(_cluster(subject.new(), pairs, scores), np.minimum.reduce(apart), "among the entities in partitions")


RULES = threshold, tiny_tables, labels, duplicates, partitions
