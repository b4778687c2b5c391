"""The default plan for a table of spellings."""

from typing import Any

from barm_core import Attribute, Comparison, Job, Plan, Prior, SourcePlan, Step

_ATTRIBUTES = (
    Attribute("text", "spelling"),
    Attribute("count", "number", "carried"),
    Attribute("type", "category", "context"),
    Attribute("contexts", "text", "context"),
    Attribute("documents", "text", "context"),
)


def plan() -> Plan:
    """Compares `text`, the only evidence to block on, with `type`, `contexts` and `documents` as context."""
    return Plan(
        base_log_odds=-2.0,
        attributes=_ATTRIBUTES,
        blockers=(Step("topk"),),
        comparisons=(
            Comparison("shared_trigrams", ("text",), Prior(0.4, 8, 4)),
            Comparison("context", ("contexts",), Prior(0.05, 2, 0.5)),
        ),
        record_matcher=Step("logistic"),
        trainer=Step("selftaught"),
        clusterer=Step("average_link"),
        sources=(SourcePlan({attribute.name: (attribute.name,) for attribute in _ATTRIBUTES}, id="text"),),
    )


def job(spellings: Any, **options: Any) -> Job:
    """The job that deduplicates a frame from `barm_text.spellings`. It takes the keywords of `barm.dedupe`."""
    if not options.get("plan") and not options.get("model"):
        options["plan"] = plan()
    return Job.of(spellings, linking=False, **options)
