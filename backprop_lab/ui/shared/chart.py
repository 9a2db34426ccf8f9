"""Axes, their ranges and their ticks.

A chart as plain data: a caption, two axes and some marks. widgets/figure.py draws it.

Measurements of states along a run, remembered, and made over as many frames as they need.
"""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...engine.formatting import number
from ...engine.matrices import Matrix
from ...engine.training_loop import State
from ...experiment.timeline import Timeline
from .caption import Caption, Control
from .colours import GROUND, QUIET, Pixels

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


Request = tuple[object, ...]  # a command's name, and then its values


@dataclass(frozen=True, eq=False)
class Lines:
    """One line; or with a row of `y` for each, several."""

    x: ArrayLike
    y: ArrayLike
    colours: Sequence[str]
    width: float = 2
    style: str = "solid"
    opacity: float = 1
    filled: bool = False
    click: Request | None = None  # of several lines, the number of the one clicked is added


@dataclass(frozen=True, eq=False)
class Dots:
    x: ArrayLike
    y: ArrayLike
    colours: Sequence[str]
    size: int = 24
    hollow: bool = False
    outline: str = GROUND
    outline_width: float = 0.8
    opacity: float = 1
    shape: str = "circle"


@dataclass(frozen=True, eq=False)
class Labels:
    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    colour: str = QUIET
    offset: tuple[int, int] = (0, 0)  # in pixels, to the right and down
    align: str = "middle"


@dataclass(frozen=True, eq=False)
class Bitmap:
    pixels: Pixels
    x: Range
    y: Range
    blocky: bool = False
    click: Request | None = None  # the point clicked is added


Mark = Lines | Dots | Labels | Bitmap


class Margins(NamedTuple):
    top: int = 10
    bottom: int = 44
    left: int = 46
    right: int = 24


NO_AXIS = axis(0, 1, ticks={})
USUAL_MARGINS = Margins()


@dataclass(frozen=True, eq=False)
class Chart:
    caption: Caption
    marks: dict[str, Mark] = field(default_factory=dict)  # later ones are drawn on top
    x: Axis = NO_AXIS
    y: Axis = NO_AXIS
    margins: Margins = USUAL_MARGINS
    stale: bool = False  # it was made under other settings
    unfinished: bool = False  # it needs more frames, though nothing else changes

    def roomy_margins(self, type_size: int) -> Margins:
        """Widened, if the ticks would run into an axis's label or off the edge."""

        def longest(ticks: Ticks) -> int:
            return round(0.64 * type_size * max(map(len, ticks.values()), default=0))

        left = 12 + longest(self.y.ticks)
        if self.y.label:
            left += type_size + 6
        near_the_end = self.x.high - (self.x.high - self.x.low) / 10
        right = (
            longest({at: text for at, text in self.x.ticks.items() if at > near_the_end}) // 2 + 2
        )
        usual = self.margins
        return usual._replace(left=max(usual.left, left), right=max(usual.right, right))


def blank(
    title: str, why: str, controls: Sequence[Control] = (), *, unfinished: bool = False
) -> Chart:
    """Says why there is nothing to draw."""
    return Chart(Caption(title=title, note=why, controls=list(controls)), unfinished=unfinished)


def upright_lines(x: Sequence[float], low: ArrayLike, high: ArrayLike) -> tuple[Matrix, Matrix]:
    """As one line, with NaN to lift the pen. bqplot logs an error for a line that ends in NaN."""
    ends = np.column_stack(np.broadcast_arrays(low, high, np.full(len(x), np.nan)))
    return np.repeat(np.array(x, dtype=float), 3)[:-1], ends.ravel()[:-1]


def work_for_a_frame(work: Iterator[None]) -> bool:
    """True once the work is all done."""
    deadline = time.monotonic() + 0.04
    return all(time.monotonic() < deadline for _ in work)


def over_epochs(
    epochs: list[float], rows: Matrix, colours: list[str]
) -> tuple[dict[str, Mark], Axis]:
    """A line for each row, with a dot at its end; and the axis of the epochs."""
    marks: dict[str, Mark] = {
        "lines": Lines(epochs, rows, colours),
        "ends": Dots(np.full(len(rows), epochs[-1]), rows[:, -1], colours, size=36),
    }
    length = round_up(max(10, epochs[-1]))
    return marks, axis(-length / 80, length * 81 / 80, "epoch")


Trail = tuple[Timeline, Sequence[State]]


class Measured[Value]:
    def __init__(self, measure: Callable[[Timeline, State], Generator[None, None, Value]]) -> None:
        self._measure = measure
        self._runs: list[int] = []  # the numbers of the timelines being worked on
        # Keyed by identity; holding the state keeps its id from being used again.
        self._known: dict[int, tuple[State, Value]] = {}
        self._work: Iterator[None] = iter(())

    def work_on(self, trails: Sequence[Trail]) -> None:
        runs = [run.number for run, _ in trails]
        if runs != self._runs or work_for_a_frame(self._work):
            self._runs, self._work = runs, self._measure_all(trails)
            work_for_a_frame(self._work)

    def so_far(self, states: Sequence[State]) -> list[tuple[State, Value]]:
        return [self._known[id(state)] for state in states if id(state) in self._known]

    def _measure_all(self, trails: Sequence[Trail]) -> Iterator[None]:
        wanted = {id(state) for _, states in trails for state in states}
        self._known = {key: known for key, known in self._known.items() if key in wanted}
        for run, states in trails:
            for state in reversed(states):
                if id(state) not in self._known:
                    value = yield from self._measure(run, state)
                    self._known[id(state)] = state, value
