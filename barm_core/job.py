"""The flow, with its outcome laid out for the user."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from .basics.arrays import Floats
from .contracts.matrices import BlockingMatrix
from .flow.compare import Comparer
from .flow.feedback import feed_back
from .flow.job import Flow
from .flow.model import Model
from .results.result import Result


@frozen(eq=False)
class Job(Flow):
    """`link` and `dedupe` run one through. Tools can take it a stage at a time."""

    def run(self, blocking: BlockingMatrix | None = None) -> Result:
        """All the stages, from the plan's candidates or from these."""
        return Result(self.inputs, self.resolved(blocking), self.options)

    def settle(
        self,
        comparer: Comparer,
        model: Model,
        blocking: BlockingMatrix,
        scores: Floats,
        tally: NDArray[np.int64] | None = None,
    ) -> Result:
        """Cluster the scored pairs, and feed the matches back. In a partition, `tally` counts the matches of all."""
        run = feed_back(self.clustered(comparer, model, blocking, scores))
        return Result(self.inputs, self.at_least_precision(run, tally), self.options)
