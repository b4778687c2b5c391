"""Step 5 of the paper: how far each two measures agree."""

import itertools

import numpy as np
from scipy.stats import rankdata

from barm_core import Floats

from ..rows import Chart, Heading, Row, Section, Series, ranked
from .study import Study, union

_HEADINGS = (
    Heading("together", "Joint recall"),
    Heading("shared", "Shared", ",.0f"),
    Heading("added", "Added", ",.0f"),
    Heading("pearson", "Pearson", ".2f"),
    Heading("spearman", "Spearman", ".2f"),
)


def between(study: Study) -> Section:
    judged, measures = study.judgements, study.measure_set.measures
    tops = {measure: study.best[measure][: study.even] for measure in study.peaks}
    pooled = union(*tops.values())
    scores = study.measure_set.scores(pooled.left, pooled.right).astype(np.float64)
    pearson, spearman = _correlations(scores), _correlations(rankdata(scores, axis=1, nan_policy="omit"))
    found = {measure: pairs[judged.worth(pairs) > 0] for measure, pairs in tops.items()}
    rows = []
    for one, other in itertools.permutations(tops, 2):
        shared, at = np.isin(found[other].keys, found[one].keys), (measures.index(one), measures.index(other))
        worth, together = judged.worth(found[other]), judged.recall(union(found[one], found[other]))
        counts = {"together": together, "shared": worth[shared].sum(), "added": worth[~shared].sum()}
        rows.append(study.row(other, counts | {"pearson": pearson[at], "spearman": spearman[at]}, "together", one))
    method = (
        f"For each measure, every other as its partner, on the {study.even:,} best pairs of both. Shared counts the "
        "matches that both have, and added those of the partner alone. The correlations are of their scores on the "
        f"{len(pooled):,} pairs that any measure ranks so high: over all pairs, unrelated ones would drown them."
    )
    labels, chart = ("Partner", "", "Measure"), _chart(study, rows)
    return Section("between", "Between measures", method, labels, "Joint recall", _HEADINGS, ranked(rows), [chart])


def _correlations(scores: Floats) -> Floats:
    """Pearson's, of each two rows over the pairs that both score. NaN where one is constant."""
    known = (~np.isnan(scores)).astype(np.float64)
    values = np.nan_to_num(scores - np.fmin.reduce(scores, axis=1, keepdims=True, initial=np.inf))
    counts, sums = known @ known.T, values @ known.T
    spread = counts * (values**2 @ known.T) - sums**2
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations: Floats = (counts * (values @ values.T) - sums * sums.T) / np.sqrt(spread * spread.T)
    return np.where(np.isfinite(correlations), correlations.clip(-1, 1), np.nan)


def _chart(study: Study, rows: list[Row]) -> Chart:
    best, total, series = next(iter(study.peaks)), study.judgements.wanted.scores.sum(), []
    for family in study.leaders:
        if own := [row for row in rows if (row.group, study.measure_set.family(row.name)) == (best, family)]:
            own.sort(key=lambda row: -row.figures["added"])
            shared, added = ([row.figures[key] / total for row in own] for key in ("shared", "added"))
            series.append(Series(family, shared, added, labels=[own[0].name, *[""] * (len(own) - 1)]))
    caption = "A point is a measure, and both axes are shares of all the matches. The families' highest are named."
    return Chart(f"What the others add to {best}", caption, "Matches shared with it", "Matches added to it", series)
