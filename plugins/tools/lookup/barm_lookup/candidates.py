"""What an index answers: candidates, each with its score and the reasons for it."""

from typing import Any

import numpy as np
from attrs import evolve, frozen

from barm_core import MatchingMatrix, log_odds

from .ranking import Ranked
from .reference import Compared, Reference


@frozen
class Reason:
    """What some columns say. `weight` is the log odds that the score would lose if they were blank."""

    columns: tuple[str, ...]
    weight: float

    def __str__(self) -> str:
        return f"{' + '.join(self.columns)}: {self.weight:+.1f}"


@frozen
class Candidate:
    """A record of the reference. Only the best can be the `match`, and only if it reaches the threshold."""

    id: Any
    score: float
    match: bool
    review: str | None
    record: dict[str, Any]
    reasons: tuple[Reason, ...]  # the weightiest first


def candidates(reference: Reference, compared: Compared, top: int | None, threshold: float) -> list[list[Candidate]]:
    """For each record asked, its `top` candidates, or else only its match."""
    rows, scores = compared.matching.positions.left, reference.model.score(compared.matching)
    ranked = Ranked.of(rows, scores, scores, threshold, top)
    kept = np.flatnonzero(ranked.matched | bool(top))
    places = ranked.places[kept]
    members = compared.members[places]
    found: list[list[Candidate]] = [[] for _ in range(compared.asked)]
    each = zip(
        reference.ids(members),
        scores[places].round(4).tolist(),
        ranked.matched[kept].tolist(),
        ranked.review.gather(kept),
        reference.records.take(members).to_dicts(),
        _reasons(reference, compared.matching[places]),
        strict=True,
    )
    for row, fields in zip(rows[places], each, strict=True):
        found[row].append(Candidate(*fields))
    return found


def _reasons(reference: Reference, matching: MatchingMatrix) -> list[tuple[Reason, ...]]:
    """By occlusion, which suits any record matcher: each pair is scored again without each group of comparisons."""
    if not len(matching):
        return []
    groups = list(dict.fromkeys(column.attributes for column in matching.columns))
    hidden = np.array([[column.attributes == group for column in matching.columns] for group in [*groups, ()]])
    copies = matching[np.repeat(np.arange(len(matching)), len(hidden))]
    values = np.where(np.tile(hidden, (len(matching), 1)), np.nan, copies.values)
    odds = log_odds(reference.model.score(evolve(copies, values=values))).reshape(len(matching), -1)
    weights, known = (odds[:, -1:] - odds[:, :-1]).round(2), ~np.isnan(matching.values) @ hidden[:-1].T
    headers = [tuple(header for name in group for header in reference.source.columns.get(name, ())) for group in groups]
    return [
        tuple(Reason(headers[group], float(own[group])) for group in np.argsort(-abs(own), kind="stable") if has[group])
        for own, has in zip(weights, known, strict=True)
    ]
