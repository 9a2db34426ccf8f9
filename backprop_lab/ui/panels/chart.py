"""A chart as plain data: a caption, two axes and some marks. widgets/figure.py draws it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...engine.matrices import Matrix
from .axes import Axis, Range, Ticks, axis, round_up
from .caption import Caption, Control
from .colours import GROUND, QUIET, Pixels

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
