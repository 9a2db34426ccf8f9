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
Integers = NDArray[np.int64]  # numpy's default integer has only 32 bits in a browser
Flags = NDArray[np.bool_]

SMALL_MATRIX = 5000  # up to this many numbers, the cost of a numpy call outweighs its arithmetic
SHORT_ROW = 8  # rows of up to this many numbers are copied a column at a time


def with_bias(activations: Matrix) -> Matrix:
    """Add a last column of ones, for the bias unit.

    The result is the same as that of `np.hstack([activations, ones])`, but this is quicker.
    """
    if activations.size <= SMALL_MATRIX:
        result = _ones_one_wider(activations.shape).copy()
        result[..., :-1] = activations
        return result
    result = np.empty((*activations.shape[:-1], activations.shape[-1] + 1))
    result[..., -1] = 1.0
    if activations.shape[-1] > SHORT_ROW:
        result[..., :-1] = activations
    else:  # numpy is slow at copying thousands of short rows
        for j in range(activations.shape[-1]):
            result[..., j] = activations[..., j]
    return result


@lru_cache(maxsize=32)
def _ones_one_wider(shape: tuple[int, ...]) -> Matrix:
    return np.ones((*shape[:-1], shape[-1] + 1))


def without_bias(w: Matrix) -> Matrix:
    """Drop the last row of a weight matrix, which holds the biases."""
    return w[..., :-1, :]


def sum_of_squares(matrix: Matrix) -> PerNetwork:
    """Add up the squares of a matrix's numbers, or those of each matrix of a stack."""
    if matrix.ndim == 2:
        return float(np.vdot(matrix, matrix))
    flat = matrix.reshape(len(matrix), -1)
    sums: Matrix = np.vecdot(flat, flat)
    return sums


def flattened(matrices: Layers) -> Matrix:
    return np.concatenate([matrix.ravel() for matrix in matrices])


def shaped_like(matrices: Layers, numbers: Matrix) -> list[Matrix]:
    """Undo `flattened`: cut the numbers into matrices with the shapes of those given."""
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
