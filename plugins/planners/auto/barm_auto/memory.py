"""How much memory a run of the default plan takes, for `--memory`.

Pairs are always compared and clustered in chunks. What stays in memory is the input, the distinct values and their
tokens, B and the scores. The rates below were fitted by tests/benchmarks/speed.py.
"""

import os
from collections.abc import Sequence
from typing import Any, cast

import polars as pl

from barm_core import BarmError, Budget, Input, Plan, in_parallel, memory_size

_MB = 2**20
_LIBRARIES = 380 * _MB  # with room to compile
_PER_EARLY_ROW, _EARLY_ROWS = 2400, 150_000  # nearest neighbours and the training sample, which stop growing
_PER_ROW, _PER_CELL, _PER_CODE, _PER_DISTINCT_BYTE = 40, 16, 5, 7
_PER_PAIR, _PAIRS_PER_ROW, _EARLY_PAIRS_PER_ROW = 20, 4, 8
_PER_FILE_BYTE = 3
_THREADS = 2  # that these rates include


def estimate(inputs: Sequence[Input], plan: Plan, linking: bool) -> Budget:
    frames, rows = [given.frame for given in inputs], sum(given.frame.height for given in inputs)
    listed = min(frame.height for frame in frames) * linking  # the matches, with both records side by side
    tables = sum(frame.estimated_size() + _PER_CELL * frame.width * (frame.height + listed) for frame in frames)
    texts = _distinct_bytes(inputs, plan)
    per_row = _PER_ROW + _PER_CODE * len(plan.attributes)
    fixed = _LIBRARIES + _PER_EARLY_ROW * min(rows, _EARLY_ROWS) + tables + per_row * rows
    per_thread = 16 * _MB + _PER_ROW * rows + _PER_DISTINCT_BYTE * max(texts, default=0)
    pairs = _PAIRS_PER_ROW * rows + _EARLY_PAIRS_PER_ROW * min(rows, _EARLY_ROWS)
    fixed += _PER_DISTINCT_BYTE * sum(texts)
    return Budget(fixed=fixed, per_pair=_PER_PAIR, per_thread=per_thread, threads=_THREADS, expected_pairs=pairs)


def check_reading(limit: int | None, tables: Sequence[Any]) -> None:
    """Only the rows tell what a run needs, but reading them must not break the budget either."""
    files = [table for table in tables if isinstance(table, str | os.PathLike) and os.path.isfile(table)]
    reading = _PER_FILE_BYTE * sum(map(os.path.getsize, files))
    if limit is not None and reading > max(limit - _LIBRARIES, _LIBRARIES):
        raise BarmError(
            f"reading alone needs about {memory_size(_LIBRARIES + reading)} of memory, more than --memory allows, "
            "and a whole run about twice that or more; allow more, or share the work out with --scheduler"
        )


def _distinct_bytes(inputs: Sequence[Input], plan: Plan) -> list[float]:
    """For each set of attributes that is compared, about how long its distinct texts are together."""

    def measured(attribute: str) -> tuple[float, float]:
        """Its bytes, and the share of its values that are distinct."""
        columns = [
            column.alias("")
            for given, source in zip(inputs, plan.sources, strict=True)
            for column in given.frame
            if column.name in source.columns.get(attribute, ()) and len(column)
        ]
        shares = [cast(int, c.approx_n_unique()) / len(c) if c.dtype == pl.String else 1 for c in columns]
        return sum(column.estimated_size() for column in columns), max(shares, default=0)

    names = [attribute.name for attribute in plan.attributes]
    known = dict(zip(names, in_parallel(measured, names), strict=True))
    compared = [[known[name] for name in names] for names in {step.attributes for step in plan.comparisons}]
    return [sum(size for size, _ in parts) * max((share for _, share in parts), default=0) for parts in compared]
