"""Comparing the gradient for one input with finite differences."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Indices, Matrix
from .verdict import Outcome

MOST_CHECKED_IN_FULL = 100
SAMPLED_AT_RANDOM, SAMPLED_LARGEST = 8, 4
# A relative difference above this is a mistake. Between it and the tolerance, nothing is proved.
CLEAR_DIFFERENCE = 1e-3


class Precision(NamedTuple):
    """The steps of the finite differences, and the relative difference that counts as equal."""

    # A small step suffers from rounding, and a large one from curves and kinks, so several are
    # tried. The first usually settles the matter.
    steps: tuple[float, ...]
    tolerance: float


FLOAT64 = Precision((1e-6, 1e-8, 1e-4, 1e-3), 1e-5)
FLOAT32 = Precision((3e-3, 1e-3, 1e-2), 1e-3)


class Limits(NamedTuple):
    """What is too small to matter in this layer."""

    least_scale: float  # a difference is never measured against a gradient smaller than this
    least_rise: float  # a smaller change to the output may be rounded away


class GradientComparison(NamedTuple):
    outcome: Outcome
    gradient: Matrix  # the learner's, for the whole input
    places: Indices  # of the elements that were compared, in the flattened input
    numerical: Matrix  # the numerical gradient at those places

    @property
    def theirs(self) -> Matrix:
        return self.gradient.ravel()[self.places]


def largest_finite(values: Matrix) -> float:
    return float(np.max(np.abs(values), where=np.isfinite(values), initial=0))


def typical_size(values: Matrix) -> float:
    """The root mean square, or 1 if that is larger than 1 or is 0."""
    finite = values[np.isfinite(values)]
    return min(1.0, float(np.sqrt(np.mean(finite**2)))) if finite.any() else 1.0


class FiniteDifferences:
    """Measures how `rise(values)` changes around the given values, at which it is 0."""

    def __init__(
        self,
        rise: Callable[[Matrix], float],
        values: Matrix,
        gradient: Matrix,
        precision: Precision,
        limits: Limits,
    ) -> None:
        self._rise, self._values, self._gradient = rise, values, gradient
        self._steps = [step * typical_size(values) for step in precision.steps]
        self._tolerance, self._limits = precision.tolerance, limits
        self._scale = max(largest_finite(gradient), limits.least_scale)

    def compare(self, rng: np.random.Generator) -> GradientComparison:
        size = self._values.size
        places, is_rest_right = np.arange(size), True
        if size > MOST_CHECKED_IN_FULL:
            largest = np.argsort(np.abs(self._gradient), axis=None)[-SAMPLED_LARGEST:]
            places = np.union1d(largest, rng.choice(size, SAMPLED_AT_RANDOM))
            # One step that moves every element shows a mistake that the sample would miss.
            direction = rng.choice([-1.0, 1.0], size)
            is_rest_right = self._judge(direction)[0] == "right"
            if not is_rest_right:
                places = np.union1d(places, [self._worst_element(direction)])

        outcomes: set[Outcome] = set() if is_rest_right else {"unsure"}
        numerical = np.zeros(len(places))
        for k, place in enumerate(places):
            direction = np.zeros(size)
            direction[place] = 1
            if "wrong" in outcomes:  # one proof is enough, and the rest is only for the table
                numerical[k] = np.mean(self._slopes(direction, self._steps[0]))
            else:
                outcome, numerical[k] = self._judge(direction)
                outcomes.add(outcome)
        return GradientComparison(worst_of(outcomes), self._gradient, places, numerical)

    def _slopes(self, direction: Matrix, step: float) -> tuple[float, float]:
        """The slope just before the given values, and the slope just after them."""
        change = step * direction.reshape(self._values.shape)
        return -self._rise(self._values - change) / step, self._rise(self._values + change) / step

    def _claimed_slope(self, direction: Matrix) -> float:
        moved = direction != 0
        return float(self._gradient.ravel()[moved] @ direction[moved])

    def _judge(self, direction: Matrix) -> tuple[Outcome, float]:
        """Say whether the gradient gives the true slope in this direction, and what that is.

        It is right if any step measures that slope. It is wrong if every step measures another.
        """
        claimed = self._claimed_slope(direction)
        measured: list[float] = []
        for step in self._steps:
            before, after = self._slopes(direction, step)
            # Beside a kink, only one of the two sides has the true slope.
            for slope in ((before + after) / 2, before, after):
                if abs(slope - claimed) <= self._tolerance * self._scale:
                    return "right", slope
            if np.isfinite([before, after]).all():
                # The first step's two sides show a kink. A larger step's would show only a curve.
                measured += [(before + after) / 2] if measured else [before, after]
        if not measured:
            return "unsure", np.nan
        slope = (measured[0] + measured[1]) / 2
        if not np.isfinite(claimed):
            return "wrong", slope
        if not any(measured) and abs(claimed) * max(self._steps) < self._limits.least_rise:
            return "unsure", slope  # so small a slope may have been lost in rounding
        lowest, highest = min(measured), max(measured)
        gap = max(lowest - claimed, claimed - highest)
        is_clear = gap > highest - lowest and gap > CLEAR_DIFFERENCE * max(self._scale, abs(slope))
        return ("wrong" if is_clear else "unsure"), slope

    def _worst_element(self, direction: Matrix) -> int:
        """Find an element that spoils the slope in this direction, by halving."""

        def difference(places: Indices) -> float:
            part = np.zeros_like(direction)
            part[places] = direction[places]
            measured = np.mean(self._slopes(part, self._steps[0]))
            return float(np.nan_to_num(abs(measured - self._claimed_slope(part)), nan=np.inf))

        places = np.arange(direction.size)
        while len(places) > 1:
            places = max(np.array_split(places, 2), key=difference)
        return int(places[0])


def worst_of(outcomes: set[Outcome]) -> Outcome:
    if "wrong" in outcomes:
        return "wrong"
    return "unsure" if "unsure" in outcomes else "right"
