"""One node's split and its modularity. The rows of B are the node's values; the cosines A = BB' are never formed."""

import numpy as np

from barm_core import Floats, Mask
from barm_textkit import Vectors, kernel

LANCZOS_STEPS = 16  # exact for a node of up to 17 values, and close enough to the vector to split larger ones
_NOTHING = 1e-9


@kernel
def _add_rows(node: Vectors, factors: Floats, total: Floats) -> None:
    """total = B' factors"""
    starts, tokens, weights = node
    for token in range(len(total)):
        total[token] = 0
    for row in range(len(factors)):
        factor = factors[row]
        for at in range(starts[row], starts[row + 1]):
            total[tokens[at]] += factor * weights[at]


@kernel
def _project(node: Vectors, direction: Floats, products: Floats) -> None:
    """products = B direction"""
    starts, tokens, weights = node
    for row in range(len(products)):
        product = 0.0
        for at in range(starts[row], starts[row + 1]):
            product += direction[tokens[at]] * weights[at]
        products[row] = product


@kernel
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@kernel
def _add(vector: Floats, factor: float, other: Floats) -> None:
    for at in range(len(vector)):
        vector[at] += factor * other[at]


@kernel
def second_vector(node: Vectors, tokens: int) -> Floats:
    """The second left singular vector of C = diag(d)^-1/2 B, by Lanczos steps on CC'. Its first entry is >= 0."""
    size = len(node.starts) - 1
    steps = min(LANCZOS_STEPS, size - 1)
    basis, diagonal, beside = np.zeros(steps * size), np.zeros(steps), np.zeros(steps)
    total, vector, scaled, roots = np.zeros(tokens), np.zeros(size), np.zeros(size), np.zeros(size)
    for row in range(size):
        scaled[row] = 1
    _add_rows(node, scaled, total)
    _project(node, total, roots)
    for row in range(size):
        roots[row] = np.sqrt(roots[row])  # sqrt(d) is the first singular vector, and is projected out at each step
        vector[row] = np.sin((row + 1.0) ** 2)  # a fixed start with no pattern
    volume, taken = _dot(roots, roots), 0
    for step in range(steps):
        _add(vector, -_dot(vector, roots) / volume, roots)
        beside[step] = np.sqrt(_dot(vector, vector))
        if beside[step] < _NOTHING:
            break
        unit = basis[step * size : (step + 1) * size]
        for row in range(size):
            unit[row] = vector[row] / beside[step]
            scaled[row] = unit[row] / roots[row]
        _add_rows(node, scaled, total)
        _project(node, total, vector)
        for row in range(size):
            vector[row] /= roots[row]
        diagonal[step], taken = _dot(vector, unit), step + 1
        _add(vector, -diagonal[step], unit)
        if step:
            _add(vector, -beside[step], basis[(step - 1) * size : step * size])
    mix, second = _leading_vector(diagonal[:taken], beside[:taken]), np.zeros(size)
    first = 0.0
    for step in range(taken):
        first += mix[step] * basis[step * size]
    for step in range(taken):
        _add(second, mix[step] if first >= 0 else -mix[step], basis[step * size : (step + 1) * size])
    return second


@kernel
def _factorise(diagonal: Floats, beside: Floats, shift: float, pivots: Floats) -> bool:
    """The pivots of shift - T, for tridiagonal T. They are all positive only if the shift is above its eigenvalues."""
    for at in range(len(pivots)):
        pivots[at] = shift - diagonal[at] - (beside[at] ** 2 / pivots[at - 1] if at else 0)
        if pivots[at] <= 0:
            return False
    return True


@kernel
def _leading_vector(diagonal: Floats, beside: Floats) -> Floats:
    """Bisect for T's highest eigenvalue, which lies in 0 to 1, then solve (shift - T) x = (1, 0, ...) just above it."""
    low, high, pivots, vector = 0.0, 2.0, np.zeros(len(diagonal)), np.zeros(len(diagonal))
    while high - low > _NOTHING:
        middle = (low + high) / 2
        low, high = (low, middle) if _factorise(diagonal, beside, middle, pivots) else (middle, high)
    _factorise(diagonal, beside, high, pivots)
    for at in range(len(vector)):
        vector[at] = (beside[at] * vector[at - 1] if at else 1) / pivots[at]
    for at in range(len(vector) - 2, -1, -1):
        vector[at] += beside[at + 1] * vector[at + 1] / pivots[at]
    return vector


@kernel
def modularity(node: Vectors, tokens: int, side: Mask) -> float:
    """Newman-Girvan's Q on A without its diagonal, from the sum of each side's rows. NaN if no two rows overlap."""
    starts, columns, weights = node
    sums, selves = np.zeros(2 * tokens), np.zeros(2)
    for row in range(len(side)):
        half = 1 if side[row] else 0
        for at in range(starts[row], starts[row + 1]):
            weight = np.float64(weights[at])
            sums[half * tokens + columns[at]] += weight
            selves[half] += weight * weight
    one, other = sums[:tokens], sums[tokens:]
    inside_one, inside_other, across = _dot(one, one) - selves[0], _dot(other, other) - selves[1], _dot(one, other)
    links = inside_one + inside_other + 2 * across
    return 2 * (inside_one * inside_other - across**2) / links**2 if links > _NOTHING else np.nan
