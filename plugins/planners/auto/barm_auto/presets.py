"""Named recipes. Each keeps the inferred columns and replaces the steps."""

from attrs import evolve

from barm_core import Comparison, Plan, Prior, Step

from .priors import NAME_KINDS

_NAMING, _AUTHORS = Prior(0.6, 6, 6), Prior(0.4, 2.5, 3)
# The paper scales dates and numbers by their whole range, so only a score very near 1 is agreement.
_DATE, _NUMBER, _WORDS = Prior(0.99, 1.5, 40), Prior(0.99, 0.5, 4), Prior(0.5, 0.5, 0.5)
_BY_KIND = {
    "authors": ("author_list", _AUTHORS),
    "birth_date": ("date", Prior(0.999, 4, 40)),
    "date": ("date", _DATE),
    "year": ("date", _DATE),
    "number": ("number", _NUMBER),
    "price": ("number", _NUMBER),
    "person_name": ("person_name", _WORDS),
}


def paper(plan: Plan) -> Plan:
    """The BARM paper's pipeline: SPAN on title and author, one CSVML measure per attribute, a Bayesian network."""
    if not plan.comparisons:
        return plan
    kinds = {attribute.name: attribute.kind for attribute in plan.attributes if attribute.role != "carried"}
    naming = plan.naming or (plan.attributes[0].name,)
    comparisons = [Comparison("person_name" if kinds.get(naming[0]) in NAME_KINDS else "title", naming, _NAMING)]
    for name, kind in kinds.items():
        if name not in naming and kind != "text":
            measure, prior = _BY_KIND.get(kind, ("title", _WORDS))
            comparisons.append(Comparison(measure, (name,), prior))
    authors = [name for name, kind in kinds.items() if kind in ("authors", "person_name") and name not in naming]
    return evolve(
        plan,
        base_log_odds=-min(7.0, round(0.65 * sum(comparison.prior.agreement for comparison in comparisons), 1)),
        blockers=(Step("span", {"attributes": [*naming, *authors[:1]]}),),
        feedback=None,
        comparisons=tuple(comparisons),
        record_matcher=Step("bayesnet", {"rooted": False, "penalty": False}),
    )
