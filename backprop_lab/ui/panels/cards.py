"""The cards in a menu, and the thumbnails of the catalogue's problems."""

from functools import cache
from typing import NotRequired, TypedDict

import numpy as np

from ...data.catalogue import PROBLEMS, whole_dataset
from ...engine.dataset import Dataset
from ...engine.matrices import Matrix
from ...experiment.measures import sample
from .axes import padded
from .colours import class_colour
from .patterns import dot_colours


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
