"""The state that the last stages pass on, and from which results are laid out."""

from functools import cached_property

import numpy as np
from attrs import frozen

from ..basics.arrays import Floats, Mask
from ..contracts.constraints import Constraints
from ..contracts.matrices import PositioningMatrix, ResolutionMatrix
from .compare import Comparer
from .model import Model


@frozen(eq=False, slots=False)
class Run:
    comparer: Comparer
    model: Model
    resolution: ResolutionMatrix
    constraints: Constraints

    @cached_property
    def scores(self) -> Floats:
        """The score of each compared pair, or its label."""
        if not self.constraints.has_verdicts:
            return self.resolution.scores
        verdicts = self.constraints.verdicts(self.resolution.compared)
        return np.where(np.isnan(verdicts), self.resolution.scores, verdicts)

    @cached_property
    def match_scores(self) -> Floats:
        """The score of each of `resolution.matches`. Those that met only through other rows are compared now."""
        matches = self.resolution.matches
        places = self.resolution.compared.find(matches)
        scores: Floats = np.append(self.scores, np.nan)[places]
        scores[places < 0] = self.comparer.score(matches[places < 0], self.model)
        return scores

    @cached_property
    def copy_scores(self) -> Floats:
        """For each row that stands for identical records, their score as a pair. NaN for the other rows."""
        table = self.comparer.table
        copied, scores = np.flatnonzero(table.counts > 1), np.full(len(table), np.nan)
        scores[copied] = self.comparer.score(PositioningMatrix(table, copied, copied), self.model)
        return scores

    @cached_property
    def copies_match(self) -> Mask:
        """Which rows stand for identical records that are one entity.

        Records that are mostly blank may be identical by chance, so those with gaps must reach the threshold.
        """
        table = self.comparer.table
        match: Mask = table.counts > 1
        copied = np.flatnonzero(match).astype(np.int32)
        gaps = np.any([table.coded(name).take(copied).column.is_null() for name in table.chosen()], axis=0)
        match[copied[gaps & (self.copy_scores[copied] < self.constraints.threshold)]] = False
        return match
