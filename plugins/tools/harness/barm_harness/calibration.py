"""Whether scores mean what they say: of the pairs scored 0.9, nine in ten should match."""

import numpy as np

from barm_core import Floats, Mask

LOWEST = 0.1  # below it lies the mass of obvious non-matches, which would hide any error


def calibration(scores: Floats, matches: Mask) -> dict[str, float]:
    """The mean gap between score and share of matches, in bins of a tenth, and that share around 0.9."""
    scores, matches = scores[scores >= LOWEST], matches[scores >= LOWEST]
    gaps = np.bincount((scores * 10).astype(int).clip(max=9), scores - matches)
    near = matches[(scores >= 0.85) & (scores < 0.95)]
    return {
        "calibration_error": float(np.abs(gaps).sum() / len(scores)) if len(scores) else np.nan,
        "right_at_90": float(near.mean()) if len(near) else np.nan,
    }
