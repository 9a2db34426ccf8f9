"""How close a number worked out by hand has to be."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...experiment.settings.parsing import read_number


class Range(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> Range:
        return cls(min(values), max(values))

    def plus(self, other: Range) -> Range:
        return Range(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> Range:
        return Range.around([factor * self.low, factor * self.high])


class Rounding(NamedTuple):
    places: int = 4  # decimal places

    @classmethod
    def that_shows(cls, sizes: Sequence[float]) -> Rounding:
        """So that 0 is no right answer for any of these."""
        smallest = min((abs(size) for size in sizes if size), default=1)
        return next((cls(n) for n in range(4, 8) if smallest > cls(n).next_to_nothing), cls(8))

    @property
    def last_place(self) -> float:
        return 0.1**self.places

    @property
    def next_to_nothing(self) -> float:
        return 5.5 * self.last_place

    def tolerance(self, value: float) -> float:
        """Three significant figures or all the decimal places, whichever is more lenient."""
        third_figure = 0.0
        if 0 < abs(value) < 1e9:
            third_figure = 10.0 ** (math.floor(math.log10(abs(value))) - 2)
        return max(0.6 * third_figure, 1.1 * self.last_place)

    def accepts(self, answer: float, values: Range, start: float = 0.0) -> bool:
        """Figures are counted in the distance from `start`, or an old weight would pass for new."""
        low, high = values
        return low - self.tolerance(low - start) <= answer <= high + self.tolerance(high - start)

    def close(self, answer: float, right: float, start: float = 0.0) -> bool:
        return self.accepts(answer, Range(right, right), start)

    def stands_for(self, text: str) -> Range:
        """The numbers that could have been written down like this."""
        answer = read_number(text)
        decimals = re.search(r"[.,](\d+)$", text)
        slack = self.tolerance(answer)
        if decimals:
            slack = min(slack, 0.1 ** len(decimals[1]))
        return Range(answer - slack, answer + slack)
