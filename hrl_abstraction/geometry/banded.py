"""The linear solve of a Gauss-Newton step. At these sizes a call to LAPACK costs more than it."""

from numba import uintp

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import compiled


@compiled
def solve_banded(band: Floats, vector: Floats) -> None:
    """Solve a positive definite system in place, by Gaussian elimination.

    `band[i, k]` is the matrix's entry in row i + k and column i. Indices are unsigned, which
    spares the test for negative ones.
    """
    size, width = band.shape
    for i in range(size):
        row, later = band[i], vector[i:]
        reach, inverse = min(width, size - i), 1 / row[0]
        row[0] = inverse
        for k in range(1, reach):
            factor, source, target = row[k] * inverse, row[k:], band[i + k]
            later[uintp(k)] -= factor * later[0]
            for m in range(reach - k):
                target[uintp(m)] -= factor * source[uintp(m)]
    for i in range(size - 1, -1, -1):
        rest = vector[i]
        for k in range(min(width, size - i) - 1, 0, -1):
            rest -= band[i, uintp(k)] * vector[uintp(i + k)]
        vector[i] = rest * band[i, 0]
