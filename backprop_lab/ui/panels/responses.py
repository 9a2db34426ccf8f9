"""How every unit responds over the line or the plane of the inputs."""

from typing import NamedTuple

import numpy as np

from ...engine.backprop import forward
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix
from ...engine.step import Forward
from ...experiment.remembering import remembered
from ...experiment.snapshot import Snapshot
from .axes import Range, padded
from .patterns import parts_of

SIDE = 41  # points along each of two inputs, from edge to edge
ALONG = 161  # points along a lone input
MOST_STRETCH = 3


class Grid(NamedTuple):
    ranges: list[Range]
    patterns: Matrix  # the first input changes fastest
    inputs: Matrix  # as the network sees them


@remembered
def grid_over(data: Dataset) -> Grid:
    ranges = plane(data)
    points = SIDE if len(ranges) == 2 else ALONG
    axes = np.meshgrid(*(np.linspace(*ends, points) for ends in ranges))
    patterns = np.column_stack([values.ravel() for values in axes])
    return Grid(ranges, patterns, data.scaling.inputs(patterns))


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


@remembered
def responses(now: Snapshot) -> Forward:
    """A row for each point of the grid."""
    return forward(now.state.weights, grid_over(now.data).inputs, now.plan.method.units)
