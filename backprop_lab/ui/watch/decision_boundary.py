"""What the network answers all over the plane of two inputs.

What the network answers along its one input.
"""

from typing import TypedDict

import numpy as np

from ...engine.dataset import Dataset
from ...engine.formatting import BLUE, VERMILION
from ...engine.matrices import Indices, Matrix
from ...engine.scores import classes_of
from ...experiment.caching import cached_per_object
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, Key, Picture, abridged, key
from ..shared.chart import (
    Chart,
    Dots,
    Lines,
    Mark,
    Range,
    Request,
    axis,
    blank,
    padded,
    round_ticks,
)
from ..shared.colours import ACCENT, CLASSES, INK, QUIET
from ..shared.example_dots import (
    accuracy_note,
    dot_colours,
    dot_legend,
    drawn_rows,
    middle_and_reach,
    parts_of,
    sample_note,
)
from ..shared.layout import is_trying
from ..shared.new_input import entry_for
from ..shared.unit_responses import SIDE, grid_over, responses
from ..shared.view_state import View
from ..try_it.input_form import answer_in_words, click_controls, click_request

MOST_LINES = 12
Point = tuple[float, float]  # from 0 to 1, across and up


class SurfaceAxis(TypedDict):
    name: str
    ticks: list[tuple[float, str]]  # from 0 to 1


class DotGroup(TypedDict):
    colour: str
    points: list[Point]
    held_out: bool
    text: str  # written on each


class Backdrop(TypedDict):
    """All of the picture that depends on the data alone."""

    axes: list[SurfaceAxis]
    dots: list[DotGroup]
    dot_size: int
    colours: list[str]  # of the answers
    has_boundary: bool


class SurfaceState(TypedDict):
    """The grids are square, and run from the lowest row up."""

    backdrop: Backdrop
    answers: bytes  # at each point, the number of its colour
    leads: bytes  # and by how much that answer leads the next, from 0 to 1
    line_names: list[str]  # of the first hidden layer's units
    net_inputs: bytes  # a grid for each of them: its line is where this is 0
    click: Request  # the place clicked is added
    tried: Point | None


def surface(now: Snapshot, view: View) -> Picture[SurfaceState]:
    data = now.data
    outputs = data.scaling.outputs(responses(now).activations[-1])
    answers, leads = answers_and_leads(outputs, data)
    names, net_inputs = hidden_lines(now)
    state = SurfaceState(
        backdrop=backdrop_of(data),
        answers=answers.astype(np.uint8).tobytes(),
        leads=leads.astype("<f4").tobytes(),
        line_names=names,
        net_inputs=net_inputs.astype("<f4").tobytes(),
        click=click_request(now, view),
        tried=None,
    )
    legend = legend_of(data)
    if names:
        legend = [*legend, key("hidden units", QUIET, "dash")]
    title = "Its answers"
    if data.labels is None and data.targets.shape[1] > 1:
        title += f" for {abridged(data.target_names[0], 20)}"
    notes = accuracy_note(now), sample_note(parts_of(data))
    if is_trying(now, view) or (view.panels and view.entry):
        pattern = entry_for(now, view.entry).pattern
        (state["tried"],) = on_the_square(pattern, grid_over(data).ranges)
        if not is_trying(now, view):
            notes = (f"in the ring: {answer_in_words(now.network.predict(pattern), now)}", "")
    caption = Caption(
        title=title,
        summary="The background is coloured by the network's output, the dots by their targets.",
        legend=legend,
        controls=click_controls(now, view),
        note="; ".join(filter(None, notes)),
    )
    return Picture(caption, state)


def answers_and_leads(outputs: Matrix, data: Dataset) -> tuple[Indices, Matrix]:
    if data.labels is not None and outputs.shape[1] > 1:
        ranked = np.sort(outputs)
        return classes_of(outputs), ranked[:, -1] - ranked[:, -2]
    middle, reach = (0.5, 0.5) if data.labels is not None else middle_and_reach(data)
    above = (outputs[:, 0] - middle) / reach
    return (above > 0).astype(np.intp), np.abs(above)


def hidden_lines(now: Snapshot) -> tuple[list[str], Matrix]:
    layers = now.settings.layers
    if not layers or layers[0] > MOST_LINES:
        return [], np.empty(0)
    # Without extra inputs a net input is flat, so its four corners are enough.
    stride = 2 if now.data.scaling.extras else SIDE - 1
    grids = responses(now).net_inputs[0].T.reshape(-1, SIDE, SIDE)
    return now.working.unit_names[1], grids[:, ::stride, ::stride]


@cached_per_object
def legend_of(data: Dataset) -> list[Key]:
    legend = dot_legend(data)
    if data.test:
        legend.append(key("held out", QUIET, "ring"))
    return legend


@cached_per_object
def backdrop_of(data: Dataset) -> Backdrop:
    ranges, has_classes = grid_over(data).ranges, data.labels is not None
    own = len(data) - data.added
    is_truth_table = own <= 16 and has_classes and not data.classes
    dots = dot_groups(data, ranges, held_out=False, with_text=is_truth_table)
    if data.test:
        dots = dot_groups(data.test, ranges, held_out=True, with_text=False) + dots
    dot_size = 11 if own <= 40 else 6
    return Backdrop(
        axes=[surface_axis(*each) for each in zip(data.input_names, ranges)],
        dots=dots,
        dot_size=22 if is_truth_table else dot_size,
        colours=CLASSES if has_classes else [VERMILION, BLUE],
        has_boundary=has_classes,
    )


def surface_axis(name: str, ends: Range) -> SurfaceAxis:
    low, high = ends
    ticks = round_ticks(low, high, 4).items()
    return SurfaceAxis(name=name, ticks=[((at - low) / (high - low), text) for at, text in ticks])


def on_the_square(patterns: Matrix, ranges: list[Range]) -> list[Point]:
    low, high = np.transpose(ranges)
    return [(x, y) for x, y in ((patterns - low) / (high - low)).round(4).tolist()]


def dot_groups(
    part: Dataset, ranges: list[Range], *, held_out: bool, with_text: bool
) -> list[DotGroup]:
    rows = drawn_rows(part)
    points = on_the_square(part.patterns[rows], ranges)
    groups: dict[str, DotGroup] = {}
    for (x, y), colour in zip(points, dot_colours(part, rows)):
        text = str(CLASSES.index(colour)) if with_text else ""
        new_group = DotGroup(colour=colour, points=[], held_out=held_out, text=text)
        groups.setdefault(colour, new_group)["points"].append((x, y))
    return list(groups.values())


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


@cached_per_object
def dots_of(data: Dataset) -> dict[str, Mark]:
    def dots(part: Dataset, size: int, *, hollow: bool) -> Dots:
        rows = drawn_rows(part)
        return Dots(part.patterns[rows, 0], part.targets[rows, 0], [QUIET], size, hollow)

    marks: dict[str, Mark] = {}
    if data.test:
        marks["held out"] = dots(data.test, 14, hollow=True)
    marks["patterns"] = dots(data, 90 if len(data) <= 40 else 20, hollow=False)
    return marks
