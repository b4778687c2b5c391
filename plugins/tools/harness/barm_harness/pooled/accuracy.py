"""Step 4 of the paper: precision, recall and F1 at the m best, overall and by kind of pair (Figs. 1 and 2)."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from barm_core import Floats
from barm_questions import Ranking

from ..rows import Chart, Heading, Section, Series, ranked
from .study import Study, union

_ACCURACY = Heading("f1", "F1"), Heading("precision", "Precision"), Heading("recall", "Recall")
_FEWEST = 10  # matches in the first band and in the last
# How a pair's trait follows from its two rows', and what it is called.
_TRAITS: dict[str, tuple[Callable[..., Floats], str, str]] = {
    "length": (np.mean, "length", "Mean number of characters"),
    "words": (np.max, "word count", "Number of words in the longer"),
    "frequency": (np.min, "frequency", "Frequency of the rarer"),
}


def at_peak(study: Study) -> Section:
    judged, family, rows = study.judgements, study.measure_set.family, []
    rivals = {
        name: union(*(pairs for measure, pairs in study.best.items() if family(measure) != name)).keys
        for name in study.leaders
    }
    for measure, pairs in study.peaks.items():
        best = study.best[measure]
        alone = judged.worth(best[~np.isin(best.keys, rivals[family(measure)])]).sum()
        rows.append(study.row(measure, {**judged.accuracy(pairs), "m": len(pairs), "own": alone}, "f1"))
    method = (
        f"Each measure's m best pairs are taken as matches, at the m up to {study.depth:,} that gives its highest F1. "
        f"Own counts the matches in its {study.depth:,} best that no other family has in theirs."
    )
    headings = *_ACCURACY, Heading("m", "m", ",.0f"), Heading("own", "Own", ",.0f")
    labels = "Measure", "Family", ""
    return Section("peaks", "Measures", method, labels, "F1", headings, ranked(rows), [_curves(study, "precision")])


def at_depths(study: Study, depths: Sequence[int]) -> Section:
    judged, rows = study.judgements, []
    for m, measure in itertools.product(depths, study.peaks):
        pairs = study.best[measure][:m]
        ends = np.concatenate([pairs.left, pairs.right])
        each = {name: values[ends] for name, values in study.traits.items()} | {"labelled": judged.labelled(pairs)}
        means = {name: float(values.mean()) for name, values in each.items() if len(pairs)}
        rows.append(study.row(measure, {**judged.accuracy(pairs), **means}, "f1", f"The {m:,} best"))
    method = (
        "The same at fixed m. A measure that finds anything in common in fewer than m pairs is scored on those. "
        "Length, words and frequency are means over the m; over all records they are {:.1f}, {:.1f} and {:.1f}."
    ).format(*(values[~judged.without].mean() for values in study.traits.values()))
    headings = *_ACCURACY, *(Heading(name, name.title(), ".1f", minor=True) for name in study.traits)
    if not judged.whole:
        method += " Precision is exact only where all the pairs are labelled, and recall counts only the known matches."
        headings = *headings, Heading("labelled", "Labelled", ".0%")
    labels = "Measure", "", "Depth"
    return Section("depths", "At the m best", method, labels, "F1", headings, ranked(rows), [_curves(study, "recall")])


def by_trait(study: Study, trait: str) -> Section:
    """In bands that double, of which the outer two take in the thin ends."""
    judged, (combine, title, axis) = study.judgements, _TRAITS[trait]

    def doublings(pairs: Ranking) -> Floats:
        values = combine([study.traits[trait][pairs.left], study.traits[trait][pairs.right]], axis=0)
        bands: Floats = np.ceil(np.log2(values.clip(1)))
        return bands

    matches = np.sort(doublings(judged.wanted))
    edge = min(_FEWEST - 1, (len(matches) - 1) // 2)
    low, high = int(matches[edge]), int(matches[-1 - edge])
    rows, recalls = [], {measure: dict[int, float]() for measure in study.peaks}
    for band in np.unique(matches.clip(low, high)).astype(int).tolist():
        wanted = judged.wanted[doublings(judged.wanted).clip(low, high) == band]
        for measure in study.peaks:
            top = study.best[measure][: study.even]
            figures = judged.accuracy(top[doublings(top).clip(low, high) == band], wanted)
            rows.append(study.row(measure, {**figures, "matches": len(wanted)}, "f1", _band(band, low, high)))
            recalls[measure][2**band] = figures["recall"].value
    series = [
        Series(name, list(recalls[name]), list(recalls[name].values()), "line") for name in study.leaders.values()
    ]
    caption = "The best measure of each family. A point stands at its band's upper end, and the last is open."
    chart = Chart(f"Recall by {title}", caption, axis, "Recall", series if low < high else [], log_x=True)
    method = f"Each measure's {study.even:,} best pairs, and the matches, split by the {axis.lower()} of the two."
    headings, labels = (*_ACCURACY, Heading("matches", "Matches", ",.0f")), ("Measure", "", title.capitalize())
    return Section(trait, f"By {title}", method, labels, "F1", headings, ranked(rows), [chart])


def _band(band: int, low: int, high: int) -> str:
    if band == high:
        return "all" if band == low else f"over {2 ** (band - 1)}"
    if band == low:
        return f"up to {2**band}" if band else "1"
    return "2" if band == 1 else f"over {2 ** (band - 1)}, up to {2**band}"


def _curves(study: Study, figure: str) -> Chart:
    series, total = [], study.judgements.wanted.scores.sum()
    for measure in study.leaders.values():
        found = np.cumsum(study.judgements.worth(study.best[measure]))
        depths = np.unique(np.geomspace(min(10, study.depth), study.depth, 13).round().astype(int).clip(max=len(found)))
        if len(found):
            series.append(
                Series(measure, depths, found[depths - 1] / (depths if figure == "precision" else total), "line")
            )
    title = f"{figure.title()} at the m best"
    return Chart(title, "The best measure of each family.", "Best pairs taken, m", figure.title(), series, log_x=True)
