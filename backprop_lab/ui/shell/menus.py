"""The menus of problems, scenes and files, with a thumbnail for each built-in problem.

A scene is a saved moment of an experiment, with a prompt that says what to try.
"""

from functools import cache
from typing import NotRequired, TypedDict

import numpy as np

from ...data.problems.catalogue import PROBLEMS, whole_dataset
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix
from ...experiment.measurements import sample_rows
from ...experiment.plan import same_source
from ...experiment.snapshot import Snapshot
from ...formats import run_file
from ...formats.course_file import scenes_by_name
from ...formats.links import on_binder
from ..own_data.data_dialog import UploadState, upload_state
from ..shared.caption import data_label
from ..shared.chart import padded
from ..shared.colours import class_colour
from ..shared.commands import Commands
from ..shared.example_dots import dot_colours
from ..shared.view_state import View, Viewer

TEACHERS_GROUP = "From your teacher"
INK_THRESHOLD = 0.3  # a thumbnail draws a dot for each pixel or bit that is larger than this
COMMANDS = Commands[Viewer]()


class PickerState(TypedDict):
    has_brand: bool  # whether the product's name stands before the menu
    title: str
    name: str | None  # of a built-in problem, or None for the user's own data
    upload: UploadState


def picker(snapshot: Snapshot, view: View) -> PickerState:
    source = snapshot.plan.source
    return PickerState(
        has_brand=not view.panels,
        title=data_label(snapshot.data),
        name=source if isinstance(source, str) else None,
        upload=upload_state(view.upload),
    )


class ScenesState(TypedDict):
    scenes: list[Card]
    has_a_lecture: bool  # whether the list begins with the teacher's scenes
    # Each of the teacher's worksheets is given by its name and its modes ("practice", "hand-in").
    sheets: list[tuple[str, tuple[str, ...]]]


def scenes(snapshot: Snapshot, view: View) -> ScenesState:
    cards = []
    for name, scene in scenes_by_name(view.hosted).items():
        group = scene.group or TEACHERS_GROUP
        cards.append(Card(name=name, group=group, title=scene.title, sentence=scene.prompt))
    sheets = [(sheet.name, sheet.modes) for sheet in view.hosted.sheets]
    return ScenesState(scenes=cards, has_a_lecture=bool(view.hosted.scenes), sheets=sheets)


class FilesState(TypedDict):
    has_menu: bool  # without its menu, the widget only autosaves the experiment
    limit: int  # the size of the largest file that can be opened, in bytes
    on_binder: bool  # whether the server is a temporary one, from the Binder service
    running: bool
    fresh: bool  # whether the experiment has changed since it was last autosaved
    fresh_data: bool  # whether the user's own data have changed too


def files(snapshot: Snapshot, view: View) -> FilesState:
    source, autosave = snapshot.plan.source, view.autosave
    return FilesState(
        has_menu="files" in view.controls,
        limit=run_file.MOST_BYTES,
        on_binder=on_binder(),
        running=snapshot.running,
        fresh=snapshot.state is not autosave.state or snapshot.plan is not autosave.plan,
        fresh_data=isinstance(source, Dataset) and not same_source(source, autosave.plan.source),
    )


class Thumbnail(TypedDict):
    radius: float
    dots: list[tuple[float, float, str]]  # the x and y of each dot, from 0 to 1, and its colour


class Card(TypedDict):
    name: str
    group: str
    title: str
    sentence: str
    thumbnail: NotRequired[Thumbnail]


@cache
def problem_cards() -> list[Card]:
    cards = []
    for name, problem in PROBLEMS.items():
        data = whole_dataset(name, problem.settings.get("noise", 0), 0)  # the last 0 is the seed
        card = Card(name=name, group=problem.group, title=problem.title, sentence=problem.sentence)
        card["thumbnail"] = thumbnail(data)
        cards.append(card)
    return cards


def thumbnail(data: Dataset) -> Thumbnail:
    """Draw the examples as points. For an image or a truth table, draw a grid of dots instead.

    The counts, the sizes and the choice of image affect only the look of the thumbnail.
    """
    inputs = data.patterns.shape[1]
    if data.image_shape:
        return grid_thumbnail(data.patterns[3].reshape(data.image_shape), inputs)
    is_truth_table = len(data) <= 64 and inputs > 2
    if is_truth_table:
        table = np.hstack([data.patterns, data.targets])
        return grid_thumbnail(table[sample_rows(len(data), 10)], inputs)
    rows = sample_rows(len(data), 130)
    # Plot the last two inputs, or else the only input against its target.
    points = np.hstack([data.patterns[:, -2:], data.targets])[rows, :2]
    if len(data) <= 4:
        return points_thumbnail(points, dot_colours(data, rows), radius=0.11, margin=0.35)
    return points_thumbnail(points, dot_colours(data, rows), radius=0.026, margin=0.12)


def grid_thumbnail(table: Matrix, inputs: int) -> Thumbnail:
    down, across = np.nonzero(table > INK_THRESHOLD)
    colours = [class_colour(1 if column < inputs else 0) for column in across]
    points = np.column_stack([across, -down]).astype(float)
    return points_thumbnail(points, colours, radius=0.42 / max(table.shape), margin=0.12)


def points_thumbnail(points: Matrix, colours: list[str], radius: float, margin: float) -> Thumbnail:
    low, high = np.array([padded(column, margin) for column in points.T]).T
    x, y = ((points - low) / (high - low)).round(2).T.tolist()
    return Thumbnail(radius=radius, dots=list(zip(x, y, colours)))


@COMMANDS.add
def open_problem(viewer: Viewer, name: str) -> None:
    viewer.experiment.open(name, {})
    viewer.view = viewer.view.for_another_problem()


@COMMANDS.add
def catalogue(viewer: Viewer) -> list[Card]:
    return problem_cards()
