"""Axes, their ranges and their ticks."""

import math
from typing import NamedTuple

import numpy as np

from ...engine.display import number
from ...engine.matrices import Matrix

Range = tuple[float, float]
Ticks = dict[float, str]
LARGEST = 1e15  # SVG cannot place a point much further off than this


class Axis(NamedTuple):
    low: float
    high: float
    label: str
    ticks: Ticks  # with none, the axis is not drawn
    grid: bool


def axis(
    low: float, high: float, label: str = "", ticks: Ticks | None = None, *, grid: bool = False
) -> Axis:
    """A range that cannot be drawn, as in a run that has blown up, becomes 0 to 1."""
    low, high = max(low, -LARGEST), min(high, LARGEST)
    if not high - low > 1e-12 * abs(high):
        low, high = 0, 1
    if ticks is None:
        ticks = round_ticks(low, high)
    return Axis(float(low), float(high), label, ticks, grid)


def padded(values: Matrix, margin: float) -> Range:
    low, high = float(values.min()), float(values.max())
    if low == high:
        room = 0.5 * max(1.0, abs(high))
    else:
        room = margin * (high - low)
    return low - room, high + room


def round_up(value: float) -> float:
    """To a round number, so that an axis moves seldom."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(m * power for m in (1, 1.5, 2, 3, 4, 6, 8, 10) if m * power >= value * (1 - 1e-9))


def round_ticks(low: float, high: float, most: float = 5) -> Ticks:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    gap = next(m * power for m in (1, 2, 5, 10) if (high - low) / (m * power) <= most + 1e-9)
    values = np.arange(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1) * gap
    return {value: tick_label(value, gap) for value in values.tolist()}


def tick_label(value: float, gap: float) -> str:
    """Short enough that prices and populations do not run into each other."""
    size = abs(value)
    may_be_a_year = size < 1e4 and gap < 100
    if size < 1e3 or size >= 1e12 or gap < 1 or may_be_a_year:
        return number(value, 9)
    for unit, letter in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if size >= unit and gap >= max(1e4, unit / 100):
            return number(value / unit, 9) + letter
    return f"{value:,.0f}".replace("-", "−")


def log_ticks(low: float, high: float) -> Ticks:
    """For an axis that holds logarithms. bqplot's own log scale goes blank on a zero."""
    ticks = {}
    for power in range(math.ceil(low), math.floor(high) + 1, max(1, math.ceil((high - low) / 5))):
        text = number(10.0**power) if abs(power) < 5 else f"1e{power}".replace("-", "−")
        ticks[float(power)] = text
    return ticks
