"""The menus of problems, of scenes and of files.

The cards in a menu, and the thumbnails of the catalogue's problems.
"""

from functools import cache
from typing import NotRequired, TypedDict

import numpy as np

from ...data.problems.catalogue import PROBLEMS, whole_dataset
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix
from ...experiment.measurements import sample
from ...experiment.plan import same_source
from ...experiment.snapshot import Snapshot
from ...formats import run_file
from ...formats.course_file import scenes_by_name
from ...formats.links import on_binder
from ..own_data.data_dialog import UploadState, upload_state
from ..shared.chart import padded
from ..shared.colours import class_colour
from ..shared.commands import command
from ..shared.example_dots import dot_colours
from ..shared.view_state import View, Viewer

TEACHERS = "From your teacher"


class PickerState(TypedDict):
    has_brand: bool  # the product's name stands before it
    title: str
    name: str | None
    upload: UploadState


def picker(now: Snapshot, view: View) -> PickerState:
    source = now.plan.source
    return PickerState(
        has_brand=not view.panels,
        title=now.data.name,
        name=source if isinstance(source, str) else None,
        upload=upload_state(view.upload),
    )


class ScenesState(TypedDict):
    scenes: list[Card]
    has_a_lecture: bool  # the first of them are the teacher's
    sheets: list[tuple[str, tuple[str, ...]]]  # the teacher's: each one's name, and its modes


def scenes(now: Snapshot, view: View) -> ScenesState:
    cards = [
        Card(name=name, group=scene.group or TEACHERS, title=scene.title, sentence=scene.prompt)
        for name, scene in scenes_by_name(view.hosted).items()
    ]
    sheets = [(sheet.name, sheet.modes) for sheet in view.hosted.sheets]
    return ScenesState(scenes=cards, has_a_lecture=bool(view.hosted.scenes), sheets=sheets)


class FilesState(TypedDict):
    has_menu: bool  # or it only keeps the experiment, and offers it back
    limit: int
    on_binder: bool
    running: bool
    fresh: bool  # there is something that the browser has not been given to keep
    fresh_data: bool  # and it is the user's own data


def files(now: Snapshot, view: View) -> FilesState:
    source, kept = now.plan.source, view.kept
    return FilesState(
        has_menu="files" in view.controls,
        limit=run_file.MOST_BYTES,
        on_binder=on_binder(),
        running=now.running,
        fresh=now.state is not kept.state or now.plan is not kept.plan,
        fresh_data=isinstance(source, Dataset) and not same_source(source, kept.plan.source),
    )


class Thumbnail(TypedDict):
    radius: float
    dots: list[tuple[float, float, str]]  # in a unit square, with their colours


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
        picture = thumbnail(whole_dataset(name, problem.settings.get("noise", 0), 0))
        card = Card(name=name, group=problem.group, title=problem.title, sentence=problem.sentence)
        card["thumbnail"] = picture
        cards.append(card)
    return cards


def thumbnail(data: Dataset) -> Thumbnail:
    """The points themselves; or the ones of a truth table, or the ink of one image."""
    inputs = data.patterns.shape[1]
    if data.image_shape:
        return thumbnail_of_ones(data.patterns[3].reshape(data.image_shape), inputs)
    if len(data) <= 64 and inputs > 2:
        table = np.hstack([data.patterns, data.targets])
        return thumbnail_of_ones(table[sample(len(data), 10)], inputs)
    rows = sample(len(data), 130)
    points = np.hstack([data.patterns[:, -2:], data.targets])[rows, :2]
    if len(data) <= 4:
        return fitted(points, dot_colours(data, rows), radius=0.11, margin=0.35)
    return fitted(points, dot_colours(data, rows), radius=0.026, margin=0.12)


def thumbnail_of_ones(table: Matrix, inputs: int) -> Thumbnail:
    down, across = np.nonzero(table > 0.3)
    colours = [class_colour(1 if column < inputs else 0) for column in across]
    points = np.column_stack([across, -down]).astype(float)
    return fitted(points, colours, radius=0.42 / max(table.shape), margin=0.12)


def fitted(points: Matrix, colours: list[str], radius: float, margin: float) -> Thumbnail:
    ends = np.array([padded(column, margin) for column in points.T])
    x, y = ((points - ends[:, 0]) / np.ptp(ends, axis=1)).round(2).T.tolist()
    return Thumbnail(radius=radius, dots=list(zip(x, y, colours)))


@command
def open_problem(viewer: Viewer, name: str) -> None:
    viewer.experiment.open(name, {})
    viewer.view = viewer.view.for_another_problem()


@command
def catalogue(viewer: Viewer) -> list[Card]:
    return problem_cards()
