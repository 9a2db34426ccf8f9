"""Any numbers of the working, plotted over the epochs.

The size of each layer's gradient over time.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...engine.formatting import number
from ...experiment.course import OVER_TIME
from ...experiment.measurements import (
    MOST_TRACES,
    Trace,
    alongside,
    gradient_sizes,
    trail,
    values_at,
    working_for,
)
from ...experiment.snapshot import Snapshot
from ...explain.explanation import Cell
from ...explain.forward_pass import WEIGHT
from ..shared.caption import Caption, Control, key
from ..shared.chart import Chart, Measured, axis, blank, log_ticks, over_epochs, padded
from ..shared.colours import class_colour
from ..shared.commands import command
from ..shared.view_state import View, Viewer

TRACES_TITLE = "Over time"
MOST_POINTS = 200


class Traces:
    def __init__(self) -> None:
        self._wanted: tuple[list[Trace], str] = [], ""  # with the notation, which sets the signs
        self._measured = Measured(partial(values_at, []))

    def __call__(self, now: Snapshot, view: View) -> Chart:
        traces = [trace for trace in view.traces if trace.is_in(now.working)]
        if not traces:
            return blank(TRACES_TITLE, "Click any number, and then Plot it over time.")
        if (traces, now.settings.notation) != self._wanted:
            self._wanted = traces, now.settings.notation
            self._measured = Measured(partial(values_at, traces))
        states = trail(now.timeline, now.state, MOST_POINTS)
        self._measured.work_on([(now.timeline, states)])
        known = self._measured.so_far(states)
        if not known:
            return blank(TRACES_TITLE, "Working it out…", unfinished=True)

        epochs = [state.updates / now.timeline.per_epoch for state, _ in known]
        values = np.nan_to_num([row for _, row in known]).T  # traces × times
        colours = [class_colour(k) for k in range(len(traces))]
        marks, x = over_epochs(epochs, values, colours)
        names = [name_of(trace, now) for trace in traces]
        ends = [f"{name}: {number(value)}" for name, value in zip(names, values[:, -1])]
        caption = Caption(
            title=TRACES_TITLE,
            summary="; ".join(ends),
            legend=[key(name, colour, "line") for name, colour in zip(names, colours)],
            note=f"measured at {len(known)} points" if len(known) < now.epoch else "",
            controls=controls(traces, now),
        )
        y = axis(*padded(values, 0.08), grid=True)
        return Chart(caption, marks, x, y, unfinished=len(known) < len(states))


def name_of(trace: Trace, now: Snapshot) -> str:
    if trace.pattern is None:
        return now.working.title_of(trace.cell)
    return working_for(now.timeline, now.state, trace.pattern).title_of(trace.cell)


def controls(traces: list[Trace], now: Snapshot) -> list[Control]:
    found = [Control(label="Clear", request=["plot", []])]
    last = traces[-1]
    together = list(dict.fromkeys([*traces, *alongside(last, now.working)]))
    if len(traces) < len(together) <= MOST_TRACES:
        label = "Add the unit's others" if last.pattern is None else "Add the layer's others"
        found.insert(0, Control(label=label, request=["plot", together]))
    return found


GRADIENTS_TITLE = "Gradient size by layer"


class Gradients:
    def __init__(self) -> None:
        self._measured = Measured(gradient_sizes)

    def __call__(self, now: Snapshot, view: View) -> Chart:
        wanted = trail(now.timeline, now.state, 80)
        self._measured.work_on([(now.timeline, wanted)])
        known = self._measured.so_far(wanted)
        if not known:
            return blank(GRADIENTS_TITLE, "Working it out…", unfinished=True)

        states = [state for state, _ in known]
        sizes = np.nan_to_num([by_layer for _, by_layer in known]).T  # layers × times
        heights = np.log10(np.clip(sizes, 1e-16, 1e200))
        epochs = [state.updates / now.timeline.per_epoch for state in states]
        names = [now.working.name(WEIGHT, k) for k in range(len(sizes))]
        colours = [class_colour(k) for k in range(len(sizes))]
        marks, x = over_epochs(epochs, heights, colours)
        caption = Caption(
            title=GRADIENTS_TITLE,
            summary=", ".join(
                f"{name}: {number(size, 2)}" for name, size in zip(names, sizes[:, -1])
            ),
            legend=[key(name, colour, "line") for name, colour in zip(names, colours)],
            note=f"root mean square, over all patterns; {names[0]} is nearest the input",
        )
        low, high = math.floor(heights.min() - 0.05), math.ceil(heights.max() + 0.05)
        y = axis(low, high, ticks=log_ticks(low, high), grid=True)
        return Chart(caption, marks, x, y, unfinished=len(states) < len(wanted))


@command
def plot(viewer: Viewer, traces: list[tuple[tuple[str, int, int, int], int | None]]) -> None:
    """These numbers, over time."""
    chosen = tuple(Trace(Cell(*address), pattern) for address, pattern in traces)
    viewer.view = replace(viewer.view, traces=chosen[-MOST_TRACES:], page=OVER_TIME)
