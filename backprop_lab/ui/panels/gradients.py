"""The size of each layer's gradient over time."""

import math

import numpy as np

from ...engine.display import number
from ...experiment.measures import gradient_sizes, trail
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ...working.forward import WEIGHT
from .axes import axis, log_ticks
from .caption import Caption, key
from .chart import Chart, blank, over_epochs
from .colours import class_colour
from .measured import Measured

TITLE = "Gradient size by layer"


class Gradients:
    def __init__(self) -> None:
        self._measured = Measured(gradient_sizes)

    def __call__(self, now: Snapshot, view: View) -> Chart:
        wanted = trail(now.timeline, now.state, 80)
        self._measured.work_on([(now.timeline, wanted)])
        known = self._measured.so_far(wanted)
        if not known:
            return blank(TITLE, "Working it out…", unfinished=True)

        states = [state for state, _ in known]
        sizes = np.nan_to_num([by_layer for _, by_layer in known]).T  # layers × times
        heights = np.log10(np.clip(sizes, 1e-16, 1e200))
        epochs = [state.updates / now.timeline.per_epoch for state in states]
        names = [now.working.name(WEIGHT, k) for k in range(len(sizes))]
        colours = [class_colour(k) for k in range(len(sizes))]
        marks, x = over_epochs(epochs, heights, colours)
        caption = Caption(
            title=TITLE,
            summary=", ".join(
                f"{name}: {number(size, 2)}" for name, size in zip(names, sizes[:, -1])
            ),
            legend=[key(name, colour, "line") for name, colour in zip(names, colours)],
            note=f"root mean square, over all patterns; {names[0]} is nearest the input",
        )
        low, high = math.floor(heights.min() - 0.05), math.ceil(heights.max() + 0.05)
        y = axis(low, high, ticks=log_ticks(low, high), grid=True)
        return Chart(caption, marks, x, y, unfinished=len(states) < len(wanted))
