"""Turns the strokes of a pen into an 8×8 image like the images of the Digits problem.

Those images began as 32×32 black or white dots, with the digit centred, upright and as tall as
the frame. Each block of 4×4 dots then became one grey pixel.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...engine import validation
from ...engine.matrices import Matrix

FRAME_SIZE, BLOCK_SIZE = 32, 4  # All lengths are in dots.
MAX_HEIGHT, MAX_WIDTH = 28, 19  # The middle of the pen's line stays within this box.
END_HEIGHT = 2  # The slant is measured between a top and a bottom strip of this height.
INK = 0.305  # About this share of the dots is black in every digit.
MAX_POINTS = 5000


def strokes_to_image(strokes: Sequence[ArrayLike]) -> Matrix:
    """Return one row of 64 pixels. A stroke is a list of (x, y) at any scale, with y downwards."""
    lines = [validation.matrix(stroke, "strokes") for stroke in strokes]
    are_points = all(line.shape[1] == 2 for line in lines)
    if not lines or not are_points or sum(map(len, lines)) > MAX_POINTS:
        raise ValueError("That is not a drawing of one digit. Clear it, and draw again.")
    points = np.vstack(lines)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    width, height = np.ptp(points, axis=0)
    # A nearly flat stroke is not stretched to the full height. Each `or` avoids dividing by 0.
    y_scale = MAX_HEIGHT / (max(height, width / 2) or 1)
    x_scale = min(y_scale, MAX_WIDTH / (width or 1e-9))
    lines = [(line - middle) * (x_scale, y_scale) for line in lines]
    slant = slant_of(np.vstack(lines))
    # Shear the digit upright, and move it to the middle of the frame.
    lines = [line - np.outer(line[:, 1], (slant, 0)) + FRAME_SIZE / 2 for line in lines]

    # The dots whose centres are nearest to the pen's line become black.
    y, x = np.indices((FRAME_SIZE, FRAME_SIZE), dtype=np.float64) + 0.5
    dots = np.column_stack([x.ravel(), y.ravel()])
    distances = np.min([distances_to(line, dots) for line in lines], axis=0)
    is_black = distances <= np.quantile(distances, INK)
    blocks = is_black.reshape(-1, BLOCK_SIZE, FRAME_SIZE // BLOCK_SIZE, BLOCK_SIZE)
    pixels: Matrix = blocks.mean(axis=(1, 3))
    return pixels.reshape(1, -1)


def slant_of(points: Matrix) -> float:
    """Return the change in x per unit of y, from the digit's top left to its bottom left."""
    x, y = points.T
    top, bottom = x[y <= y.min() + END_HEIGHT].min(), x[y >= y.max() - END_HEIGHT].min()
    return float(bottom - top) / MAX_HEIGHT


def distances_to(line: Matrix, dots: Matrix) -> Matrix:
    """Return the distance from each dot to the nearest point on any of the line's segments."""
    segments = np.diff(line, axis=0, append=line[-1:])  # The last segment has length 0.
    offsets = dots[:, None] - line  # dots × segments × 2
    # Each dot is projected onto each segment: `along` is 0 at its start and 1 at its end.
    along = np.vecdot(offsets, segments) / np.maximum(np.vecdot(segments, segments), 1e-12)
    residuals = offsets - along.clip(0, 1)[..., None] * segments
    nearest: Matrix = np.sqrt(np.vecdot(residuals, residuals).min(axis=1))
    return nearest
