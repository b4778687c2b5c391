"""The comparisons that labels bring: more than priors could weigh."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from attrs import evolve

from barm_core import Attribute, Comparison, Labels, Options, Plan, Prior, Step

from .planning import SMALL
from .priors import TEXT_KINDS

_ROWS_PER_LABEL = 200  # with fewer labels, the comparisons cost more time than they are worth
_MOST_ATTRIBUTES = 12  # that gain comparisons
_UNWEIGHED = Prior(0.0, 0.0, 0.0)  # only the labels say what these mean
_CAUTIOUS = 0.5  # in deduplication, feedback brings pairs unlike the labelled ones, and a few wrong ones fuse entities
_WORDY = (*TEXT_KINDS, "address", "person_name")
_MAY_SLIDE = ("organisation", "label", "code", "identifier", "given_name", "surname", "city", "year")


def for_labels(plan: Plan, options: Options, rows: int, linking: bool) -> Plan:
    """A preset keeps its own plan. Boosted trees are of use only with a trainer that teaches them the labels."""
    if options.labels is None or options.preset or not plan.comparisons:
        return plan
    labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
    decided = labels.answered.pairs.filter(pl.col("verdict") != "uncertain").unique(["left_id", "right_id"])
    if decided.height and options.matcher and options.matcher.plugin == "boosted":
        plan = evolve(plan, threshold=0.5, trainer=Step("supervised", {} if linking else {"guess_weight": _CAUTIOUS}))
    elif rows > SMALL or rows >= decided.height * _ROWS_PER_LABEL:
        return plan
    planned = [_identity(comparison) for comparison in plan.comparisons]
    added = [comparison for comparison in _more_measures(plan) if _identity(comparison) not in planned]
    return evolve(plan, comparisons=(*plan.comparisons, *added))


def _identity(comparison: Comparison) -> tuple[object, ...]:
    return (
        comparison.plugin,
        comparison.attributes,
        *map(comparison.options.get, ("over", "of", "within")),
        comparison.margin,
    )


def _by(plugin: str, *attributes: str, **options: Any) -> Comparison:
    return Comparison(plugin, attributes, _UNWEIGHED, options)


def _both_ways(plugin: str, *attributes: str, **options: Any) -> list[Comparison]:
    return [_by(plugin, *attributes, **options), _by(plugin, *attributes, **options, of="better")]


def _overlaps(*attributes: str) -> list[Comparison]:
    return [
        comparison
        for measure in ("shared_words", "shared_trigrams")
        for comparison in (_by(measure, *attributes), _by(measure, *attributes, over="shorter"))
    ]


def _naming(plan: Plan) -> tuple[str, ...]:
    return plan.naming or (min(attribute.name for attribute in plan.attributes),)


def _compared(plan: Plan) -> list[Attribute]:
    """The names first, in an order that is not the file's."""
    compared = [attribute for attribute in plan.attributes if attribute.role != "carried"]
    return sorted(compared, key=lambda attribute: (attribute.name not in plan.naming, attribute.name))


def _record(plan: Plan) -> list[str]:
    return [a.name for a in _compared(plan) if a.kind not in ("text", "price") or a.name in _naming(plan)]


def _more_measures(plan: Plan) -> Iterator[Comparison]:
    naming, record = _naming(plan), _record(plan)
    for attribute in _compared(plan)[:_MOST_ATTRIBUTES]:
        if attribute.kind in _WORDY:
            yield from [*_overlaps(attribute.name), _by("shared_numbers", attribute.name)]
        if attribute.kind in _WORDY and attribute.kind != "text":
            yield from (_by(measure, attribute.name) for measure in ("word_jaccard", "levenshtein", "jaro_winkler"))
        if attribute.kind in _MAY_SLIDE and len(record) > 1:
            yield from _both_ways("found_value", attribute.name, within=record)
    if len(record) > 1:
        yield from [*_overlaps(*record), _by("shared_numbers", *record)]
    yield from (_by(measure, *naming) for measure in ("shared_word_count", "levenshtein_distance"))  # these tell length
    yield from _both_ways("covered_words", *naming)
    yield from _both_ways("found_code", *record)
    yield from _both_ways("found_words", *naming, within=record)
    yield from _both_ways("found_words", *naming, within=record, digits=True)
