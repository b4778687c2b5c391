"""With the whole truth as the labeller: how many matches the pool would have missed. The paper guesses 5%."""

import numpy as np
import polars as pl

from barm_questions import Answers, Pool, Ranking

from ..rows import Chart, Heading, Row, Section, Series
from .study import Study, union

_HEADINGS = (
    Heading("recall", "Found"),
    Heading("missed", "Missed", ",.0f"),
    Heading("missed_share", "Share missed"),
    Heading("pooled", "Pairs pooled", ",.0f"),
)
_EXAMPLES, _LONGEST = 5, 40


def simulate(study: Study, depth: int) -> Section:
    best = {measure: pairs[:depth] for measure, pairs in study.best.items()}
    judged, pool = study.judgements, Pool.of_rankings(best, study.nearest).pairs
    stages = {f"each measure's {depth:,} best": pool.filter(stage="best")}
    if study.nearest:
        stages["and each record's nearest"] = pool
    rows = []
    for name, pairs in stages.items():
        for setting, transitive in ("as asked", False), ("with transitivity", True):
            known = _matches_known(study, pairs, transitive)
            recall, missed = judged.recall(known), judged.wanted[~np.isin(judged.wanted.keys, known.keys)]
            figures = {"recall": recall.value, "missed": len(missed), "missed_share": 1 - recall.value}
            rows.append(Row(name, setting, figures=figures | {"pooled": pairs.height}, score=recall))
    texts = study.measure_set.dataset.texts.str.head(_LONGEST)
    some = missed.best_first()[:_EXAMPLES]
    examples = "; ".join(f"{texts[int(a)]} / {texts[int(b)]}" for a, b in zip(some.left, some.right, strict=True))
    method = (
        "The truth answers every question that barm label would ask. The paper guessed that 5% of matches go unseen."
    )
    method += f" Among those missed here: {examples}." if examples else ""
    rows, labels = [row.set_against(rows[0], "baseline") for row in rows], ("Pool", "Labels", "")
    return Section("pool", "What the pool misses", method, labels, "Found", _HEADINGS, rows, [_chart(study, pool)])


def _matches_known(study: Study, asked: pl.DataFrame, transitive: bool) -> Ranking:
    given = asked.select("low", "high", verdict=pl.lit("match")).filter(study.judgements.worth(_pairs(asked)) == 1)
    answers = Answers(study.measure_set.dataset.table, given, study.judgements.without, transitive)
    return union(_pairs(given), _pairs(answers.inferred))


def _pairs(frame: pl.DataFrame) -> Ranking:
    return Ranking(frame["low"].to_numpy(), frame["high"].to_numpy(), np.zeros(frame.height, np.float32))


def _chart(study: Study, pool: pl.DataFrame) -> Chart:
    sizes = np.unique(np.geomspace(10, max(pool.height, 10), 13).round().astype(int).clip(1, max(pool.height, 1)))
    series = [
        Series(
            name,
            sizes,
            [study.judgements.recall(_matches_known(study, pool[:size], transitive)).value for size in sizes],
            "line",
        )
        for name, transitive in [("with transitivity", True), ("as asked", False)]
    ]
    caption = "In the order of asking. Transitivity also spares some of the questions."
    return Chart(
        "Matches found as the pool is labelled", caption, "Pairs labelled", "Matches found", series, log_x=True
    )
