"""This module measures how every unit responds over the line or the plane of the inputs.

A tile is a small picture of one unit. It shows that response, or with more inputs, the weights.
"""

from typing import NamedTuple, TypedDict

import numpy as np

from ...engine.activations import LINEAR, Activation
from ...engine.backprop import forward
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix, without_bias
from ...engine.step import Forward
from ...experiment.caching import cached_per_object
from ...experiment.snapshot import Snapshot
from .chart import Range, padded
from .example_dots import FEW_EXAMPLES, training_and_test

SIDE = 41  # grid points along each of two inputs, from edge to edge
CURVE_POINTS = 161  # grid points along a single input
MOST_STRETCH = 3  # two ranges share a scale unless one is this many times as long as the other
MOST_TILES = 32  # in one layer or one picture
PLANE, CURVE, PIXELS = "plane", "curve", "pixels"  # the kinds of tile


class ResponseGrid(NamedTuple):
    ranges: list[Range]
    patterns: Matrix  # a row for each grid point; the first input changes fastest
    inputs: Matrix  # the same points, scaled as the network sees them


@cached_per_object
def grid_over(data: Dataset) -> ResponseGrid:
    ranges = input_ranges(data)
    points = SIDE if len(ranges) == 2 else CURVE_POINTS
    axes = np.meshgrid(*(np.linspace(*ends, points) for ends in ranges))
    patterns = np.column_stack([values.ravel() for values in axes])
    return ResponseGrid(ranges, patterns, data.scaling.inputs(patterns))


def input_ranges(data: Dataset) -> list[Range]:
    """Return the range of each input, with a margin, made equally long so that a circle is round.

    Inputs of very different sizes, such as an area and a count of rooms, have no common scale.
    """
    # Points that the user added by clicking are left out, so that they do not move the axes.
    patterns = np.vstack([part.patterns[part.own_rows] for part in training_and_test(data)])
    margin = 0.25 if len(data) - data.added <= FEW_EXAMPLES else 0.06
    ranges = [padded(column, margin) for column in patterns.T]
    lengths = [high - low for low, high in ranges]
    longest = max(lengths)
    if longest > MOST_STRETCH * min(lengths):
        return ranges
    return [((low + high - longest) / 2, (low + high + longest) / 2) for low, high in ranges]


@cached_per_object
def responses(snapshot: Snapshot) -> Forward:
    """Run the forward pass on every point of the grid."""
    inputs = grid_over(snapshot.data).inputs
    return forward(snapshot.state.weights, inputs, snapshot.plan.method.activation_functions)


class TileShape(TypedDict):
    kind: str
    rows: int
    columns: int


class Tiles(NamedTuple):
    kind: str
    shades: Matrix  # tiles × rows (highest first) × columns, with values from −1 to 1

    @property
    def shape(self) -> TileShape:
        _, rows, columns = self.shades.shape
        return TileShape(kind=self.kind, rows=rows, columns=columns)

    def as_bytes(self) -> bytes:
        """Return the shades as signed bytes, from −127 to 127."""
        return (127 * self.shades).astype(np.int8).tobytes()


def response_tiles(snapshot: Snapshot, level: int) -> Tiles:
    """Make a tile for each unit of one layer. Level 0 is the input layer."""
    activations = responses(snapshot).activations[level].T[:MOST_TILES]
    function = snapshot.plan.method.activation_functions[level - 1] if level else LINEAR
    if snapshot.data.patterns.shape[1] == 1:
        coarse_curves = activations[:, None, ::5]  # a tile is small, so it needs fewer points
        return Tiles(CURVE, shades_of(coarse_curves, function, level))
    coarse_grids = activations.reshape(-1, SIDE, SIDE)[:, ::-2, ::2]  # the highest row comes first
    return Tiles(PLANE, shades_of(coarse_grids, function, level))


def shades_of(activations: Matrix, function: Activation, level: int) -> Matrix:
    """Scale activations to run from −1 to 1.

    An input is scaled by its own range, and an unbounded unit by the largest activation.
    """
    if level == 0:
        low, high = activations.min((1, 2), keepdims=True), activations.max((1, 2), keepdims=True)
        spread = np.maximum(high - low, 1e-300)  # this avoids dividing by 0
        shades: Matrix = (2 * activations - low - high) / spread
        return shades
    if not function.saturates:
        return scaled_by_largest(activations)
    floor, ceiling = function.output_range
    return (2 * activations - (floor + ceiling)) / (ceiling - floor)


def scaled_by_largest(values: Matrix) -> Matrix:
    return values / (float(np.abs(values).max()) or 1.0)


def weight_tiles(snapshot: Snapshot) -> Tiles:
    """Make a tile of the incoming weights for each unit of the first layer."""
    w = without_bias(snapshot.state.weights[0]).T[:MOST_TILES]
    shape = snapshot.data.image_shape or (1, w.shape[1])
    return Tiles(PIXELS, scaled_by_largest(w).reshape(len(w), *shape))
