"""A run's closing words."""

from collections.abc import Sequence

import numpy as np

from barm_core import Input, Plan, Result, disagreeing, same_by_rule

from .readings import other_readings

_HOLDS_DUPLICATES = 0.05  # the share of a source's matched records that repeat an entity


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def summarise(result: Result) -> str:
    inputs, plan, members = result.inputs, result.plan, result.members
    sizes = np.bincount(members["cluster"].to_numpy())[1:]
    if result.table.linking:
        found = f"Found {_count(len(result.matches), 'match', 'matches')}. The {_count(len(members), 'record')} are "
        found += f"{_count(len(sizes), 'entity', 'entities')}."
        doubts, unit = result.matches["review"].count(), ("match", "matches")
    else:
        found, doubts, unit = _duplicates(len(members), len(sizes)), members["review"].count(), ("row", "rows")
    lines = [
        *_sources(inputs, plan, members["cluster"].to_numpy(), sizes),
        *_columns(inputs, plan),
        f"Compared {_count(len(result.resolution.compared), 'pair')} of distinct records.",
        *_caveats(result),
        found,
        f"Doubtful: {_count(doubts, *unit)}. The review column says why." if doubts else "Doubtful: none.",
        *other_readings(result),
    ]
    return "\n".join(lines)


def _duplicates(rows: int, entities: int) -> str:
    if rows == entities:
        return f"Found no duplicates among the {_count(rows, 'row')}."
    repeat = "is a duplicate" if rows - entities == 1 else "are duplicates"
    remain = _count(entities, "entity remains", "entities remain")
    return f"{rows - entities:,} of the {rows:,} rows {repeat} of another; {remain}."


def _caveats(result: Result) -> list[str]:
    lines, plan, constraints, entities = [], result.plan, result.constraints, result.resolution.entities
    if not result.model.calibration.trust and len(result.resolution.compared):
        lines.append("There were too few examples to learn from, so only what is known of each kind of column decided.")
    if constraints.threshold > plan.threshold:
        lines.append(f"For a precision of {plan.min_precision:g}, the threshold rose to {constraints.threshold:.6g}.")
    if strict := [attribute.name for attribute in plan.attributes if attribute.must_agree]:
        apart = _count(int(disagreeing(result.resolution.compared).sum()), "compared pair")
        lines.append(f"Kept apart for differing in {' or '.join(strict)}: {apart}.")
    if shared := [attribute.name for attribute in plan.attributes if attribute.same]:
        ruled = result.resolution.compared[same_by_rule(result.resolution.compared)]
        joined = int(result.table.counts[np.union1d(ruled.left, ruled.right)].sum())
        lines.append(f"Joined to other rows for sharing {' or '.join(shared)}: {_count(joined, 'row')}.")
        if len(torn := ruled[entities[ruled.left] != entities[ruled.right]]):
            one, other = torn.table.ids.gather([torn.left[0], torn.right[0]])
            lines.append(f"Labels overruled that for {_count(len(torn), 'pair')}, the first {one!r} and {other!r}.")
    if labelled := constraints.labelled:
        lines.append(f"Used {_count(len(labelled), 'label')}.")
        overruled = labelled[(constraints.labels == 1) & (entities[labelled.left] != entities[labelled.right])]
        if len(overruled):
            one, other = overruled.table.ids.gather([overruled.left[0], overruled.right[0]])
            lines.append(
                f"{'Other labels or a column that must agree' if strict else 'Other labels'} overruled "
                f"{_count(len(overruled), 'labelled match', 'labelled matches')}, "
                f"the first between {one!r} and {other!r}."
            )
    return lines


def _sources(inputs: Sequence[Input], plan: Plan, clusters: np.ndarray, sizes: np.ndarray) -> list[str]:
    lines, ends = [], np.cumsum([given.frame.height for given in inputs])
    for given, source, own in zip(inputs, plan.sources, np.split(clusters, ends[:-1]), strict=True):
        facts = [_count(given.frame.height, "record"), f"ids from {source.id!r}" if source.id else "numbered from 1"]
        if source.duplicates is False and (repeats := len(own) - np.count_nonzero(np.bincount(own))):
            facts.append(f"declared free of duplicates, but your labels show {repeats:,}; try without --duplicates no")
        elif source.duplicates is not None:
            facts.append("declared to hold duplicates" if source.duplicates else "declared free of duplicates")
        elif len(inputs) > 1:
            repeats = len(own) - np.count_nonzero(np.bincount(own))
            many = repeats > _HOLDS_DUPLICATES * np.count_nonzero(sizes[own - 1] > 1)
            facts.append("seems to hold duplicates" if many else "seems to hold few or no duplicates")
        lines.append(f"{given.name}: {', '.join(facts)}.")
    return lines


def _columns(inputs: Sequence[Input], plan: Plan) -> list[str]:
    compared = {name for comparison in plan.comparisons for name in comparison.attributes}
    used, ignored = [], []
    for attribute in plan.attributes:
        if attribute.name in compared:
            headers = dict.fromkeys(" + ".join(source.columns.get(attribute.name, ())) for source in plan.sources)
            used.append(f"{' = '.join(filter(None, headers))} ({attribute.kind.replace('_', ' ')})")
    for given, source in zip(inputs, plan.sources, strict=True):
        known = {source.id, *(column for name in compared for column in source.columns.get(name, ()))}
        place = f" (in {given.name})" if len(inputs) > 1 else ""
        ignored += [f"{column}{place}" for column in given.flat(known).frame.columns if column not in known]
    lines = [f"Columns used: {', '.join(used) or 'none'}.", f"Columns ignored: {', '.join(ignored) or 'none'}."]
    ids = [source.id for source in plan.sources]
    for id_ in dict.fromkeys(ids):
        if id_ and any(id_ in given.frame.columns and own != id_ for given, own in zip(inputs, ids, strict=True)):
            lines += [] if id_ in compared else [f"If {id_} is one key in these tables, add --match {id_}={id_}."]
    return lines
