"""A Chart is plain data: a caption, two axes and some marks. bqplot_figure.py draws it.

A mark is a Lines, Dots, Labels or Bitmap. This module also chooses the ranges and ticks of axes,
and its MeasurementCache spreads slow measurements over several frames of the animation.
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
from .commands import Request

Range = tuple[float, float]
Ticks = dict[float, str]  # the label at each position
LARGEST = 1e15  # SVG cannot place a point much further away than this
TOLERANCE = 1e-9  # allows for rounding error
WORK_SECONDS = 0.04  # how long a panel may spend on its measurements in one frame
CHARACTER_WIDTH = 0.64  # as a fraction of the font size
Trail = tuple[Timeline, Sequence[State]]  # a run, and the states along it to measure


class Axis(NamedTuple):
    low: float
    high: float
    label: str
    ticks: Ticks  # an axis with no ticks is not drawn
    grid: bool


def axis(
    low: float, high: float, label: str = "", ticks: Ticks | None = None, *, grid: bool = False
) -> Axis:
    """Make an axis. A range that cannot be drawn, as in a diverged run, becomes 0 to 1."""
    low, high = max(low, -LARGEST), min(high, LARGEST)
    if not high - low > 1e-12 * abs(high):  # `not` also catches NaN
        low, high = 0, 1
    if ticks is None:
        ticks = round_ticks(low, high)
    return Axis(float(low), float(high), label, ticks, grid)


def padded(values: Matrix, margin: float) -> Range:
    """Return the range of the values, widened at each end by a fraction of its length."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        room = 0.5 * max(1.0, abs(high))
    else:
        room = margin * (high - low)
    return low - room, high + room


def round_up(value: float) -> float:
    """Round up to a simple number, so that an axis seldom has to move."""
    power = 10.0 ** math.floor(math.log10(value))
    candidates = [multiple * power for multiple in (1, 1.5, 2, 3, 4, 6, 8, 10)]
    return next(simple for simple in candidates if simple >= value * (1 - TOLERANCE))


def round_ticks(low: float, high: float, most: float = 5) -> Ticks:
    """Choose ticks at multiples of 1, 2 or 5 times a power of ten, with up to `most` gaps."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    gaps = [multiple * power for multiple in (1, 2, 5, 10)]
    gap = next(gap for gap in gaps if (high - low) / gap <= most + TOLERANCE)
    first, last = math.ceil(low / gap - TOLERANCE), math.floor(high / gap + TOLERANCE)
    values = np.arange(first, last + 1) * gap
    return {value: tick_label(value, gap) for value in values.tolist()}


def tick_label(value: float, gap: float) -> str:
    """Write a tick briefly, so that large values such as prices do not run into each other."""
    size = abs(value)
    may_be_a_year = size < 1e4 and gap < 100
    if size < 1e3 or size >= 1e12 or gap < 1 or may_be_a_year:
        return number(value, 9)
    for unit, letter in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if size >= unit and gap >= max(1e4, unit / 100):
            return number(value / unit, 9) + letter
    return f"{value:,.0f}".replace("-", "−")


def log_ticks(low: float, high: float) -> Ticks:
    """Choose ticks for an axis of logarithms. bqplot's own log scale goes blank on a zero."""
    ticks = {}
    stride = max(1, math.ceil((high - low) / 5))  # this gives about five ticks
    for power in range(math.ceil(low), math.floor(high) + 1, stride):
        text = number(10.0**power) if abs(power) < 5 else f"1e{power}".replace("-", "−")
        ticks[float(power)] = text
    return ticks


@dataclass(frozen=True, eq=False)
class Lines:
    """One line, or several lines if `y` has a row for each."""

    x: ArrayLike
    y: ArrayLike
    colours: Sequence[str]
    width: float = 2
    style: str = "solid"
    opacity: float = 1
    filled: bool = False
    click: Request | None = None  # with several lines, the index of the clicked line is added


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
    blocky: bool = False  # whether the pixels are sharp squares, and not smoothed
    click: Request | None = None  # the x and y of the click are added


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
    marks: dict[str, Mark] = field(default_factory=dict)  # later marks are drawn on top
    x: Axis = NO_AXIS
    y: Axis = NO_AXIS
    margins: Margins = USUAL_MARGINS
    stale: bool = False  # whether the chart was made under other settings
    unfinished: bool = False  # whether the chart needs more frames, even if nothing else changes

    def roomy_margins(self, font_size: int) -> Margins:
        """Return margins wide enough that no tick runs into an axis's label or off the edge."""

        def widest(ticks: Ticks) -> int:
            return round(CHARACTER_WIDTH * font_size * max(map(len, ticks.values()), default=0))

        left = 12 + widest(self.y.ticks)  # in pixels; 12, 6 and 2 are gaps around the text
        if self.y.label:
            left += font_size + 6
        near_the_end = self.x.high - (self.x.high - self.x.low) / 10
        last_ticks = {at: text for at, text in self.x.ticks.items() if at > near_the_end}
        right = widest(last_ticks) // 2 + 2
        usual = self.margins
        return usual._replace(left=max(usual.left, left), right=max(usual.right, right))


def blank(
    title: str, why: str, controls: Sequence[Control] = (), *, unfinished: bool = False
) -> Chart:
    """Make a chart that only says why there is nothing to draw."""
    return Chart(Caption(title=title, note=why, controls=list(controls)), unfinished=unfinished)


def vertical_lines(x: Sequence[float], low: ArrayLike, high: ArrayLike) -> tuple[Matrix, Matrix]:
    """Return vertical lines as one line, with NaN between them to lift the pen.

    The last NaN is dropped, because bqplot logs an error for a line that ends in one.
    """
    ends = np.column_stack(np.broadcast_arrays(low, high, np.full(len(x), np.nan)))
    return np.repeat(np.array(x, dtype=float), 3)[:-1], ends.ravel()[:-1]


def work_for_a_frame(work: Iterator[None]) -> bool:
    """Advance `work`, a generator that yields often, for one frame. Return True if it has ended."""
    deadline = time.monotonic() + WORK_SECONDS
    return all(time.monotonic() < deadline for _ in work)


class MeasurementCache[Value]:
    """Measures states along runs, over as many frames as that needs, and remembers the results."""

    def __init__(self, measure: Callable[[Timeline, State], Generator[None, None, Value]]) -> None:
        self._measure = measure
        self._runs: list[int] = []  # the numbers of the timelines being worked on
        # The key is the state's id. Holding the state keeps its id from being used again.
        self._known: dict[int, tuple[State, Value]] = {}
        self._work: Iterator[None] = iter(())

    def work_on(self, trails: Sequence[Trail]) -> None:
        """Measure for one frame. Begin again if the runs differ, or the earlier work has ended."""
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
