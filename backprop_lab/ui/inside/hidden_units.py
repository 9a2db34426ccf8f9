"""Mosaics of small pictures: what each hidden unit responds to, or the patterns themselves.

The patterns as the output layer sees them: placed by the activity of two hidden units.
"""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...engine import validation
from ...engine.formatting import BLUE, VERMILION, count
from ...engine.matrices import Indices, Matrix
from ...engine.network import Network
from ...experiment.evaluation import headline_part
from ...experiment.measurements import sample
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, Control, Picture, key, shortened
from ..shared.chart import Chart, Dots, Labels, Lines, Mark, Range, axis, blank, round_up
from ..shared.colours import INK
from ..shared.commands import command
from ..shared.example_dots import accuracy_note, dot_colours, dot_legend, drawn_rows, sample_note
from ..shared.unit_responses import (
    MOST_TILES,
    PIXELS,
    Tiles,
    TileShape,
    against_largest,
    response_tiles,
    weight_tiles,
)
from ..shared.view_state import View, Viewer


class MosaicState(TypedDict, total=False):
    names: list[str]
    shape: TileShape
    tiles: bytes
    rows: list[int]  # the example that a click on each tries


def mosaic(caption: Caption, tiles: Tiles, names: list[str]) -> Picture[MosaicState]:
    return Picture(caption, MosaicState(names=names, shape=tiles.shape, tiles=tiles.as_bytes()))


def units(now: Snapshot, view: View) -> Picture[MosaicState]:
    data, title = now.data, "What each hidden unit responds to"
    if not now.settings.layers and not data.image_shape:
        return Picture(Caption(title=title, note="There are no hidden units."), MosaicState())
    if not now.settings.layers:
        title = "What each output unit responds to"
    inputs = data.patterns.shape[1]
    if inputs <= 2:
        layers = [response_tiles(now, level) for level in range(1, now.working.depth)]
        tiles = Tiles(layers[0].kind, np.vstack([each.shades for each in layers])[:MOST_TILES])
        names = [name for layer in now.working.unit_names[1:-1] for name in layer]
        legend = [key("on", BLUE), key("off", VERMILION)] if inputs == 2 else []
        note = "over the input plane" if inputs == 2 else "along the input"
    else:
        tiles, names = weight_tiles(now), now.working.unit_names[1]
        legend = [key("positive weight", BLUE), key("negative", VERMILION)]
        note = "from each pixel" if data.image_shape else f"from x1 (left) to x{inputs}"
    if len(names) > MOST_TILES:
        note += f"; the first {MOST_TILES}"
    summary = f"A picture for each of {len(names)} units."
    caption = Caption(title=title, summary=summary, legend=legend, note=note)
    return mosaic(caption, tiles, names[:MOST_TILES])


def images(now: Snapshot, view: View) -> Picture[MosaicState]:
    """Patterns that are pictures, with the network's reading of each."""
    data = now.data.test or now.data
    title = f"Its answers for {'held-out' if now.data.test else 'some'} patterns"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    rows = sample(len(data), 24)
    patterns = data.patterns[rows]
    answers = now.network.classify(patterns)
    right = answers == np.asarray(data.labels)[rows]
    shades = against_largest(np.where(right[:, None], patterns, -patterns))
    classes = shortened(data.classes, 8)
    names = [classes[answer] for answer in answers]
    for k in np.flatnonzero(~right):
        names[k] += " ✗"
    caption = Caption(
        title=title,
        summary=f"{right.sum()} of these {len(right)} are read rightly.",
        legend=[key("right", BLUE), key("wrong", VERMILION)],
        note=accuracy_note(now),
    )
    return mosaic(caption, Tiles(PIXELS, shades.reshape(-1, *data.image_shape)), names)


def mistakes(now: Snapshot, view: View) -> Picture[MosaicState]:
    """The pictures that it reads wrongly."""
    (part, data), title = headline_part(now.data), "The ones that it gets wrong"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    answers, labels = now.network.classify(data), np.asarray(data.labels)
    wrong = np.flatnonzero(answers != labels)
    note = f"{len(wrong):,} of {count(len(data), f'{part.lower()} pattern')}"
    if not len(wrong):
        return Picture(Caption(title=title, note=note), MosaicState())
    rows = wrong[sample(len(wrong), 20)]
    note += f"; {len(rows)} are shown." if len(rows) < len(wrong) else "."
    classes = shortened(data.classes, 8)
    names = [f"{classes[labels[row]]} as {classes[answers[row]]}" for row in rows]
    shades = -against_largest(data.patterns[rows]).reshape(-1, *data.image_shape)
    found = mosaic(Caption(title=title, note=f"{note} Click one."), Tiles(PIXELS, shades), names)
    found.state["rows"] = rows.tolist()
    return found


