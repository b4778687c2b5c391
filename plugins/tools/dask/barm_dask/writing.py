"""The answer, in the order of the input: a file for each piece, with clusters numbered across them all."""

from pathlib import Path

import numpy as np
import polars as pl

from barm_core import Result, result_columns

from .executor import Executor, by_range
from .folders import write_part
from .outcome import Tally
from .partitioned_frame import PartitionedFrame
from .reading import MEMBER, NUMBER, Pieces

_ORDER = [f"left_{MEMBER}", f"right_{MEMBER}"]


def placed(result: Result, pieces: Pieces) -> tuple[pl.DataFrame, np.ndarray]:
    """A partition's answer, with each cluster named by its first member, and the piece that each row belongs with."""
    piece_of = by_range(pieces.starts)
    if result.table.linking:
        return result.pairs, piece_of(result.pairs.select(pl.coalesce(_ORDER)).to_series())
    entities = result.entities
    name, _, _ = result_columns(entities.columns)
    return entities.with_columns(pl.col(MEMBER).min().over(name).alias(name)), piece_of(entities[MEMBER])


def write_pairs(executor: Executor, answers: PartitionedFrame, folder: Path) -> list[Tally]:
    def write(part: int) -> Tally:
        pairs = answers.read(part).sort(_ORDER, nulls_last=True)
        pairs = pairs.drop(*_ORDER, f"left_{NUMBER}", f"right_{NUMBER}", strict=False)
        write_part(pairs, folder, part)
        return Tally.of_pairs(pairs)

    return executor.gather(write)


def write_entities(executor: Executor, answers: PartitionedFrame, pieces: Pieces, folder: Path) -> list[Tally]:
    def firsts(part: int) -> pl.DataFrame:
        entities = answers.read(part)
        return entities.filter(pl.col(MEMBER) == pl.col(name)).select(first=MEMBER).sort("first")

    def write(part: int) -> Tally:
        entities, known = answers.read(part).sort(MEMBER).drop(MEMBER, NUMBER), numbers.read(part)
        entities = entities.with_columns(entities[name].replace(known["first"], known["row"] + 1).cast(pl.Int64))
        write_part(entities, folder, part)
        return Tally.of_entities(entities, int(begun.sizes[part]))

    name, _, _ = result_columns(answers.columns)
    begun = executor.persist(firsts)
    numbers = executor.look_up(lambda part: answers.read(part)[name], begun.numbered, "first", by_range(pieces.starts))
    return executor.gather(write)
