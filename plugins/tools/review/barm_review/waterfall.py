"""A pair's evidence as lines to show: both records' values, and each step from the start to the score."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from barm_questions import shortened

from .evidence import FROM_LABELS, Evidence, Term
from .wording import signed, strength

_LONGEST = 300  # characters shown of a value


@frozen
class Line:
    """A term runs from `before` to `after`, in log odds."""

    term: Term
    left: str
    right: str
    before: float
    after: float

    @property
    def measures(self) -> str:
        """What each comparison adds, the weightiest first."""
        if self.term.name == FROM_LABELS:
            return "What they say of pairs like this one"
        if not self.term.parts:
            return "Each record's candidates compete for it"
        totals: dict[str, float] = {}
        for part in self.term.parts:
            name = "lead over rivals" if part.is_margin else part.column.measure.replace("_", " ")
            totals[name] = totals.get(name, 0) + part.weight
        ranked = sorted(totals.items(), key=lambda total: -abs(total[1]))
        return ", ".join(f"{name} {signed(weight)}" for name, weight in ranked if round(weight, 1))


def lines(evidence: Evidence, left: Mapping[str, str], right: Mapping[str, str]) -> Iterator[Line]:
    total = evidence.start
    for term in evidence.terms:
        if not term.missing and (term.attributes or round(term.weight, 1)):
            yield Line(term, _value(left, term.attributes), _value(right, term.attributes), total, total + term.weight)
        total += term.weight


def by_column(evidence: Evidence, left: Mapping[str, str], right: Mapping[str, str]) -> list[tuple[str, ...]]:
    """The heading, both values and their say in words, for each filled column. The deciding ones come first."""
    weighed = sorted(
        (line for line in lines(evidence, left, right) if line.term.attributes), key=lambda line: -abs(line.term.weight)
    )
    said = [(line.term.name, line.left, line.right, strength(line.term.weight)) for line in weighed]
    return [*said, *unweighed(evidence, left, right)]


def unweighed(evidence: Evidence, left: Mapping[str, str], right: Mapping[str, str]) -> Iterator[tuple[str, ...]]:
    """The heading, both values and a note, for each filled column that no line shows or repeats."""
    weighed = {name for term in evidence.terms if not term.missing for name in term.attributes}
    shown = {(line.left, line.right) for line in lines(evidence, left, right)}
    missing = {name for term in evidence.terms for name in term.attributes}
    for heading in {**left, **right}:
        values = _value(left, [heading]), _value(right, [heading])
        if heading not in weighed and any(values) and (heading in missing or values not in shown):
            yield heading, *values, "no evidence" if heading in missing else "not compared"


def _value(cells: Mapping[str, str], headings: Sequence[str]) -> str:
    return shortened(" ".join(filter(None, map(cells.get, headings))), _LONGEST)
