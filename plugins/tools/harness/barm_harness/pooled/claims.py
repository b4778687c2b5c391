"""The findings of the paper's section 3, each as a difference that should be above zero."""

import numpy as np

from barm_core import Mask, Rows

from ..bootstrap import Figure
from ..experiments.paper import Check
from .study import Study, union

_EASY = 100  # best pairs
_TFIDF, _WORDS, _SEQUENCE, _GRAMS, _CONTEXT = "word_tfidf", "bag of words", "sequence", "n-grams", "context"


def checks(study: Study) -> list[Check]:
    return [*_of_measures(study), *_of_traits(study)]


def _of_measures(study: Study) -> list[Check]:
    def surest(family: str) -> str | None:
        own = [measure for measure in study.peaks if study.measure_set.family(measure) == family]
        return max(own, key=lambda measure: study.judgements.worth(study.best[measure][:_EASY]).sum(), default=None)

    words, sequence, grams, context = map(study.leaders.get, [_WORDS, _SEQUENCE, _GRAMS, _CONTEXT])
    of_strings = [measure for family, measure in study.leaders.items() if family != _CONTEXT]
    others = [measure for measure in study.peaks if measure != _TFIDF]
    claims = [
        ("The tf-idf cosine of words is the best measure", _TFIDF, next(iter(others), None), "f1"),
        ("Bags of words beat sequences of characters", words, sequence, "f1"),
        ("idf improves the cosine of words", _TFIDF, "word_cosine", "f1"),
        ("n-grams beat sequences of characters", grams, sequence, "f1"),
        ("Sequences do better on the easiest pairs", surest(_SEQUENCE), surest(_WORDS), "precision"),
        ("Context alone is the poorest family", next(reversed(of_strings), None), context, "f1"),
    ]

    def check(claim: str, one: str, other: str, figure: str) -> Check:
        depth = min(_EASY, len(study.best[one]), len(study.best[other]))  # precisions compare only at one depth
        pairs = [study.peaks[measure] if figure == "f1" else study.best[measure][:depth] for measure in (one, other)]
        first, second = (study.judgements.accuracy(best)[figure] for best in pairs)
        called = "highest F1" if figure == "f1" else f"precision at {depth}"
        return Check(claim, f"{one} against {other}, {called}", first - second)

    return [
        check(claim, one, other, figure)
        for claim, one, other, figure in claims
        if one and other and {one, other} <= set(study.best)
    ]


def _of_traits(study: Study) -> list[Check]:
    judged, everyone = study.judgements, np.flatnonzero(~study.judgements.without).astype(np.int32)
    top = union(*(study.best[measure][: study.even] for family, measure in study.leaders.items() if family != _CONTEXT))
    claims = [
        ("Good measures favour long strings", top, "the leaders' best pairs", "length"),
        ("Their best pairs hold frequent names", top, "the leaders' best pairs", "frequency"),
        ("Long names have more variants", judged.wanted, "the matches", "length"),
        ("Frequent names have more variants", judged.wanted, "the matches", "frequency"),
    ]

    def share(rows: Rows, chosen: Mask) -> Figure:
        return judged.bootstrap.ratio(judged.tally_rows(rows, chosen[rows]), judged.tally_rows(rows))

    found = []
    for claim, pairs, called, trait in claims:
        above = study.traits[trait] > np.median(study.traits[trait][everyone])
        if above[everyone].any():
            difference = share(np.concatenate([pairs.left, pairs.right]), above) - share(everyone, above)
            found.append(Check(claim, f"share above the median {trait}, in {called} against all records", difference))
    return found
