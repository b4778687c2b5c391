"""The plan for many labels: more comparisons than priors could weigh, margins over rivals, and boosted trees."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from attrs import asdict, evolve

from barm_core import Attribute, Comparison, Labels, Margin, Options, Plan, Prior, Step, installed

from .priors import TEXT_KINDS

FEWEST_LABELS, FEWEST_OF_EACH = 300, 30  # about where the trees catch up with the logistic model
_MOST_ATTRIBUTES = 12  # that gain comparisons
_UNWEIGHED = Prior(0.0, 0.0, 0.0)  # only the labels say what these mean
_HOPELESS = -12.0  # log odds below which a rival is as good as none
_CAUTIOUS = 0.5  # in deduplication, feedback brings pairs unlike the labelled ones, and a few wrong ones fuse entities
_WORDY = (*TEXT_KINDS, "address", "person_name")
_MAY_SLIDE = ("organisation", "label", "code", "identifier", "given_name", "surname", "city", "year")


def labels_suffice(options: Options) -> bool:
    """A matcher or a preset that the user names keeps its own plan."""
    if options.labels is None or options.preset or (options.matcher and options.matcher.plugin != "boosted"):
        return False
    labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
    judged = labels.answered.pairs.filter(pl.col("origin").ne_missing("entity"))  # a split or a merge is one decision
    verdicts = judged.unique(["left_id", "right_id", "verdict"])["verdict"]
    counts = [int((verdicts == verdict).sum()) for verdict in ("match", "non-match")]
    return sum(counts) >= FEWEST_LABELS and min(counts) >= FEWEST_OF_EACH and "boosted" in installed("record matcher")


def for_many_labels(plan: Plan, linking: bool) -> Plan:
    if not plan.comparisons:
        return plan
    planned = {_identity(comparison) for comparison in plan.comparisons}
    added = [comparison for comparison in _more_measures(plan) if _identity(comparison) not in planned]
    return evolve(
        plan,
        comparisons=(*plan.comparisons, *added, *_margins(plan, linking)),
        threshold=0.5,
        record_matcher=Step("boosted"),
        trainer=Step("supervised", {} if linking else {"guess_weight": _CAUTIOUS}),
    )


def _identity(comparison: Comparison) -> tuple[object, ...]:
    return comparison.plugin, comparison.attributes, comparison.options.get("over"), comparison.margin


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
    yield from _both_ways("found_code", *record)
    yield from _both_ways("found_words", *naming, within=record)
    yield from _both_ways("found_words", *naming, within=record, digits=True)


def _margins(plan: Plan, linking: bool) -> Iterator[Comparison]:
    """In a link, one table may hold duplicates and the other not, so each side has margins of its own."""
    parts = [comparison for comparison in plan.comparisons if not comparison.margin]
    named = dict.fromkeys(name for part in parts for name in part.attributes)
    priors = _by("prior_odds", *named, parts=[_as_data(part) for part in parts])
    floor = _HOPELESS - plan.base_log_odds
    margins = [Margin(side="left"), Margin(side="right")] if linking else [Margin(), Margin(rank=3)]
    for margin in margins:
        for among in ("candidates", "open", "matches"):
            yield evolve(priors, margin=evolve(margin, floor=floor, among=among))
        for texts in dict.fromkeys([_naming(plan), tuple(_record(plan))]):
            yield from (evolve(overlap, margin=margin) for overlap in _overlaps(*texts)[1:])
    yield evolve(priors, margin=Margin(floor=floor, rank=1 if linking else 6))
    yield priors


def _as_data(comparison: Comparison) -> dict[str, Any]:
    data = {"plugin": comparison.plugin, "attributes": list(comparison.attributes), "prior": asdict(comparison.prior)}
    return data | {"options": comparison.options}