TITLE = "Hidden space"
LONGEST_SHARED_NAME = 8  # characters; the margin has room for so many


def hidden_space(now: Snapshot, view: View) -> Chart:
    if not now.settings.layers:
        return blank(TITLE, "There are no hidden units.")
    data, names = now.data, now.working.unit_names[-2]
    rows = drawn_rows(data)
    activities = now.network.activations(data.patterns[rows])[-2]
    chosen = [min(unit, len(names) - 1) for unit in view.hidden_axes or lively_units(activities)]
    points = activities[:, chosen]
    reach = round_up(float(np.clip(np.abs(np.nan_to_num(points)).max(), 1, 1e200)))
    lowest = max(-reach, now.network.activation_functions[-2].output_range[0])
    margin = 0.16 * (reach - lowest)  # room for a name
    ends = lowest - margin, reach + margin

    marks: dict[str, Mark] = {}
    legend = dot_legend(data)
    line = dividing_line(now.network, ends)
    if line is not None and chosen[0] != chosen[1]:
        marks["boundary"] = Lines(line[:, chosen[0]], line[:, chosen[1]], [INK], 1.5, "dashed")
        legend.append(key("where the output unit divides them", INK, "dash"))
    x, y = points.T
    few = len(data) <= 16
    marks["patterns"] = Dots(x, y, dot_colours(data, rows), size=110 if few else 20)
    if few:
        # Patterns that look alike to the hidden layer are the point, so neither may hide the other.
        firsts = first_at_each_place(points, ends)
        under = np.unique(firsts[firsts != np.arange(len(points))])
        marks["under"] = Dots(x[under], y[under], dot_colours(data, rows[under]), size=30)
        names_shown = uncrowded_names(now, points, firsts, ends)
        marks["names"] = Labels(x, y, names_shown, INK, offset=(0, -15))

    controls = []
    if len(names) > 2:
        for k, label in enumerate(["across", "up"]):
            request, options = ["choose_unit", chosen, k], list(enumerate(names))
            controls.append(Control(label=label, request=request, options=options, value=chosen[k]))
    caption = Caption(
        title=TITLE,
        summary="Each pattern is placed by the activity that it causes in two hidden units.",
        legend=legend,
        note=sample_note([data]),
        controls=controls,
    )
    across, up = (axis(*ends, f"activity of {names[unit]}") for unit in chosen)
    return Chart(caption, marks, across, up)


def lively_units(activities: Matrix) -> list[int]:
    """The first two that tell the patterns apart, if there are two."""
    spread = np.ptp(np.nan_to_num(activities), axis=0)
    lively_first: list[int] = np.argsort(spread <= 0.02 * spread.max(), kind="stable").tolist()
    return [*lively_first, *lively_first][:2]


def first_at_each_place(points: Matrix, ends: Range) -> Indices:
    """For each point, the first that is drawn at much the same place, which may be itself."""
    gaps = np.abs(points[:, None] - points).max(axis=2)  # points × points
    firsts: Indices = (gaps < 0.03 * (ends[1] - ends[0])).argmax(axis=1)
    return firsts


def uncrowded_names(now: Snapshot, points: Matrix, firsts: Indices, ends: Range) -> list[str]:
    """A point near one that has a name goes without, so that no name is printed over another."""
    names: list[str] = []
    for row, point in enumerate(points):
        name = now.working.label_in_data(row)
        together = ", ".join(map(now.working.label_in_data, np.flatnonzero(firsts == row).tolist()))
        if 0 < len(together) <= LONGEST_SHARED_NAME:
            name = together
        longest = max(map(len, [name, *names]))
        room = (ends[1] - ends[0]) * np.array([0.04 * longest, 0.08])  # across, and up
        named = points[np.flatnonzero([bool(each) for each in names])]
        crowded = (np.abs(named - point) < room).all(axis=1).any()
        names.append("" if crowded else name)
    return names


def dividing_line(network: Network, ends: Range) -> Matrix | None:
    """Two points on the line in hidden space where the only output unit's net input is 0."""
    if network.sizes[-2:] != [2, 1] or not network.activation_functions[-1].saturates:
        return None
    normal, bias = network.weights[-1][:2, 0], network.weights[-1][2, 0]
    length = np.hypot(*normal)
    if length == 0:
        return None
    across, middle = normal / length, np.full(2, np.mean(ends))
    foot = middle - (middle @ across + bias / length) * across
    along = np.array([-across[1], across[0]]) * 2 * (ends[1] - ends[0])
    return np.array([foot - along, foot + along])


@command
def choose_unit(viewer: Viewer, shown: list[int], axis: int, unit: str) -> None:
    axes = [validation.whole(each, "unit") for each in shown]
    axes[axis] = validation.whole(int(unit), "unit")
    viewer.view = replace(viewer.view, hidden_axes=(axes[0], axes[1]))
