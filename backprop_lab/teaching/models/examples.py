"""The learner's x and y, in whatever layout their code likes."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from ...engine.matrices import Matrix
from .holdings import array_in, refilled

ONLY_ONE = None  # in place of the axis along which the patterns lie


def as_array(value: object) -> Matrix | None:
    """For what may be a list of arrays, or of tensors."""
    array = array_in(value)
    if array is None and isinstance(value, list | tuple):
        parts = [as_array(part) for part in value]
        shapes = {None if part is None else part.shape for part in parts}
        return np.array(parts) if len(shapes) == 1 and None not in shapes else None
    try:
        return np.array(value if array is None else array, dtype=float)
    except TypeError, ValueError:
        return None


def as_rows(array: Matrix, axis: int | None) -> Matrix:
    """A row for each pattern."""
    if axis is None or array.ndim == 0:
        return array.reshape(1, -1)
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


def from_rows(rows: Matrix, shape: tuple[int, ...], axis: int | None) -> Matrix:
    if axis is None or not shape:
        return rows.reshape(shape)
    return rows.reshape(shape) if axis == 0 else rows.T.reshape(shape)


def taken(value: object, rows: Sequence[int], axis: int | None) -> object:
    """These patterns alone, in the same kind of container."""
    if axis is None:
        return copy.deepcopy(value)
    if hasattr(value, "iloc") and hasattr(value, "take"):  # a data frame, or one of its columns
        return value.take(rows, axis=0 if axis == 0 else 1)
    if not isinstance(value, list | tuple):
        index = (list(rows),) if axis == 0 else (..., list(rows))
        return cast(Matrix, value)[index]  # or a tensor
    if axis == 0:
        return [copy.deepcopy(value[row]) for row in rows]
    return [taken(part, rows, 0) for part in value]


def with_values(value: object, numbers: Matrix) -> object:
    if hasattr(value, "iloc"):
        return 0 * cast(Matrix, value) + numbers  # which keeps a frame's names
    return refilled(copy.deepcopy(value), numbers)


class Layout(NamedTuple):
    """The axis along which the patterns lie, in each of the three."""

    x: int | None
    y: int | None
    outputs: int | None


def layouts(x: Matrix, y: Matrix, outputs: Matrix) -> Iterator[Layout]:
    """Those that the shapes allow."""

    def axes(array: Matrix, patterns: int) -> list[int]:
        ends = (0, -1) if array.ndim > 1 else (0,) * array.ndim
        return [axis for axis in ends if array.shape[axis] == patterns]

    def fit(y_axis: int | None, outputs_axis: int | None) -> bool:
        """y may hold the numbers of the classes."""
        widths = as_rows(y, y_axis).shape[1], as_rows(outputs, outputs_axis).shape[1]
        same_way = y.shape != outputs.shape or y_axis == outputs_axis
        return same_way and (
            widths[0] == widths[1] or (widths[0] == 1 and are_labels(y, widths[1]))
        )

    for x_axis in (0, -1)[: x.ndim]:
        for y_axis in axes(y, x.shape[x_axis]):
            for outputs_axis in axes(outputs, x.shape[x_axis]):
                if fit(y_axis, outputs_axis):
                    yield Layout(x_axis, y_axis, outputs_axis)
    if fit(ONLY_ONE, ONLY_ONE):
        yield Layout(ONLY_ONE, ONLY_ONE, ONLY_ONE)


def are_labels(y: Matrix, classes: int) -> bool:
    return bool(np.isin(y, range(classes)).all())


class Examples(NamedTuple):
    x: object
    y: object
    layout: Layout

    @property
    def patterns(self) -> Matrix:
        return as_rows(np.asarray(as_array(self.x)), self.layout.x)

    def targets(self, outputs: int) -> Matrix:
        rows = as_rows(np.asarray(as_array(self.y)), self.layout.y)
        return rows if rows.shape[1] == outputs else np.eye(outputs)[rows[:, 0].astype(np.intp)]

    def only(self, rows: Sequence[int]) -> Examples:
        x, y = taken(self.x, rows, self.layout.x), taken(self.y, rows, self.layout.y)
        return Examples(x, y, self.layout)

    def with_patterns(self, patterns: Matrix) -> Examples:
        numbers = from_rows(patterns, np.shape(np.asarray(as_array(self.x))), self.layout.x)
        return self._replace(x=with_values(self.x, numbers))
