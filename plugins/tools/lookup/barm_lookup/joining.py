"""The lookup join: a link in which each row gets its best match, and any number of rows may share one."""

from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

import barm_core as barm
from barm_core import BarmError, BlockingMatrix, Floats, Input, Job, Options, Plan, Result, WeighingClusterer

from .headers import as_reference
from .index import Index, refuse
from .layout import Joined, for_each
from .postings import Keying, Postings
from .ranking import Ranked, check_top
from .storage import is_index

# The odds of a duplicate are inferred as in a link, but never below these, so that a clear match always stands.
_LEAST_DUPLICATE_ODDS = 0.05
_ALWAYS_OFFERED = 4  # candidates that the default blockers give each row of either table


def lookup(rows: Any, reference: Any, *, top: int | None = None, **options: Any) -> Any:
    """The `rows` in order, each with its best match in `reference` beside it, or with its `top` candidates.

    The reference is a table, an `Index` or a saved one. The other keywords are those of `barm_core.link`.
    """
    return join(rows, reference, top, options).handed_back()


def join(rows: Any, reference: Any, top: int | None, options: dict[str, Any]) -> Joined:
    check_top(top)
    if isinstance(reference, Index) or is_index(reference):
        return _in_index(rows, reference, top, options)
    reading = Options(**{name: options[name] for name in ("encoding", "sheet", "verbatim") if name in options}).reading(
        2
    )
    rows, reference = Input.read(rows, "rows", **reading[0]), Input.read(reference, "reference", **reading[1])
    result = _job(rows, reference, options).run()
    table, plan = result.table, result.plan
    pairs, pairwise = _candidates(result, top)
    scores = _shared(result, pairs, pairwise)

    # Identical records share a row of the table. Two of them are enough to show a tie.
    members = table.members.filter(source=1).select("row").with_row_index("member")
    members = members.filter(pl.col("member").rank().over("row") <= max(top or 1, 2))
    each = pl.DataFrame({"row": pairs.right}).with_row_index("pair").join(members, on="row").sort("member")
    places, member = each["pair"].to_numpy(), each["member"].to_numpy()
    ranked = Ranked.of(pairs.left[places], scores[places], pairwise[places], result.constraints.threshold, top)
    listed = ranked.listed(pairs.left[places], member, scores[places], top)
    found = for_each(table.members["row"].to_numpy()[: rows.frame.height], listed)
    return Joined(rows, reference, plan.sources[1].id, found, top, _compared(plan))


def _job(rows: Input, reference: Input, options: dict[str, Any]) -> Job:
    """The rows need no ids, so theirs may be blank or repeated, and one `id` may name the reference's alone."""
    named = Options(id=options.get("id")).id
    if len(named) == 1 and named[0] not in rows.frame.columns:
        options = options | {"id": (None, *named)}
    try:
        return Job.of(rows, reference, **options)
    except BarmError:
        column = barm.infer_plan(rows, reference, **options).sources[0].id
        if column is None or options.get("labels") is not None:
            raise
        numbered = rows.frame.with_columns(rows.ids(None).alias(column))
        return Job.of(evolve(rows, frame=numbered), reference, **options)


def _candidates(result: Result, top: int | None) -> tuple[BlockingMatrix, Floats]:
    """The pairs that the run compared, and more if a long list is wanted, with their pairwise scores."""
    pairs, pairwise, table = result.blocking, result.resolution.pairwise, result.table
    if not top or top <= _ALWAYS_OFFERED:
        return pairs, pairwise
    (left, right), keying = table.sides, Keying.suiting(result.plan, len(table))
    rows, others = Postings.of(keying.keys(table.values[right])).search(keying.keys(table.values[left]), top)
    more = BlockingMatrix.from_pairs(table, rows, others + right.start) - pairs
    pairs, places = pairs.adding(more)
    return pairs, np.insert(pairwise, places, result.comparer.score(more, result.model))


def _shared(result: Result, pairs: BlockingMatrix, pairwise: Floats) -> Floats:
    """The scores, weighed against their rivals by the plan's clusterer. What the user declared stands."""
    step, constraints = result.plan.clusterer, result.constraints
    each = zip(constraints.duplicate_odds, result.plan.sources, strict=True)
    odds = tuple(odds if source.duplicates is False else max(odds, _LEAST_DUPLICATE_ODDS) for odds, source in each)
    clusterer = barm.load("clusterer", step.plugin, **step.options)
    if isinstance(clusterer, WeighingClusterer):
        pairwise = clusterer.weigh(pairs, pairwise, evolve(constraints, duplicate_odds=odds))
    verdicts = constraints.verdicts(pairs)
    return np.where(np.isnan(verdicts), pairwise, verdicts)


def _in_index(rows: Any, index: Any, top: int | None, options: dict[str, Any]) -> Joined:
    refuse(options, "match", "threshold", "encoding", "sheet", "verbatim")
    chosen, index = Options(**options), index if isinstance(index, Index) else Index.load(index)
    rows, reference = Input.read(rows, "rows", **chosen.reading(1)[0]), index.reference
    asked = as_reference(rows, reference, chosen.match)
    found = reference.find(asked, top, chosen.threshold)
    return Joined(rows, Input(reference.name, reference.records.whole), reference.source.id, found, top, asked.columns)


def _compared(plan: Plan) -> list[str]:
    sides = [[" + ".join(source.columns.get(a.name, ())) for source in plan.sources] for a in plan.attributes]
    return [" with ".join(dict.fromkeys(headers)) for headers in sides if all(headers)]
