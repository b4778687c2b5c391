"""What two sequences have in common, as a share of their lengths."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Scores

Over = Literal["shorter", "both"]


def share(common: Floats, one: NDArray[np.intp], other: NDArray[np.intp], over: Over) -> Scores:
    """Over the shorter length, as in the paper, or over the mean of both. Missing where either is empty."""
    shorter = np.minimum(one, other)
    whole = np.where(shorter > 0, shorter if over == "shorter" else (one + other) / 2, np.nan)
    return (common / whole).astype(np.float32)
