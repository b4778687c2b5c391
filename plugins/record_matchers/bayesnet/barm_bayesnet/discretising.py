"""Scores to states, by Fayyad and Irani's supervised discretisation."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from barm_core import Floats, Scores

States = NDArray[np.uint8]

FEW_VALUES = 3  # such as the 0, 1/2 and 1 of the paper's Table 3, which are states already
MOST_BINS = 32


def find_cuts(scores: Scores, classes: NDArray[np.intp], weights: Floats) -> Scores:
    """The bins' upper ends, all but the last, ascending."""
    known = ~np.isnan(scores)
    values, places = np.unique(scores[known], return_inverse=True)
    size = (int(classes.max()) + 1, len(values))
    counts = np.bincount(classes[known] * len(values) + places, weights[known], size[0] * size[1]).reshape(size)
    above = np.arange(1, len(values)) if len(values) <= FEW_VALUES else _split(counts.astype(float))
    low, high = values[above - 1], values[above]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)  # no float32 lies between two adjacent ones


def states_of(scores: Scores, cuts: Scores) -> States:
    """Each score's bin, closed on the right. Missing is the state after the last bin."""
    states = np.isnan(scores).view(np.uint8) * np.uint8(len(cuts) + 1)
    for cut in cuts:  # several times quicker than a binary search per score
        states += (scores > cut).view(np.uint8)
    return states


def _split(counts: Floats) -> NDArray[np.intp]:
    """Given each class's weight at each distinct value, the values that start a bin."""
    starts: list[int] = []
    spans = deque([(0, counts.shape[1])])
    while spans and len(starts) < MOST_BINS - 1:
        start, stop = spans.popleft()
        if place := _best_cut(counts[:, start:stop]):
            starts.append(start + place)
            spans += (start, start + place), (start + place, stop)
    return np.array(sorted(starts), np.intp)


def _best_cut(counts: Floats) -> int:
    """How many values lie below the first cut of lowest entropy, or 0 if it does not pay for its description."""
    running = counts.cumsum(axis=1)
    whole, present = running[:, -1], counts > 0
    # Entropy is never lowest between two values that hold one and the same class.
    borders = np.flatnonzero((present[:, 1:] | present[:, :-1]).sum(axis=0) > 1)
    if not len(borders) or whole.sum() < 2:
        return 0
    below = running[:, borders]
    left_over = _information(below) + _information(whole[:, None] - below)
    best = int(np.argmax(left_over <= left_over.min() + 1e-9))
    parts = np.column_stack([whole, below[:, best], whole - below[:, best]])
    kinds = np.count_nonzero(parts, axis=0)
    entropies = _information(parts) / np.maximum(parts.sum(axis=0), 1e-300)
    description = np.log2(whole.sum() - 1) + np.log2(3.0 ** kinds[0] - 2) - (kinds * entropies) @ [1, -1, -1]
    return int(borders[best]) + 1 if _information(whole) - left_over[best] > max(description, 1e-9) else 0


def _information(counts: Floats) -> Floats:
    """Weight times class entropy, in bits, with the classes along the first axis."""
    shares = np.divide(counts, counts.sum(axis=0), out=np.ones_like(counts), where=counts > 0)
    bits: Floats = -(counts * np.log2(shares)).sum(axis=0)
    return bits
