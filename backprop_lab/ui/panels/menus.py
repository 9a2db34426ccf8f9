"""The menus of problems, of scenes and of files."""

from functools import cache
from typing import NotRequired, TypedDict

import numpy as np

from ...data.catalogue import PROBLEMS, whole_dataset
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix
from ...experiment.measures import sample
from ...experiment.plan import same_source
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ...formats import experiment_file
from ...formats.address import on_binder
from ...formats.known_scenes import scenes_by_name
from .axes import padded
from .colours import class_colour
from .patterns import dot_colours
from .preview import UploadState, upload_state

TEACHERS = "From your teacher"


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
    sheets: list[str]  # the teacher's, by name


def scenes(now: Snapshot, view: View) -> ScenesState:
    cards = [
        Card(name=name, group=scene.group or TEACHERS, title=scene.title, sentence=scene.prompt)
        for name, scene in scenes_by_name(view.hosted).items()
    ]
    sheets = [sheet.name for sheet in view.hosted.sheets]
    return ScenesState(scenes=cards, has_a_lecture=bool(view.hosted.scenes), sheets=sheets)


class FilesState(TypedDict):
    limit: int
    on_binder: bool
    running: bool
    fresh: bool  # there is something that the browser has not been given to keep
    fresh_data: bool  # and it is the user's own data


def files(now: Snapshot, view: View) -> FilesState:
    source, kept = now.plan.source, view.kept
    return FilesState(
        limit=experiment_file.MOST_BYTES,
        on_binder=on_binder(),
        running=now.running,
        fresh=now.state is not kept.state or now.plan is not kept.plan,
        fresh_data=isinstance(source, Dataset) and not same_source(source, kept.plan.source),
    )
