"""These charts plot over the epochs: any chosen numbers, and the size of each layer's gradient.

A Trace is one number that the user has chosen to plot, such as a weight or an activation.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...engine.formatting import number
from ...engine.matrices import Matrix
from ...experiment.measurements import (
    MOST_TRACES,
    Trace,
    gradient_sizes,
    related_traces,
    states_along,
    trace_values,
    worked_update_at,
)
from ...experiment.snapshot import Snapshot
from ...explain.forward_pass import WEIGHT
from ..shared.caption import Caption, Control, key
from ..shared.chart import (
    Axis,
    Chart,
    Dots,
    Lines,
    Mark,
    MeasurementCache,
    axis,
    blank,
    log_ticks,
    padded,
    round_up,
)
from ..shared.colours import class_colour
from ..shared.commands import Commands, request_for
from ..shared.view_state import View, Viewer

TRACES_TITLE = "Over time"
MOST_TRACE_POINTS, MOST_GRADIENT_POINTS = 200, 80
GRADIENTS_TITLE = "Gradient size by layer"
COMMANDS = Commands[Viewer]()


class TracesChart:
    def __init__(self) -> None:
        self._wanted: tuple[list[Trace], str] = [], ""  # the notation matters, as it sets the signs
        self._measured = MeasurementCache(partial(trace_values, []))

    def __call__(self, snapshot: Snapshot, view: View) -> Chart:
        traces = [trace for trace in view.pictures.traces if trace.is_in(snapshot.working)]
        if not traces:
            return blank(TRACES_TITLE, "Click any number, and then Plot it over time.")
        if (traces, snapshot.settings.notation) != self._wanted:
            self._wanted = traces, snapshot.settings.notation
            self._measured = MeasurementCache(partial(trace_values, traces))
        states = states_along(snapshot.timeline, snapshot.state, MOST_TRACE_POINTS)
        self._measured.work_on([(snapshot.timeline, states)])
        known = self._measured.so_far(states)
        if not known:
            return blank(TRACES_TITLE, "Working it out…", unfinished=True)

        epochs = [state.updates / snapshot.timeline.per_epoch for state, _ in known]
        values = np.nan_to_num([row for _, row in known]).T  # traces × times
        colours = [class_colour(k) for k in range(len(traces))]
        marks, x = over_epochs(epochs, values, colours)
        names = [name_of(trace, snapshot) for trace in traces]
        ends = [f"{name}: {number(value)}" for name, value in zip(names, values[:, -1])]
        caption = Caption(
            title=TRACES_TITLE,
            summary="; ".join(ends),
            legend=[key(name, colour, "line") for name, colour in zip(names, colours)],
            note=f"measured at {len(known)} points" if len(known) < snapshot.epoch else "",
            controls=controls(traces, snapshot),
        )
        y = axis(*padded(values, 0.08), grid=True)
        return Chart(caption, marks, x, y, unfinished=len(known) < len(states))


def name_of(trace: Trace, snapshot: Snapshot) -> str:
    if trace.pattern is None:  # the number, like a weight, belongs to no single example
        return snapshot.working.title_of(trace.cell)
    return worked_update_at(snapshot.timeline, snapshot.state, trace.pattern).title_of(trace.cell)


def controls(traces: list[Trace], snapshot: Snapshot) -> list[Control]:
    buttons = [Control(label="Clear", request=request_for(set_traces, []))]
    last = traces[-1]
    related = related_traces(last, snapshot.working)
    together = list(dict.fromkeys([*traces, *related]))  # without repeats
    if len(traces) < len(together) <= MOST_TRACES:
        label = "Add the unit's others" if last.pattern is None else "Add the layer's others"
        buttons.insert(0, Control(label=label, request=request_for(set_traces, together)))
    return buttons


class GradientsChart:
    def __init__(self) -> None:
        self._measured = MeasurementCache(gradient_sizes)

    def __call__(self, snapshot: Snapshot, view: View) -> Chart:
        wanted = states_along(snapshot.timeline, snapshot.state, MOST_GRADIENT_POINTS)
        self._measured.work_on([(snapshot.timeline, wanted)])
        known = self._measured.so_far(wanted)
        if not known:
            return blank(GRADIENTS_TITLE, "Working it out…", unfinished=True)

        sizes = np.nan_to_num([by_layer for _, by_layer in known]).T  # layers × times
        heights = np.log10(np.clip(sizes, 1e-16, 1e200))  # the limits keep the logarithm finite
        epochs = [state.updates / snapshot.timeline.per_epoch for state, _ in known]
        names = [snapshot.working.name(WEIGHT, k) for k in range(len(sizes))]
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
        return Chart(caption, marks, x, y, unfinished=len(known) < len(wanted))


def over_epochs(
    epochs: list[float], rows: Matrix, colours: list[str]
) -> tuple[dict[str, Mark], Axis]:
    """Return a line for each row, with a dot at its end, and the axis of the epochs."""
    marks: dict[str, Mark] = {
        "lines": Lines(epochs, rows, colours),
        "ends": Dots(np.full(len(rows), epochs[-1]), rows[:, -1], colours, size=36),
    }
    length = round_up(max(10, epochs[-1]))
    # The axis has 1/80 more at each end, as room for a dot.
    return marks, axis(-length / 80, length * 81 / 80, "epoch")


@COMMANDS.add
def set_traces(viewer: Viewer, traces: list[Trace]) -> None:
    viewer.set_pictures(replace(viewer.view.pictures, traces=tuple(traces[-MOST_TRACES:])))
