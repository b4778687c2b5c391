"""The default plan for a table of spellings."""

from typing import Any

import polars as pl

from barm_core import Attribute, BarmError, Comparison, Input, Job, Labels, Plan, Prior, SourcePlan, Step

_ATTRIBUTES = (
    Attribute("text", "spelling"),
    Attribute("count", "number", "carried"),
    Attribute("type", "category", "context"),
    Attribute("contexts", "text", "context"),
    Attribute("documents", "text", "context"),
    Attribute("name", "spelling", "context"),
)
_TYPED = {"types": "type"}


def plan() -> Plan:
    """`text` is the only evidence, for plugins that name no attribute. Our own steps read its mended form, `name`.

    A likeness of letters, of words or of initials can each make a match, so none counts against one when it fails.
    """
    return Plan(
        base_log_odds=-7.3,
        attributes=_ATTRIBUTES,
        blockers=(
            Step("topk", {"attributes": ["name"]}),
            Step("short_names", {"attributes": ["name"], "documents": "documents", **_TYPED}),
        ),
        comparisons=(
            Comparison("same_name", ("name",), Prior(0, 3, 0), _TYPED),
            Comparison("name_variant", ("name",), Prior(0.5, 11, 0), {"counts": "count", **_TYPED}),
            Comparison("short_name", ("name",), Prior(0, 9, 0), _TYPED),
            Comparison("acronym", ("name",), Prior(0, 9.5, 0), _TYPED),
            Comparison("name_conflict", ("name",), Prior(1, 0, 6), _TYPED),
            Comparison("trigram_tfidf", ("name",), Prior(0.3, 3, 0)),
            Comparison("same_value", ("type",), Prior(0.5, 0, 4.5)),
            Comparison("context", ("documents",), Prior(0, 3, 0)),
            Comparison("context", ("contexts",), Prior(0, 2, 0)),
        ),
        record_matcher=Step("logistic"),
        trainer=Step("selftaught"),
        clusterer=Step("average_link"),
        sources=(SourcePlan({attribute.name: (attribute.name,) for attribute in _ATTRIBUTES}, id="text"),),
    )


def job(spellings: Any, **options: Any) -> Job:
    """The job that deduplicates a frame from `barm_text.spellings`, of which only `text` is needed.

    It takes the keywords of `barm.dedupe`.
    """
    given = Input.read(spellings, "the spellings")
    lacking = {attribute.name: pl.lit(None, pl.String) for attribute in _ATTRIBUTES} | {"name": given.text("text")}
    spellings = given.frame.with_columns(**{name: lacking[name] for name in lacking if name not in given.frame.columns})
    labels = options.get("labels")
    options["labels"] = labels = labels if isinstance(labels, Labels) else Labels.read(labels)
    if lost := {*labels.pairs["left_id"], *labels.pairs["right_id"]}.difference(given.text("text")):
        raise BarmError(f"the labels name {min(lost)!r}, which is no spelling here; mend it, or lower --min-frequency")
    if not options.get("plan") and not options.get("model"):
        options["plan"] = plan()
    return Job.of(spellings, linking=False, **options)
