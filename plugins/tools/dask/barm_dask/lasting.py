"""`--previous` on a cluster. The client reads a piece at a time, and holds only a few numbers for each row."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import frozen

import barm_ids
from barm_core import Model, Plan, Result, result_columns

from .executor import Executor
from .folders import Folder, write_part
from .reading import MEMBER, Pieces


@frozen
class Steadying:
    """What a worker needs to let earlier decisions stand: a shared file with the earlier id of each input row."""

    decided: Path

    def __call__(self, result: Result) -> Result:
        decided = np.load(self.decided, mmap_mode="r")
        if MEMBER in result.inputs[0].frame.columns:  # or else this one partition is the whole
            decided = decided[np.concatenate([given.frame[MEMBER].to_numpy() for given in result.inputs])]
        return barm_ids.steadied(result, decided)


@frozen(eq=False)
class Lasting:
    trail: barm_ids.Trail
    steadying: Steadying

    @classmethod
    def begin(cls, previous: Any, pieces: Pieces, plan: Plan, scratch: Path) -> Self:
        def in_pieces(source: int, folder: Folder) -> barm_ids.Pieces:
            own = [rows for rows, of in zip(pieces.rows, pieces.sources, strict=True) if of == source]
            return barm_ids.Pieces(folder.name, lambda: map(folder.read, own))

        today = [in_pieces(source, folder) for source, folder in enumerate(pieces.folders)]
        trail = barm_ids.Trail.of(today, plan, barm_ids.Previous.read(previous))
        np.save(decided := scratch / "decided.npy", trail.decided)
        return cls(trail, Steadying(decided))

    def renumber(self, executor: Executor, answer: Path, model: Model) -> tuple[Path, barm_ids.Numbering]:
        """A copy of the answer's folder, with each cluster under its lasting id."""
        parts = sorted(answer.glob("*.parquet"))
        name, _, _ = result_columns(list(pl.read_parquet_schema(parts[0])))
        clusters = pl.read_parquet(parts, columns=[name], glob=False)[name].to_numpy()
        numbering = barm_ids.Numbering.of(clusters, self.trail.through_edits(model))
        np.save(ids := self.steadying.decided.with_name("ids.npy"), numbering.ids)
        highest, renumbered = numbering.highest, executor.new_folder()

        def copy(part: int) -> None:
            entities, mark = pl.read_parquet(parts[part], glob=False), barm_ids.HIGHEST
            while mark in map(str.lower, entities.columns):
                mark = f"barm_{mark}"
            lasting = pl.Series(name, np.load(ids, mmap_mode="r")[entities[name].to_numpy()])
            write_part(entities.with_columns(lasting, pl.lit(highest, pl.Int64).alias(mark)), renumbered, part)

        executor.map(copy, range(len(parts)))
        return renumbered, numbering
