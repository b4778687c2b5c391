"""The labels that split an entity, or merge several."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl

import barm_core as barm
from barm_questions import Answers, LabellingLoop

Pairs = list[tuple[int, int]]
Verdicts = list[tuple[tuple[int, int], str]]

MOST_RECORDS = 500  # in an entity that is shown whole, split or merged


def split_members(loop: LabellingLoop, members: list[int], chosen: list[int]) -> None:
    """Where only some of several identical records are chosen, each is named, and those on one side are joined."""
    records = loop.session.dataset.members[members].with_columns(member=pl.Series(members))
    records = records.with_columns(chosen=pl.col("member").is_in(chosen))
    copies = records.filter(pl.col("chosen").n_unique().over("row") > 1)

    def verdicts() -> Verdicts:
        answers, rows = loop.session.answers, loop.session.dataset.members["row"]
        found = split(answers, rows.gather(members).unique().to_list(), rows.gather(chosen).unique().to_list())
        for same in copies.remove("chosen").partition_by("row"):
            found += _verdicts(answers.table, _joining(answers.table, rows.gather(same["member"]).to_list()), "match")
        return found

    loop.regroup_apart(copies["id"].to_list(), verdicts)


def split(answers: Answers, rows: Sequence[int], chosen: Sequence[int]) -> Verdicts:
    """Every pair across the split is a non-match: with fewer, another record could join the two parts again.

    Records that stay, and that earlier answers joined through a chosen one, are joined to one another instead.
    """
    table, rest = answers.table, [row for row in _few(rows) if row not in chosen and not answers.discarded[row]]
    if not chosen or not rest:
        raise barm.BarmError("tick the records that do not belong, and leave at least one unticked")
    verdicts = _some(_verdicts(table, list(product(chosen, rest)), "non-match"))
    matches = answers.given.filter(verdict="match")
    groups = barm.components(len(table), matches["low"].to_numpy(), matches["high"].to_numpy())
    for group in np.unique(groups[list(chosen)]):
        verdicts += _verdicts(table, _joining(table, [row for row in rest if groups[row] == group]), "match")
    return verdicts


def merge(answers: Answers, rows: Sequence[int]) -> Verdicts:
    """Matches that join these rows, and one in place of each earlier answer that kept two of them apart."""
    rows = [row for row in _few(sorted(set(rows))) if not answers.discarded[row]]
    if len(rows) < 2:
        raise barm.BarmError("there are no two records to join: they are identical, or discarded")
    apart = answers.given.filter(pl.col("low").is_in(rows), pl.col("high").is_in(rows), verdict="non-match")
    return _some(_verdicts(answers.table, _joining(answers.table, rows) + apart.select("low", "high").rows(), "match"))


def _joining(table: barm.Table, rows: Sequence[int]) -> Pairs:
    """Each row is tied to two others where it can be, so that the rest hold together without any one of them."""
    sides = [[row for row in rows if table.source[row] == side] for side in (0, 1)] if table.linking else [rows]
    return list(product([hub for side in sides for hub in side[:2]], rows))


def _few(rows: Sequence[int]) -> Sequence[int]:
    if len(rows) > MOST_RECORDS:
        raise barm.BarmError(f"{len(rows):,} records are too many to split or merge; the most is {MOST_RECORDS}")
    return rows


def _verdicts(table: barm.Table, pairs: Pairs, verdict: str) -> Verdicts:
    labelled = barm.BlockingMatrix.from_pairs(table, [one for one, _ in pairs], [other for _, other in pairs])
    return [(pair, verdict) for pair in zip(labelled.left.tolist(), labelled.right.tolist(), strict=True)]


def _some(verdicts: Verdicts) -> Verdicts:
    if not verdicts:
        raise barm.BarmError("a link's labels pair a left record with a right one; choose records of both tables")
    return verdicts
