"""The size of each layer's gradient over time."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...engine.display import number
from ...model import pictures
from ...model.history import State
from .chart import ACCENT, Chart, class_colour, log_ticks, put, round_up

if TYPE_CHECKING:
    from ..bench import Bench


class Gradients(Chart):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.axes["y"].grid_lines = "solid"
        self.lines, self.ends = self.line(ACCENT), self.dots(36)
        # Keyed by identity; holding the state keeps its id from being used again.
        self._known: dict[int, tuple[State, list[float]]] = {}

    def draw(self) -> None:
        now = self.lab.now
        trail = pictures.trail(now, 80)
        self._known = {
            id(s): self._known.get(id(s)) or (s, pictures.gradient_sizes(now.history, s.weights))
            for s in trail
        }
        sizes = np.nan_to_num([self._known[id(state)][1] for state in trail]).T  # layers × times
        heights = np.log10(np.clip(sizes, 1e-16, 1e200))
        epochs = [state.done / now.per_epoch for state in trail]
        colours = [class_colour(k) for k in range(len(sizes))]
        put(self.lines, x=epochs, y=heights, colors=colours)
        put(self.ends, x=epochs[-1:] * len(sizes), y=heights[:, -1], colors=colours)
        low, high = math.floor(heights.min() - 0.05), math.ceil(heights.max() + 0.05)
        length = round_up(max(10, epochs[-1]))
        self.axis("x", -length / 80, length * 81 / 80, "epoch")
        self.axis("y", low, high, ticks=log_ticks(low, high))
        names = [f"w{k + 1}" for k in range(len(sizes))]
        self.describe(
            "Gradient size by layer",
            ", ".join(f"{name}: {number(size, 2)}" for name, size in zip(names, sizes[:, -1])),
            legend=[{"colour": c, "shape": "line", "label": n} for c, n in zip(colours, names)],
            note="root mean square; w1 is nearest the input",
        )
