"""Small helpers for matrices, and for stacks of them.

A stack piles one matrix for each of many networks along an extra first axis.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Layers = Sequence[Matrix]  # one matrix a layer, input side first
PerNetwork = float | Matrix  # a number for one network, or a number for each network of a stack
Indices = NDArray[np.intp]
Integers = NDArray[np.int64]  # numpy's own choice has only 32 bits in a browser
Flags = NDArray[np.bool_]


def with_bias(activations: Matrix) -> Matrix:
    """Add a last column of ones: the bias unit, which is always on.

    It gives what lesson 3's `np.hstack` does, only sooner.
    """
    if activations.size <= 5000:  # the quickest way for a small matrix, where each call counts
        result = _ones_one_wider(activations.shape).copy()
        result[..., :-1] = activations
        return result
    result = np.empty((*activations.shape[:-1], activations.shape[-1] + 1))
    result[..., -1] = 1.0
    if activations.shape[-1] > 8:
        result[..., :-1] = activations
    else:  # numpy is slow at copying thousands of short rows
        for j in range(activations.shape[-1]):
            result[..., j] = activations[..., j]
    return result


@lru_cache(maxsize=32)
def _ones_one_wider(shape: tuple[int, ...]) -> Matrix:
    return np.ones((*shape[:-1], shape[-1] + 1))


def without_bias(w: Matrix) -> Matrix:
    """All but the last row."""
    return w[..., :-1, :]


def sum_of_squares(matrix: Matrix) -> PerNetwork:
    if matrix.ndim == 2:
        return float(np.vdot(matrix, matrix))
    flat = matrix.reshape(len(matrix), -1)
    sums: Matrix = np.vecdot(flat, flat)
    return sums


def flattened(matrices: Layers) -> Matrix:
    return np.concatenate([matrix.ravel() for matrix in matrices])


def shaped_like(matrices: Layers, numbers: Matrix) -> list[Matrix]:
    """Undoes `flattened`."""
    result, start = [], 0
    for matrix in matrices:
        result.append(numbers[start : start + matrix.size].reshape(matrix.shape).copy())
        start += matrix.size
    return result


def are_equal(ours: Layers, theirs: Layers) -> bool:
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))


def is_binary(matrix: Matrix) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())


def read_only(matrix: Matrix) -> Matrix:
    matrix.setflags(write=False)
    return matrix
