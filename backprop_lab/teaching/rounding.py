"""How close a number worked out by hand has to be."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..experiment.text import read_number


def tolerance(value: float) -> float:
    """Three significant figures or four decimal places, whichever is more lenient."""
    third_figure = 0.0
    if 0 < abs(value) < 1e9:
        third_figure = 10.0 ** (math.floor(math.log10(abs(value))) - 2)
    return max(0.6 * third_figure, 0.00011)


class Range(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> "Range":
        return cls(min(values), max(values))

    def plus(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> "Range":
        return Range.around([factor * self.low, factor * self.high])

    def accepts(self, answer: float, start: float = 0.0) -> bool:
        """Figures are counted in the distance from `start`, or an old weight would pass for new."""
        low, high = self
        return low - tolerance(low - start) <= answer <= high + tolerance(high - start)


def close(answer: float, right: float, start: float = 0.0) -> bool:
    return Range(right, right).accepts(answer, start)


def stands_for(text: str) -> Range:
    """The numbers that could have been written down like this."""
    answer = read_number(text)
    decimals = re.search(r"[.,](\d+)$", text)
    slack = tolerance(answer)
    if decimals:
        slack = min(slack, 0.1 ** len(decimals[1]))
    return Range(answer - slack, answer + slack)
