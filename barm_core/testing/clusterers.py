"""Rules for clusterers."""

from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from ..basics.arrays import Floats, Rows
from ..basics.errors import BarmError
from ..contracts.constraints import Constraints
from ..contracts.matrices import BlockingMatrix, PositioningMatrix, ResolutionMatrix
from ..contracts.plan import Attribute
from ..contracts.table import Table
from . import samples
from .subject import Subject, require, require_same


def _cluster(clusterer: Any, pairs: PositioningMatrix, scores: Floats, **given: Any) -> Rows:
    constraints, lent = Constraints(**{"duplicate_odds": (1.0,) * (1 + pairs.table.linking), **given}), scores.copy()
    entities = clusterer.cluster(pairs, lent, constraints)
    require_same(scores, lent, "among the scores that it was given")
    return ResolutionMatrix(BlockingMatrix(pairs.table, pairs.left, pairs.right), scores, entities).entities


def _tables(clusterer: Any, half: int) -> list[Table]:
    """A link of two sides of this many rows, and as many rows to deduplicate, unless it says that it cannot."""
    names = list(map(str, range(half)))
    link, single = Table.of({"name": names}, {"name": names}), Table.of({"name": names * 2})
    try:
        clusterer.cluster(samples.all_pairs(single)[:0], np.empty(0), Constraints())
    except BarmError:
        return [link]
    return [link, single]


def _tangles(table: Table) -> tuple[PositioningMatrix, Floats]:
    """Ten groups of rows, with scores of every sort within each, and higher in some groups than in others."""
    every = samples.all_pairs(table)
    pairs = every[every.left % 10 == every.right % 10]
    return pairs, (np.random.default_rng(0).random(len(pairs)) ** (1 + pairs.left % 10 / 2)).round(1)


def answer(clusterer: Any, sample: pl.DataFrame) -> np.ndarray:
    return np.concatenate([_cluster(clusterer, *_tangles(table)) for table in _tables(clusterer, 30)])


def threshold(subject: Subject) -> None:
    """Plain matches are joined, no pair below the threshold joins rows, and an entity is named by its first row.

    Start from `np.arange(len(pairs.table))`, read `constraints.threshold`, and give each row its entity's lowest.
    """
    for table in _tables(subject.new(), 4):
        pairs, scores = PositioningMatrix(table, [0, 1, 1, 2], [5, 4, 5, 6]), np.array([0.99, 0.99, 0.01, 0.7])
        for cut, sixth in ((0.5, 2), (0.8, 6)):
            entities = _cluster(subject.new(), pairs, scores, threshold=cut)
            require_same([0, 1, 2, 3, 1, 0, sixth, 7], entities, f"among the entities at a threshold of {cut}")


def tiny_tables(subject: Subject) -> None:
    """A table may have one row or none, and there may be no pair.

    Take the number of rows from `len(pairs.table)`, not from the pairs.
    """
    jobs = {table.linking for table in _tables(subject.new(), 2)}
    for table in (table for table in samples.tiny_tables(subject.sample) if table.linking in jobs):
        entities = _cluster(subject.new(), samples.all_pairs(table)[:0], np.empty(0))
        require_same(np.arange(len(table)), entities, "among the entities with no pair")


def labels(subject: Subject) -> None:
    """The user's labels hold, whatever the scores: a match is joined, and a non-match stays apart.

    Read `constraints.verdicts(pairs)`. Join the 1s first, and never join two entities with a 0 between them.
    """
    for table in _tables(subject.new(), 3):
        pairs = PositioningMatrix(table, [0, 0, 1, 1, 2], [3, 4, 3, 4, 5])
        scores = np.array([0.999, 0.99, 0.99, 0.999, 0.01])
        entities = _cluster(subject.new(), pairs, scores, labelled=pairs[[0, 4]], labels=np.array([0.0, 1.0]))
        require(entities[2] == entities[5], "a pair labelled a match was left apart")
        require(entities[0] != entities[3], "a pair labelled a non-match was joined")


def must_agree(subject: Subject) -> None:
    """No entity holds two values of an attribute that must agree, even through a record that lacks it.

    Keep each entity's row of `barm.values_to_agree(pairs.table)`, and refuse a join of two that differ and are not 0.
    """
    table = Table.of({"state": ["north", "south"]}, {"state": [None]})
    pairs = PositioningMatrix(evolve(table, attributes=(Attribute("state", must_agree=True),)), [0, 1], [2, 2])
    entities = _cluster(subject.new(), pairs, np.array([0.99, 0.9]))
    require_same([0, 1, 0], entities, "among the entities of two states and a record without one")


def duplicates(subject: Subject) -> None:
    """A source whose `duplicate_odds` are 0 never has two rows in one entity.

    Keep the set of each entity's `pairs.table.source`, and refuse a join that would repeat such a source.
    """
    link = _tables(subject.new(), 2)[0]
    for odds, left, right in (((0.0, 1.0), [0, 1], [3, 3]), ((1.0, 0.0), [1, 1], [2, 3])):
        pairs = PositioningMatrix(link, left, right)
        entities = _cluster(subject.new(), pairs, np.array([0.9, 0.99]), duplicate_odds=odds)
        require_same([0, 1, 2, 1], entities, f"among the entities with duplicate odds of {odds}")


def partitions(subject: Subject) -> None:
    """Connected components that are clustered apart come out as they do together.

    Let nothing depend on pairs outside a component, such as the mean of all the scores.
    """
    for pairs, scores in map(_tangles, _tables(subject.new(), 30)):
        groups = pairs.left % 10 == np.arange(10)[:, None]
        apart = np.minimum.reduce([_cluster(subject.new(), pairs[group], scores[group]) for group in groups])
        require_same(_cluster(subject.new(), pairs, scores), apart, "among the entities in partitions")


RULES = threshold, tiny_tables, labels, must_agree, duplicates, partitions
