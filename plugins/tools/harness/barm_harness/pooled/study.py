"""One scan's rankings beside the judgements: all that the tables are worked out from."""

from functools import cached_property
from typing import Self

import numpy as np
from attrs import frozen

import barm_core as barm
from barm_core import Floats
from barm_questions import MeasureSet, Ranking

from ..bootstrap import Figure
from ..rows import Row
from .judgements import Judgements


@frozen(eq=False, slots=False)
class Study:
    """`best` has each measure's best pairs down to `depth`."""

    measure_set: MeasureSet
    judgements: Judgements
    best: dict[str, Ranking]
    nearest: dict[str, Ranking]
    depth: int

    @classmethod
    def of(cls, measure_set: MeasureSet, judgements: Judgements, depth: int, nearest: int) -> Self:
        """Ignored pairs leave before the best are taken."""
        deeper, near = measure_set.scan(depth + judgements.ignored, nearest if judgements.whole else 0)
        best = {measure: pairs[~np.isnan(judgements.worth(pairs))][:depth] for measure, pairs in deeper.items()}
        return cls(measure_set, judgements, best, near, depth)

    @property
    def even(self) -> int:
        """As many pairs as there are to find, if the rankings go that deep."""
        return min(len(self.judgements.wanted), self.depth)

    @cached_property
    def peaks(self) -> dict[str, Ranking]:
        """Each measure's best pairs, down to where its F1 is highest. The measures come best first."""
        total = self.judgements.wanted.scores.sum()
        curves = {
            measure: 2 * np.cumsum(np.append(0, self.judgements.worth(pairs))) / (np.arange(len(pairs) + 1) + total)
            for measure, pairs in self.best.items()
        }
        in_order = sorted(curves, key=lambda measure: -round(curves[measure].max(), 6))
        return {measure: self.best[measure][: curves[measure].argmax()] for measure in in_order}

    @cached_property
    def leaders(self) -> dict[str, str]:
        """Each family's best measure, the best family first."""
        leaders: dict[str, str] = {}
        for measure in self.peaks:
            leaders.setdefault(self.measure_set.family(measure), measure)
        return leaders

    @cached_property
    def traits(self) -> dict[str, Floats]:
        """Of each row."""
        dataset = self.measure_set.dataset
        lengths, words = dataset.texts.str.len_chars(), dataset.texts.str.count_matches(r"\S+")
        traits = {"length": lengths.to_numpy(), "words": words.to_numpy(), "frequency": dataset.frequencies}
        return {name: values.astype(np.float64) for name, values in traits.items()}

    def row(self, measure: str, figures: dict[str, Figure | float], score: str, group: str = "") -> Row:
        chosen = figures[score]
        return Row(
            measure,
            "" if group else self.measure_set.family(measure),
            group,
            {key: float(figure.value if isinstance(figure, Figure) else figure) for key, figure in figures.items()},
            chosen if isinstance(chosen, Figure) else None,
            plugins=(("value matcher", barm.Step.parse(measure).plugin),),
        )


def union(*rankings: Ranking) -> Ranking:
    """Each of their pairs once, in the order of its rows."""
    keys = np.unique(np.concatenate([pairs.keys for pairs in (Ranking(), *rankings)]))
    return Ranking((keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32), np.zeros(len(keys), np.float32))
