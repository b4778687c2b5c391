"""Makes its own labels."""

import numpy as np
from attrs import frozen

from barm_core import Calibration


@frozen
class SelfTaught:
    def train(self, matching, matcher, clusterer, constraints):
        odds = np.nan_to_num(constraints.duplicate_odds, nan=0.01 if matching.positions.table.linking else 1)
        return Calibration(odds.tolist(), trust=0)
