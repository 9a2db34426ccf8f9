"""Any numbers of the working, plotted over the epochs."""

from functools import partial

import numpy as np

from ...engine.display import number
from ...experiment.measures import trail
from ...experiment.snapshot import Snapshot
from ...experiment.traces import MOST_TRACES, Trace, alongside, values_at, working_for
from ...experiment.view import View
from .axes import axis, padded
from .caption import Caption, Control, key
from .chart import Chart, blank, over_epochs
from .colours import class_colour
from .measured import Measured

TITLE = "Over time"
MOST_POINTS = 200


class Traces:
    def __init__(self) -> None:
        self._wanted: tuple[list[Trace], str] = [], ""  # with the notation, which sets the signs
        self._measured = Measured(partial(values_at, []))

    def __call__(self, now: Snapshot, view: View) -> Chart:
        traces = [trace for trace in view.traces if trace.is_in(now.working)]
        if not traces:
            return blank(TITLE, "Click any number, and then Plot it over time.")
        if (traces, now.settings.notation) != self._wanted:
            self._wanted = traces, now.settings.notation
            self._measured = Measured(partial(values_at, traces))
        states = trail(now.timeline, now.state, MOST_POINTS)
        self._measured.work_on([(now.timeline, states)])
        known = self._measured.so_far(states)
        if not known:
            return blank(TITLE, "Working it out…", unfinished=True)

        epochs = [state.updates / now.timeline.per_epoch for state, _ in known]
        values = np.nan_to_num([row for _, row in known]).T  # traces × times
        colours = [class_colour(k) for k in range(len(traces))]
        marks, x = over_epochs(epochs, values, colours)
        names = [name_of(trace, now) for trace in traces]
        ends = [f"{name}: {number(value)}" for name, value in zip(names, values[:, -1])]
        caption = Caption(
            title=TITLE,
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
