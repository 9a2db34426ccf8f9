"""What the network answers along its one input."""

from ...engine.dataset import Dataset
from ...experiment.entry import entry_for
from ...experiment.remembering import remembered
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ..layout import is_trying
from .axes import axis, padded
from .caption import Caption, key
from .chart import Chart, Dots, Lines, Mark, blank
from .colours import ACCENT, INK, QUIET
from .names import abridged
from .patterns import drawn_rows, parts_of, sample_note
from .responses import grid_over, responses

TITLE = "Fitted curve"


def fitted_curve(now: Snapshot, view: View) -> Chart:
    data = now.data
    if data.patterns.shape[1] > 1:
        return blank(TITLE, "It needs a problem with one input.")
    grid, outputs = grid_over(data), data.scaling.outputs(responses(now).activations[-1])
    marks = {**dots_of(data), "curve": Lines(grid.patterns[:, 0], outputs[:, 0], [ACCENT], 2.5)}
    if is_trying(now, view):
        pattern = entry_for(now, view.entry).pattern
        marks["tried"] = Dots(pattern[0], now.network.predict(pattern)[:, 0], [INK], 200, True)
    legend = [key("network", ACCENT, "line"), key("targets", QUIET)]
    if data.test:
        legend.append(key("held out", QUIET, "ring"))
    caption = Caption(
        title=TITLE,
        summary="The network's output along its one input, among the targets.",
        legend=legend,
        note=sample_note(parts_of(data)),
    )
    x = axis(*grid.ranges[0], abridged(data.input_names[0], 32))
    y = axis(*padded(data.targets[:, 0], 0.15), abridged(data.target_names[0], 24))
    return Chart(caption, marks, x, y)


@remembered
def dots_of(data: Dataset) -> dict[str, Mark]:
    def dots(part: Dataset, size: int, *, hollow: bool) -> Dots:
        rows = drawn_rows(part)
        return Dots(part.patterns[rows, 0], part.targets[rows, 0], [QUIET], size, hollow)

    marks: dict[str, Mark] = {}
    if data.test:
        marks["held out"] = dots(data.test, 14, hollow=True)
    marks["patterns"] = dots(data, 90 if len(data) <= 40 else 20, hollow=False)
    return marks
