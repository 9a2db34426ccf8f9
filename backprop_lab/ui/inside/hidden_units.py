"""These pictures show what the hidden units do, and how the network classifies images.

`units`, `images` and `mistakes` are mosaics of small tiles. `hidden_space` shows the examples as
the output layer sees them, placed by the activations of two hidden units.
"""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...engine import validation
from ...engine.formatting import BLUE, VERMILION, count
from ...engine.matrices import Indices, Matrix
from ...engine.network import Network
from ...experiment.evaluation import headline_part
from ...experiment.measurements import sample_rows
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, Control, Picture, key, shortened
from ..shared.chart import Chart, Dots, Labels, Lines, Mark, Range, axis, blank, round_up
from ..shared.colours import INK
from ..shared.commands import Commands, request_with_choice
from ..shared.example_dots import (
    FEW_EXAMPLES,
    accuracy_note,
    dot_colours,
    dot_legend,
    drawn_rows,
    sample_note,
)
from ..shared.unit_responses import (
    MOST_TILES,
    PIXELS,
    Tiles,
    TileShape,
    response_tiles,
    scaled_by_largest,
    weight_tiles,
)
from ..shared.view_state import View, Viewer

SPACE_TITLE = "Hidden space"
LONGEST_SHARED_NAME = 8  # characters, for examples at one place; the margin has room for no more
MOST_IMAGES, MOST_MISTAKES = 24, 20
COMMANDS = Commands[Viewer]()


class MosaicState(TypedDict, total=False):
    names: list[str]
    shape: TileShape
    tiles: bytes
    rows: list[int]  # the example that a click on each tile tries


def mosaic(caption: Caption, tiles: Tiles, names: list[str]) -> Picture[MosaicState]:
    return Picture(caption, MosaicState(names=names, shape=tiles.shape, tiles=tiles.as_bytes()))


def units(snapshot: Snapshot, view: View) -> Picture[MosaicState]:
    data, title = snapshot.data, "What each hidden unit responds to"
    if not snapshot.settings.layers and not data.image_shape:
        return Picture(Caption(title=title, note="There are no hidden units."), MosaicState())
    if not snapshot.settings.layers:
        title = "What each output unit responds to"
    inputs = data.patterns.shape[1]
    if inputs <= 2:
        layers = [response_tiles(snapshot, level) for level in range(1, snapshot.working.depth)]
        tiles = Tiles(layers[0].kind, np.vstack([layer.shades for layer in layers])[:MOST_TILES])
        names = [name for layer in snapshot.working.unit_names[1:-1] for name in layer]
        legend = [key("on", BLUE), key("off", VERMILION)] if inputs == 2 else []
        note = "over the input plane" if inputs == 2 else "along the input"
    else:
        tiles, names = weight_tiles(snapshot), snapshot.working.unit_names[1]
        legend = [key("positive weight", BLUE), key("negative", VERMILION)]
        note = "from each pixel" if data.image_shape else f"from x1 (left) to x{inputs}"
    if len(names) > MOST_TILES:
        note += f"; the first {MOST_TILES}"
    summary = f"A picture for each of {len(names)} units."
    caption = Caption(title=title, summary=summary, legend=legend, note=note)
    return mosaic(caption, tiles, names[:MOST_TILES])


def images(snapshot: Snapshot, view: View) -> Picture[MosaicState]:
    """Show some examples that are images, each with its predicted class."""
    data = snapshot.data.test or snapshot.data
    title = f"Its answers for {'held-out' if snapshot.data.test else 'some'} patterns"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    rows = sample_rows(len(data), MOST_IMAGES)
    patterns = data.patterns[rows]
    predictions = snapshot.network.classify(patterns)
    right = predictions == np.asarray(data.labels)[rows]
    # Positive shades are drawn in blue and negative ones in red, so a mistake is negated.
    shades = scaled_by_largest(np.where(right[:, None], patterns, -patterns))
    classes = shortened(data.classes, 8)
    names = [classes[prediction] for prediction in predictions]
    for k in np.flatnonzero(~right):
        names[k] += " ✗"
    caption = Caption(
        title=title,
        summary=f"{right.sum()} of these {len(right)} are read rightly.",
        legend=[key("right", BLUE), key("wrong", VERMILION)],
        note=accuracy_note(snapshot),
    )
    return mosaic(caption, Tiles(PIXELS, shades.reshape(-1, *data.image_shape)), names)


def mistakes(snapshot: Snapshot, view: View) -> Picture[MosaicState]:
    """Show the images that the network classifies wrongly."""
    part, data = headline_part(snapshot.data)  # the test set, or else the training set
    title = "The ones that it gets wrong"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    predictions, labels = snapshot.network.classify(data), np.asarray(data.labels)
    wrong = np.flatnonzero(predictions != labels)
    note = f"{len(wrong):,} of {count(len(data), f'{part.lower()} pattern')}"
    if not len(wrong):
        return Picture(Caption(title=title, note=note), MosaicState())
    rows = wrong[sample_rows(len(wrong), MOST_MISTAKES)]
    note += f"; {len(rows)} are shown." if len(rows) < len(wrong) else "."
    classes = shortened(data.classes, 8)
    names = [f"{classes[labels[row]]} as {classes[predictions[row]]}" for row in rows]
    shades = -scaled_by_largest(data.patterns[rows]).reshape(-1, *data.image_shape)
    picture = mosaic(Caption(title=title, note=f"{note} Click one."), Tiles(PIXELS, shades), names)
    picture.state["rows"] = rows.tolist()
    return picture


