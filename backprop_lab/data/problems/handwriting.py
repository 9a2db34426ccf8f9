"""From the strokes of a pen to an image like those of the Digits problem.

Those were 32×32 dots, black or white, with the digit centred, upright and as tall as the frame.
Each block of 4×4 dots then became one pixel.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...engine import validation
from ...engine.matrices import Matrix

SIDE, BLOCK = 32, 4
TALLEST, WIDEST = 28, 19  # in dots, along the middle of the pen's line
END = 2  # dots, at the top and at the foot
INK = 0.305  # the share of the dots that are black, which is much the same for every digit
MOST_POINTS = 5000


def image_of(strokes: Sequence[ArrayLike]) -> Matrix:
    """One pattern. A stroke is a list of points, across and down, at any scale."""
    lines = [validation.matrix(stroke, "strokes") for stroke in strokes]
    if not lines or any(line.shape[1] != 2 for line in lines) or sum(map(len, lines)) > MOST_POINTS:
        raise ValueError("That is not a drawing of one digit. Clear it, and draw again.")
    points = np.vstack(lines)
    middle, (width, height) = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    down = TALLEST / (max(height, width / 2) or 1)
    across = min(down, WIDEST / (width or 1e-9))
    lines = [(line - middle) * (across, down) for line in lines]
    lean = lean_of(np.vstack(lines))
    lines = [line - np.outer(line[:, 1], (lean, 0)) + SIDE / 2 for line in lines]

    dots = np.indices((SIDE, SIDE), dtype=np.float64)[::-1].reshape(2, -1).T + 0.5
    distances = np.min([distances_to(line, dots) for line in lines], axis=0)
    is_black = distances <= np.quantile(distances, INK)
    pixels: Matrix = is_black.reshape(-1, BLOCK, SIDE // BLOCK, BLOCK).mean(axis=(1, 3))
    return pixels.reshape(1, -1)


def lean_of(points: Matrix) -> float:
    """How far across it goes for each step down, from its top's left end to its foot's."""
    across, down = points.T
    top, foot = across[down <= down.min() + END].min(), across[down >= down.max() - END].min()
    return float(foot - top) / TALLEST


def distances_to(line: Matrix, dots: Matrix) -> Matrix:
    """From each dot to the nearest place on any of the line's straight pieces."""
    pieces = np.diff(line, axis=0, append=line[-1:])  # the last has no length
    offsets = dots[:, None] - line  # dots × pieces × 2
    along = np.vecdot(offsets, pieces) / np.maximum(np.vecdot(pieces, pieces), 1e-12)
    misses = offsets - along.clip(0, 1)[..., None] * pieces
    nearest: Matrix = np.sqrt(np.vecdot(misses, misses).min(axis=1))
    return nearest
