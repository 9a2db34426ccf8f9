"""Comparing a learner's gradient for one input of a layer with finite differences.

Start at `FiniteDifferences.compare`. Rounding, or a kink (a corner such as ReLU's at 0), can spoil
a finite difference. So a gradient is called wrong only if the measurements at several step sizes
agree with each other, and clearly disagree with the gradient.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Indices, Matrix
from .verdict import Outcome

MAX_CHECKED_IN_FULL = 100  # in an input with more elements, only a sample is checked one by one
SAMPLED_AT_RANDOM, SAMPLED_LARGEST = 8, 4  # the numbers of elements in that sample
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


class NoiseFloor(NamedTuple):
    """The sizes below which a layer's numbers are too small to measure."""

    gradient: float  # a difference is never measured against a gradient smaller than this
    loss_change: float  # a smaller change to the output may be rounded away


class GradientComparison(NamedTuple):
    outcome: Outcome
    gradient: Matrix  # the learner's gradient for the whole input
    indices: Indices  # of the elements that were compared, in the flattened input
    numerical: Matrix  # the numerical gradient at those indices

    @property
    def claimed(self) -> Matrix:
        """The learner's gradient at the indices that were compared."""
        return self.gradient.ravel()[self.indices]


def largest_finite(values: Matrix) -> float:
    return float(np.max(np.abs(values), where=np.isfinite(values), initial=0))


def typical_size(values: Matrix) -> float:
    """Return the root mean square, but at most 1. Return 1 if all the values are 0."""
    finite = values[np.isfinite(values)]
    return min(1.0, float(np.sqrt(np.mean(finite**2)))) if finite.any() else 1.0


class FiniteDifferences:
    """Tests a claimed gradient of a loss at the given values.

    `loss_change(new_values)` says by how much the loss at other values exceeds the loss at these.
    """

    def __init__(
        self,
        loss_change: Callable[[Matrix], float],
        values: Matrix,
        gradient: Matrix,
        precision: Precision,
        floor: NoiseFloor,
    ) -> None:
        self._loss_change, self._values, self._gradient = loss_change, values, gradient
        self._steps = [step * typical_size(values) for step in precision.steps]
        self._tolerance, self._floor = precision.tolerance, floor
        self._scale = max(largest_finite(gradient), floor.gradient)

    def compare(self, rng: np.random.Generator) -> GradientComparison:
        size = self._values.size
        indices, is_rest_right = np.arange(size), True
        if size > MAX_CHECKED_IN_FULL:
            largest = np.argsort(np.abs(self._gradient), axis=None)[-SAMPLED_LARGEST:]
            indices = np.union1d(largest, rng.choice(size, SAMPLED_AT_RANDOM))
            # One step that moves every element shows a mistake that the sample would miss.
            direction = rng.choice([-1.0, 1.0], size)
            outcome, _ = self._judge(direction)
            is_rest_right = outcome == "right"
            if not is_rest_right:
                indices = np.union1d(indices, [self._worst_element(direction)])

        outcomes: set[Outcome] = set() if is_rest_right else {"unsure"}
        numerical = np.zeros(len(indices))
        for k, index in enumerate(indices):
            direction = np.zeros(size)
            direction[index] = 1
            if "wrong" in outcomes:  # one proof is enough, and the rest is only for the table
                numerical[k] = np.mean(self._derivatives(direction, self._steps[0]))
            else:
                outcome, numerical[k] = self._judge(direction)
                outcomes.add(outcome)
        return GradientComparison(worst_of(outcomes), self._gradient, indices, numerical)

    def _derivatives(self, direction: Matrix, step: float) -> tuple[float, float]:
        """Measure the derivative in a direction, from the left and from the right."""
        change = step * direction.reshape(self._values.shape)
        left = -self._loss_change(self._values - change) / step
        return left, self._loss_change(self._values + change) / step

    def _claimed_derivative(self, direction: Matrix) -> float:
        moved = direction != 0
        return float(self._gradient.ravel()[moved] @ direction[moved])

    def _judge(self, direction: Matrix) -> tuple[Outcome, float]:
        """Judge the claimed derivative in one direction, and return the measured one too.

        The claim is right if any step measures it, and wrong if every step measures another value.
        """
        claimed = self._claimed_derivative(direction)
        measured: list[float] = []
        for step in self._steps:
            left, right = self._derivatives(direction, step)
            # Beside a kink, only one of the two sides has the true derivative.
            for derivative in ((left + right) / 2, left, right):
                if abs(derivative - claimed) <= self._tolerance * self._scale:
                    return "right", derivative
            if np.isfinite([left, right]).all():
                # Keep both sides of the first step, since they differ at a kink. Of the later steps
                # keep only the mean, since the sides of a larger step differ on any curve.
                measured += [(left + right) / 2] if measured else [left, right]
        if not measured:
            return "unsure", np.nan
        derivative = (measured[0] + measured[1]) / 2  # the two sides of the first step
        if not np.isfinite(claimed):
            return "wrong", derivative
        may_be_rounded_away = abs(claimed) * max(self._steps) < self._floor.loss_change
        if may_be_rounded_away and not any(measured):
            return "unsure", derivative
        lowest, highest = min(measured), max(measured)
        gap = max(lowest - claimed, claimed - highest)  # from the claim to the nearest measurement
        noise = max(highest - lowest, CLEAR_DIFFERENCE * max(self._scale, abs(derivative)))
        return ("wrong" if gap > noise else "unsure"), derivative

    def _worst_element(self, direction: Matrix) -> int:
        """Find an element that spoils the derivative in this direction, by bisection."""

        def difference(indices: Indices) -> float:
            part = np.zeros_like(direction)
            part[indices] = direction[indices]
            measured = np.mean(self._derivatives(part, self._steps[0]))
            return float(np.nan_to_num(abs(measured - self._claimed_derivative(part)), nan=np.inf))

        indices = np.arange(direction.size)
        while len(indices) > 1:
            indices = max(np.array_split(indices, 2), key=difference)
        return int(indices[0])


def worst_of(outcomes: set[Outcome]) -> Outcome:
    if "wrong" in outcomes:
        return "wrong"
    return "unsure" if "unsure" in outcomes else "right"
