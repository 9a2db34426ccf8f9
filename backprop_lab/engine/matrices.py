"""Small helpers for matrices, and for stacks of them."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Layers = tuple[Matrix, ...]  # one matrix a layer, input side first


def with_bias(activations: Matrix) -> Matrix:
    """Add a last column of ones: the bias unit, which is always on."""
    if activations.ndim == 2 or activations.shape[-1] > 8:
        return np.concatenate((activations, _ones(activations.shape[:-1])), -1)
    # numpy is slow at copying thousands of short rows, so a stack goes column by column.
    result = np.ones((*activations.shape[:-1], activations.shape[-1] + 1))
    for j in range(activations.shape[-1]):
        result[..., j] = activations[..., j]
    return result


@lru_cache(maxsize=16)  # making the column anew would cost as much as joining it on
def _ones(shape: tuple[int, ...]) -> Matrix:
    return np.ones((*shape, 1))


def sum_of_squares(matrix: Matrix) -> Any:
    """One number for a matrix, or one for each matrix of a stack."""
    if matrix.ndim == 2:
        return float(np.vdot(matrix, matrix))
    flat = matrix.reshape(len(matrix), -1)
    return np.vecdot(flat, flat)


def zeros_like(weights: Layers) -> Layers:
    return tuple(np.zeros_like(w) for w in weights)


def read_only(matrix: Matrix) -> Matrix:
    matrix.setflags(write=False)
    return matrix
