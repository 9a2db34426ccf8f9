"""How close to the exact number an answer must be, when it was worked out by hand."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Matrix

FEWEST_PLACES, MOST_PLACES = 4, 8
DECIMALS = re.compile(r"[.,](\d+)$")  # the digits after a decimal point or a decimal comma


class Interval(NamedTuple):
    """All the numbers from `low` to `high`."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> Interval:
        return cls(min(values), max(values))

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def plus(self, other: Interval) -> Interval:
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> Interval:
        return Interval.around([factor * self.low, factor * self.high])

    def map(self, function: Callable[[Matrix], Matrix]) -> Interval:
        """Apply a function to both ends, which is enough because the intervals are narrow."""
        return Interval.around(function(np.array(self)).tolist())


class Rounding(NamedTuple):
    """The number of decimal places that a paper asks for, and the tolerance that goes with it."""

    places: int = FEWEST_PLACES

    @classmethod
    def enough_for(cls, values: Sequence[float]) -> Rounding:
        """Choose the fewest places with which none of the non-zero values could pass for 0."""
        smallest = min((abs(value) for value in values if value), default=1)
        for places in range(FEWEST_PLACES, MOST_PLACES):
            if smallest > cls(places).negligible:
                return cls(places)
        return cls(MOST_PLACES)

    @property
    def last_place(self) -> float:
        return 0.1**self.places  # for example, 0.0001 for four places

    @property
    def negligible(self) -> float:
        """A number below this size counts as 0. The limit is a rule of thumb."""
        return 5.5 * self.last_place

    def tolerance(self, value: float) -> float:
        """Allow three significant figures or all the decimal places, whichever is more lenient."""
        third_figure = 0.0  # the place value of the third significant figure
        if 0 < abs(value) < 1e9:  # this leaves out infinity, NaN and absurdly large values
            third_figure = 10.0 ** (math.floor(math.log10(abs(value))) - 2)
        # The third figure may be off by 0.5, and the last place by 1. Each gets a margin of 0.1.
        return max(0.6 * third_figure, 1.1 * self.last_place)

    def accepts(self, answer: float, values: Interval, baseline: float = 0.0) -> bool:
        """Say whether the answer is one of `values`, apart from rounding.

        Significant figures are counted in the distance from `baseline`. For a new weight that is
        the old weight, which could otherwise pass for the new one.
        """
        low, high = values
        lowest = low - self.tolerance(low - baseline)
        return lowest <= answer <= high + self.tolerance(high - baseline)

    def is_close(self, answer: float, right: float, baseline: float = 0.0) -> bool:
        return self.accepts(answer, Interval(right, right), baseline)

    def before_rounding(self, answer: float, text: str) -> Interval:
        """Return the numbers that could have been rounded to `answer`, typed as `text`."""
        slack = self.tolerance(answer)
        if decimals := DECIMALS.search(text):
            slack = min(slack, 0.1 ** len(decimals[1]))
        return Interval(answer - slack, answer + slack)
