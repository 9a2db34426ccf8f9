"""How every unit responds over the line or the plane of the inputs.

A small picture for each unit: its response to one or two inputs, or else its weights.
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
from .example_dots import parts_of

SIDE = 41  # points along each of two inputs, from edge to edge
ALONG = 161  # points along a lone input
MOST_STRETCH = 3


class ResponseGrid(NamedTuple):
    ranges: list[Range]
    patterns: Matrix  # the first input changes fastest
    inputs: Matrix  # as the network sees them


@cached_per_object
def grid_over(data: Dataset) -> ResponseGrid:
    ranges = plane(data)
    points = SIDE if len(ranges) == 2 else ALONG
    axes = np.meshgrid(*(np.linspace(*ends, points) for ends in ranges))
    patterns = np.column_stack([values.ravel() for values in axes])
    return ResponseGrid(ranges, patterns, data.scaling.inputs(patterns))


def plane(data: Dataset) -> list[Range]:
    """The range of each input, with a margin. They are equally long, so a circle is round.

    Inputs of very different sizes, such as an area and a count of rooms, have no common scale.
    """
    patterns = np.vstack([part.patterns[part.own_rows] for part in parts_of(data)])
    margin = 0.25 if len(data) - data.added <= 16 else 0.06
    ranges = [padded(column, margin) for column in patterns.T]
    lengths = [high - low for low, high in ranges]
    longest = max(lengths)
    if longest > MOST_STRETCH * min(lengths):
        return ranges
    return [((low + high - longest) / 2, (low + high + longest) / 2) for low, high in ranges]


@cached_per_object
def responses(now: Snapshot) -> Forward:
    """A row for each point of the grid."""
    return forward(
        now.state.weights, grid_over(now.data).inputs, now.plan.method.activation_functions
    )


MOST_TILES = 32
PLANE, CURVE, PIXELS = "plane", "curve", "pixels"


class TileShape(TypedDict):
    kind: str
    rows: int
    columns: int


class Tiles(NamedTuple):
    kind: str
    shades: Matrix  # pictures × rows (highest first) × columns, from −1 to 1

    @property
    def shape(self) -> TileShape:
        _, rows, columns = self.shades.shape
        return TileShape(kind=self.kind, rows=rows, columns=columns)

    def as_bytes(self) -> bytes:
        """From −127 to 127."""
        return (127 * self.shades).astype(np.int8).tobytes()


def response_tiles(now: Snapshot, level: int) -> Tiles:
    """For the units of one layer. Level 0 is the input."""
    activities = responses(now).activations[level].T[:MOST_TILES]
    unit = now.plan.method.activation_functions[level - 1] if level else LINEAR
    if now.data.patterns.shape[1] == 1:
        return Tiles(CURVE, centred(activities[:, None, ::5], unit, level))
    return Tiles(PLANE, centred(activities.reshape(-1, SIDE, SIDE)[:, ::-2, ::2], unit, level))


def centred(activities: Matrix, unit: Activation, level: int) -> Matrix:
    """An input is coloured over its own range, and a unit with no ceiling against the largest."""
    if level == 0:
        low, high = activities.min((1, 2), keepdims=True), activities.max((1, 2), keepdims=True)
        shades: Matrix = (2 * activities - low - high) / np.maximum(high - low, 1e-300)
        return shades
    if not unit.saturates:
        return against_largest(activities)
    floor, ceiling = unit.output_range
    return (2 * activities - (floor + ceiling)) / (ceiling - floor)


def against_largest(values: Matrix) -> Matrix:
    return values / (float(np.abs(values).max()) or 1.0)


def weight_tiles(now: Snapshot) -> Tiles:
    """For the units of the first layer."""
    w = without_bias(now.state.weights[0]).T[:MOST_TILES]
    shape = now.data.image_shape or (1, w.shape[1])
    return Tiles(PIXELS, against_largest(w).reshape(len(w), *shape))
