"""A slice of the error surface over two weights, with the path that training took."""

from typing import TYPE_CHECKING

import numpy as np

from ...engine.display import BLUE, number
from ...model import pictures
from .chart import INK, Chart, put, rgba, round_up
from .weight_pair import WeightPair

if TYPE_CHECKING:
    from ..bench import Bench

PIXELS = 36


class Landscape(Chart):
    def __init__(self, bench: "Bench") -> None:
        self.pair = WeightPair()
        super().__init__(bench, **self.pair.actions)
        self.bitmap, self.path = self.image(), self.line(INK, 1.5)
        self.here = self.dots(70, colors=[INK])

    def draw(self) -> None:
        now, sheet = self.lab.now, self.lab.sheet
        chosen = self.pair.chosen(sheet)
        trail = pictures.trail(now, 400)
        path = np.array([[state.weights[k][i, j] for state in trail] for k, i, j in chosen])
        reach = round_up(max(3.0, 1.25 * np.abs(path).max()))
        heights = pictures.error_slice(now, chosen, [pictures.centres((-reach, reach), PIXELS)] * 2)
        heights = np.nan_to_num(heights, nan=1e300, posinf=1e300)
        low, high = heights.min(), heights.max()
        shade = np.sqrt((heights - low) / (high - low or 1))  # the root shows more of the valley
        pixels = rgba([BLUE], np.zeros(shade.shape, int), 0.8 * shade)
        self.bitmap.show(pixels, [-reach, reach], [-reach, reach])
        put(self.path, x=path[0], y=path[1])
        put(self.here, x=path[0, -1:], y=path[1, -1:])
        for name, weight in zip("xy", chosen):
            self.axis(name, -reach, reach, f"weight {sheet.weight_label(*weight)}")
        sampled = len(pictures.affordable(now, PIXELS**2)) < len(now.data)
        legend = [
            {"colour": BLUE, "shape": "ring", "label": f"SSE {number(low, 3)}"},
            {"colour": BLUE, "label": f"SSE {number(high, 3)}"},
            {"colour": INK, "shape": "line", "label": "path so far"},
        ]
        self.describe(
            "Error surface",
            f"Over these two weights the SSE runs from {number(low, 3)} to {number(high, 3)}.",
            legend=legend,
            note="other weights as they are now" + "; from a sample of patterns" * sampled,
            controls=self.pair.controls(sheet),
        )
