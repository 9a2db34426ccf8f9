"""These pictures show the network's output for every possible input.

`surface` describes the decision boundary over two inputs. `fitted_curve` is for one input.
Each takes a Snapshot, which is the experiment at one moment, and a View, which is how it is shown.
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
from ..shared.chart import Chart, Dots, Lines, Mark, Range, axis, blank, padded, round_ticks
from ..shared.colours import ACCENT, CLASSES, INK, QUIET
from ..shared.commands import Request
from ..shared.example_dots import (
    FEW_EXAMPLES,
    accuracy_note,
    dot_colours,
    dot_legend,
    drawn_rows,
    sample_note,
    target_range,
    training_and_test,
)
from ..shared.layout import shows_new_input
from ..shared.new_input import current_entry
from ..shared.unit_responses import SIDE, grid_over, responses
from ..shared.view_state import View
from ..try_it.input_form import answer_in_words, click_controls, click_request

MOST_LINES = 12  # with more hidden units than this, their lines are not drawn
MOST_LARGE_DOTS = 40  # with more examples than this, the dots are small
Point = tuple[float, float]  # x and y, each from 0 to 1
CURVE_TITLE = "Fitted curve"


class SurfaceAxis(TypedDict):
    name: str
    ticks: list[tuple[float, str]]  # the position of each tick, from 0 to 1, and its label


class DotGroup(TypedDict):
    colour: str
    points: list[Point]
    held_out: bool  # whether the dots are from the test set
    text: str  # written on each dot


class Backdrop(TypedDict):
    """The part of the picture that depends only on the data."""

    axes: list[SurfaceAxis]
    dots: list[DotGroup]
    dot_size: int
    colours: list[str]  # one for each predicted class
    has_boundary: bool


class SurfaceState(TypedDict):
    """The grids are square, and run from the lowest row up."""

    backdrop: Backdrop
    answers: bytes  # the index of the predicted class at each point
    leads: bytes  # by how much that class leads the runner-up, from 0 to 1
    line_names: list[str]  # the names of the first hidden layer's units
    net_inputs: bytes  # a grid for each of those units, whose line is where the grid is 0
    click: Request  # the browser adds the x and y of the click
    tried: Point | None  # the new input that the user is trying, which is drawn as a ring


def surface(snapshot: Snapshot, view: View) -> Picture[SurfaceState]:
    data = snapshot.data
    # `responses` runs the network on a SIDE × SIDE grid of inputs, and the scaling is then undone.
    outputs = data.scaling.outputs(responses(snapshot).activations[-1])
    classes, margins = classes_and_margins(outputs, data)
    names, net_inputs = hidden_lines(snapshot)
    state = SurfaceState(
        backdrop=backdrop_of(data),
        answers=classes.astype(np.uint8).tobytes(),
        leads=margins.astype("<f4").tobytes(),
        line_names=names,
        net_inputs=net_inputs.astype("<f4").tobytes(),
        click=click_request(snapshot, view),
        tried=None,
    )
    legend = legend_of(data)
    if names:
        legend = [*legend, key("hidden units", QUIET, "dash")]
    title = "Its answers"
    if data.labels is None and data.targets.shape[1] > 1:
        title += f" for {abridged(data.target_names[0], 20)}"
    notes = accuracy_note(snapshot), sample_note(training_and_test(data))
    # `entry` is an input that the user is trying. A notebook may show this picture without the
    # form for that input, and then the prediction has to be written here.
    has_form = shows_new_input(snapshot, view)
    if has_form or (view.panels and view.entry):
        pattern = current_entry(snapshot, view.entry).pattern
        (state["tried"],) = to_unit_square(pattern, grid_over(data).ranges)
        if not has_form:
            prediction = answer_in_words(snapshot.network.predict(pattern), snapshot)
            notes = f"in the ring: {prediction}", ""
    caption = Caption(
        title=title,
        summary="The background is coloured by the network's output, the dots by their targets.",
        legend=legend,
        controls=click_controls(snapshot, view),
        note="; ".join(filter(None, notes)),
    )
    return Picture(caption, state)


def classes_and_margins(outputs: Matrix, data: Dataset) -> tuple[Indices, Matrix]:
    """Return each predicted class, and how far it leads. Regression has "low" and "high"."""
    if data.labels is not None and outputs.shape[1] > 1:
        ranked = np.sort(outputs)
        return classes_of(outputs), ranked[:, -1] - ranked[:, -2]
    middle, half_range = (0.5, 0.5) if data.labels is not None else target_range(data)
    above = (outputs[:, 0] - middle) / half_range
    return (above > 0).astype(np.intp), np.abs(above)


def hidden_lines(snapshot: Snapshot) -> tuple[list[str], Matrix]:
    """Return the names of the first hidden layer's units, and a grid of net inputs for each."""
    layers = snapshot.settings.layers
    if not layers or layers[0] > MOST_LINES:
        return [], np.empty(0)
    # A net input is linear, so the browser can find its line from the grid's four corners. Extra
    # inputs such as x² bend the line, and then every second point is sent.
    stride = 2 if snapshot.data.scaling.extras else SIDE - 1
    grids = responses(snapshot).net_inputs[0].T.reshape(-1, SIDE, SIDE)
    _inputs, first_hidden, *_others = snapshot.working.unit_names
    return first_hidden, grids[:, ::stride, ::stride]


