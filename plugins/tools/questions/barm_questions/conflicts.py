"""Answers that a run would not honour are refused, so that whatever is saved holds."""

from collections.abc import Mapping

import numpy as np
import polars as pl

import barm_core as barm

from .answers import Answers


def check_that_they_hold(verdicts: Mapping[tuple[int, int], str], answers: Answers, ids: pl.Series) -> None:
    for row in {row for pair in verdicts for row in pair}:
        if answers.discarded[row]:
            raise barm.BarmError(f"{ids[row]} is discarded, so no answer about it would count; restore it first")
    matches, table = [pair for pair, verdict in verdicts.items() if verdict == "match"], answers.table
    names = [attribute.name for attribute in table.attributes if attribute.must_agree]
    if not matches or not names:
        return
    earlier = [
        pair for pair in answers.given.filter(verdict="match").select("low", "high").rows() if pair not in verdicts
    ]
    groups = barm.components(len(table), *np.array([*matches, *earlier], np.int32).T)
    values = barm.values_to_agree(table)
    for group in np.unique(groups[[low for low, _ in matches]]):
        rows = np.flatnonzero(groups == group)
        for name, own in zip(names, values[rows].T, strict=True):
            _, firsts = np.unique(own[own != 0], return_index=True)
            if len(firsts) > 1:
                one, other = ids.gather(rows[own != 0][firsts[:2]])
                raise barm.BarmError(f"that would join {one} and {other}, which differ in {name}, and it must agree")