def hidden_space(snapshot: Snapshot, view: View) -> Chart:
    if not snapshot.settings.layers:
        return blank(SPACE_TITLE, "There are no hidden units.")
    data, names = snapshot.data, snapshot.working.unit_names[-2]  # −2 is the last hidden layer
    rows = drawn_rows(data)
    activations = snapshot.network.activations(data.patterns[rows])[-2]
    wanted = view.pictures.hidden_axes or varying_units(activations)
    chosen = [min(unit, len(names) - 1) for unit in wanted]
    points = activations[:, chosen]
    largest = np.abs(np.nan_to_num(points)).max()
    reach = round_up(float(np.clip(largest, 1, 1e200)))  # the upper limit is for diverged runs
    lowest = max(-reach, snapshot.network.activation_functions[-2].output_range[0])
    margin = 0.16 * (reach - lowest)  # room for a name
    ends = lowest - margin, reach + margin

    marks: dict[str, Mark] = {}
    legend = dot_legend(data)
    line = dividing_line(snapshot.network, ends)
    if line is not None and chosen[0] != chosen[1]:
        marks["boundary"] = Lines(line[:, chosen[0]], line[:, chosen[1]], [INK], 1.5, "dashed")
        legend.append(key("where the output unit divides them", INK, "dash"))
    x, y = points.T
    few = len(data) <= FEW_EXAMPLES
    marks["patterns"] = Dots(x, y, dot_colours(data, rows), size=110 if few else 20)
    if few:
        # Two examples may look alike to the hidden layer. The covered one is drawn again, smaller.
        firsts = first_at_each_place(points, ends)
        under = np.unique(firsts[firsts != np.arange(len(points))])
        marks["under"] = Dots(x[under], y[under], dot_colours(data, rows[under]), size=30)
        names_shown = uncrowded_names(snapshot, points, firsts, ends)
        marks["names"] = Labels(x, y, names_shown, INK, offset=(0, -15))

    controls = []
    if len(names) > 2:
        for k, label in enumerate(["across", "up"]):
            request, options = request_with_choice(choose_unit, chosen, k), list(enumerate(names))
            controls.append(Control(label=label, request=request, options=options, value=chosen[k]))
    caption = Caption(
        title=SPACE_TITLE,
        summary="Each pattern is placed by the activity that it causes in two hidden units.",
        legend=legend,
        note=sample_note([data]),
        controls=controls,
    )
    across, up = (axis(*ends, f"activity of {names[unit]}") for unit in chosen)
    return Chart(caption, marks, across, up)


def varying_units(activations: Matrix) -> list[int]:
    """Choose the first two units whose activations vary between examples, if there are two."""
    spread = np.ptp(np.nan_to_num(activations), axis=0)
    is_constant = spread <= 0.02 * spread.max()  # a rule of thumb
    varying_first: list[int] = np.argsort(is_constant, kind="stable").tolist()
    return (varying_first * 2)[:2]  # a single unit goes on both axes


def first_at_each_place(points: Matrix, ends: Range) -> Indices:
    """For each point, find the first point within 3% of the axes' length, which may be itself."""
    gaps = np.abs(points[:, None] - points).max(axis=2)  # points × points
    firsts: Indices = (gaps < 0.03 * (ends[1] - ends[0])).argmax(axis=1)
    return firsts


def uncrowded_names(snapshot: Snapshot, points: Matrix, firsts: Indices, ends: Range) -> list[str]:
    """Name each point, unless its name would be printed over that of a nearby point."""
    names: list[str] = []
    for row, point in enumerate(points):
        name = snapshot.working.label_in_data(row)
        rows_here = np.flatnonzero(firsts == row).tolist()
        together = ", ".join(map(snapshot.working.label_in_data, rows_here))
        if 0 < len(together) <= LONGEST_SHARED_NAME:
            name = together
        longest = max(map(len, [name, *names]))
        room = (ends[1] - ends[0]) * np.array([0.04 * longest, 0.08])  # roughly a name's size
        named = points[[k for k, earlier in enumerate(names) if earlier]]
        crowded = (np.abs(named - point) < room).all(axis=1).any()
        names.append("" if crowded else name)
    return names


def dividing_line(network: Network, ends: Range) -> Matrix | None:
    """Return two points on the line in hidden space where the only output's net input is 0."""
    if network.sizes[-2:] != [2, 1] or not network.activation_functions[-1].saturates:
        return None
    normal, bias = network.weights[-1][:2, 0], network.weights[-1][2, 0]
    length = np.hypot(*normal)
    if length == 0:
        return None
    unit_normal, middle = normal / length, np.full(2, np.mean(ends))
    nearest_to_middle = middle - (middle @ unit_normal + bias / length) * unit_normal
    along = np.array([-unit_normal[1], unit_normal[0]]) * 2 * (ends[1] - ends[0])
    return np.array([nearest_to_middle - along, nearest_to_middle + along])


@COMMANDS.add
def choose_unit(viewer: Viewer, shown: list[int], axis: int, unit: str) -> None:
    """Put a unit on the x axis (0) or the y axis (1), in place of one of the two that are shown."""
    axes = [validation.whole_number(index, "unit") for index in shown]
    axes[axis] = validation.whole_number(int(unit), "unit")
    viewer.set_pictures(replace(viewer.view.pictures, hidden_axes=(axes[0], axes[1])))