@cached_per_object
def legend_of(data: Dataset) -> list[Key]:
    legend = dot_legend(data)
    if data.test:
        legend.append(key("held out", QUIET, "ring"))
    return legend


@cached_per_object
def backdrop_of(data: Dataset) -> Backdrop:
    ranges, has_classes = grid_over(data).ranges, data.labels is not None
    examples = len(data) - data.added  # so that points added by hand do not change the look
    has_class_names = bool(data.classes)
    is_truth_table = examples <= FEW_EXAMPLES and has_classes and not has_class_names
    dots = dot_groups(data, ranges, held_out=False, with_text=is_truth_table)
    if data.test:
        dots = dot_groups(data.test, ranges, held_out=True, with_text=False) + dots
    dot_size = 11 if examples <= MOST_LARGE_DOTS else 6
    return Backdrop(
        axes=[surface_axis(name, ends) for name, ends in zip(data.input_names, ranges)],
        dots=dots,
        dot_size=22 if is_truth_table else dot_size,
        colours=CLASSES if has_classes else [VERMILION, BLUE],
        has_boundary=has_classes,
    )


def surface_axis(name: str, ends: Range) -> SurfaceAxis:
    low, high = ends
    ticks = round_ticks(low, high, 4).items()
    return SurfaceAxis(name=name, ticks=[((at - low) / (high - low), text) for at, text in ticks])


def to_unit_square(patterns: Matrix, ranges: list[Range]) -> list[Point]:
    low, high = np.transpose(ranges)
    return [(x, y) for x, y in ((patterns - low) / (high - low)).round(4).tolist()]


def dot_groups(
    part: Dataset, ranges: list[Range], *, held_out: bool, with_text: bool
) -> list[DotGroup]:
    rows = drawn_rows(part)
    points = to_unit_square(part.patterns[rows], ranges)
    groups: dict[str, DotGroup] = {}
    for (x, y), colour in zip(points, dot_colours(part, rows)):
        text = str(CLASSES.index(colour)) if with_text else ""
        new_group = DotGroup(colour=colour, points=[], held_out=held_out, text=text)
        groups.setdefault(colour, new_group)["points"].append((x, y))
    return list(groups.values())


def fitted_curve(snapshot: Snapshot, view: View) -> Chart:
    data = snapshot.data
    if data.patterns.shape[1] > 1:
        return blank(CURVE_TITLE, "It needs a problem with one input.")
    grid, outputs = grid_over(data), data.scaling.outputs(responses(snapshot).activations[-1])
    marks = {**dots_of(data), "curve": Lines(grid.patterns[:, 0], outputs[:, 0], [ACCENT], 2.5)}
    if shows_new_input(snapshot, view):
        pattern = current_entry(snapshot, view.entry).pattern
        prediction = snapshot.network.predict(pattern)[:, 0]
        marks["tried"] = Dots(pattern[0], prediction, [INK], size=200, hollow=True)
    legend = [key("network", ACCENT, "line"), key("targets", QUIET)]
    if data.test:
        legend.append(key("held out", QUIET, "ring"))
    caption = Caption(
        title=CURVE_TITLE,
        summary="The network's output along its one input, among the targets.",
        legend=legend,
        note=sample_note(training_and_test(data)),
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
    marks["patterns"] = dots(data, 90 if len(data) <= MOST_LARGE_DOTS else 20, hollow=False)
    return marks
