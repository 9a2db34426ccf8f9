"""The learner's x and y, in whatever containers and layout their code uses."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import product
from typing import NamedTuple, cast

import numpy as np

from ...engine.matrices import Matrix
from .holdings import array_in, as_array


class Case(NamedTuple):
    """Inputs with two sets of targets.

    Subtracting the two updates cancels all that does not depend on the targets, such as weight
    decay and momentum.
    """

    x: object
    targets: tuple[object, object]


def values_of(given: object) -> Matrix:
    return np.asarray(as_array(given))


def with_values(given: object, values: Matrix) -> object:
    """A copy in the same kind of container, with the same type of number."""
    if isinstance(given, list | tuple):
        return type(given)(map(with_values, given, values))
    if isinstance(given, int | float | np.generic):
        return type(given)(values.item())
    copy = deepcopy(given)
    if hasattr(copy, "iloc"):  # a data frame, or one of its columns
        copy.iloc[:] = values.astype(np.asarray(copy).dtype)
    elif (array := array_in(copy)) is not None:
        array[...] = values
    return copy


def cases_for(x: object, y: object) -> list[Case]:
    """The other targets are the given ones in another order, so that labels stay valid."""
    values = values_of(y)
    rolled = [np.roll(values, 1, axis) for axis in range(values.ndim)]
    others = [each for each in rolled if not np.array_equal(each, values)]
    if not others:  # there is only one value
        others = [np.where(values < 0, -values, np.abs(values - 1))]
    return [Case(x, (y, with_values(y, other))) for other in others]


class Examples(NamedTuple):
    """x and y, with the axis along which each of them lists the examples."""

    x: object
    y: object
    x_axis: int
    y_axis: int

    @property
    def size(self) -> int:
        return int(values_of(self.x).shape[self.x_axis])

    def only(self, rows: Sequence[int]) -> Examples:
        return self._replace(x=taken(self.x, rows, self.x_axis), y=taken(self.y, rows, self.y_axis))

    def spread(self, count: int) -> Examples:
        """At most so many, from the first to the last."""
        return self.only(np.linspace(0, self.size - 1, min(count, self.size), dtype=int).tolist())

    def singles(self) -> list[Examples]:
        return [self.only([row]) for row in range(self.size)]


def possible_layouts(x: object, y: object) -> Iterator[Examples]:
    """Each way in which the shapes of x and y could hold several examples."""
    x_shape, y_shape = values_of(x).shape, values_of(y).shape
    for x_axis, y_axis in product((0, -1)[: len(x_shape)], (0, -1)[: len(y_shape)]):
        if x_shape[x_axis] == y_shape[y_axis] > 1:
            yield Examples(x, y, x_axis, y_axis)


def taken(given: object, rows: Sequence[int], axis: int) -> object:
    if hasattr(given, "iloc") and hasattr(given, "take"):
        return given.take(rows, axis=0 if axis == 0 else 1)
    if not isinstance(given, list | tuple):
        index = (list(rows),) if axis == 0 else (..., list(rows))
        return cast(Matrix, given)[index]  # or a tensor
    if axis == 0 or not values_of(given[0]).ndim:
        return [given[row] for row in rows]
    return [taken(part, rows, axis) for part in given]
