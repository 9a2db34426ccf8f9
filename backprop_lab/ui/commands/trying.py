"""Commands that put new inputs to the network, or add them to its data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NotRequired, TypedDict

import numpy as np

from ...data.handwriting import image_of
from ...engine import checks
from ...engine.dataset import Dataset
from ...experiment.adding import targets_on_offer, with_point, without_last_point
from ...experiment.entry import Entry, entry_for
from ...experiment.pages import NEW_INPUT
from ...formats.answers import answers_for, new_rows
from ..panels.responses import grid_over
from ..viewer import Viewer

STEPS_ACROSS = 100  # a click is no more exact than this, so its numbers can be short


class AnswersFile(TypedDict):
    message: str
    file: NotRequired[tuple[str, str]]  # its name and its text


def try_texts(viewer: Viewer, texts: list[str]) -> None:
    now = viewer.snapshot
    _enter(viewer, entry_for(now, viewer.view.entry).typed(texts, now.data))


def try_example(viewer: Viewer, row: int) -> None:
    _enter(viewer, Entry.example(checks.whole(row, "example's row"), viewer.snapshot))


def try_strokes(viewer: Viewer, strokes: list[list[tuple[float, float]]]) -> None:
    now = viewer.snapshot
    if now.data.image_shape != (8, 8):
        return
    if strokes:
        _enter(viewer, Entry.of(image_of(strokes), now))
    else:
        _enter(viewer, replace(Entry.of(np.zeros((1, 64)), now), fault="The pad is empty."))


def try_point(viewer: Viewer, across: float, up: float) -> None:
    _enter(viewer, _entry_at(viewer, across, up))
    viewer.view = replace(viewer.view, page=NEW_INPUT)


def _entry_at(viewer: Viewer, across: float, up: float) -> Entry:
    """For a place on the surface, from 0 to 1 each way."""
    now, values = viewer.snapshot, []
    if now.data.patterns.shape[1] != 2:
        raise ValueError("The problem has changed, and no longer has two inputs.")
    for share, (low, high) in zip((across, up), grid_over(now.data).ranges):
        decimals = -int(np.floor(np.log10((high - low) / STEPS_ACROSS)))
        values.append(round(low + checks.number(share, "place", -1, 2) * (high - low), decimals))
    entry = Entry.of(np.array([values]) + 0.0, now)
    return entry.typed(entry.texts, now.data)  # a category is one or the other, never between


def _enter(viewer: Viewer, entry: Entry) -> None:
    viewer.view = replace(viewer.view, entry=entry)


def set_click(viewer: Viewer, choice: str) -> None:
    """What a click on the surface does: try the point, or add it with the target of this number."""
    viewer.view = replace(viewer.view, adding=int(choice) if choice else None)


def add_point(viewer: Viewer, choice: int, across: float, up: float) -> None:
    _add(viewer, choice, _entry_at(viewer, across, up))


def add_entry(viewer: Viewer, choice: int) -> None:
    _add(viewer, choice, entry_for(viewer.snapshot, viewer.view.entry))


def _add(viewer: Viewer, choice: int, entry: Entry) -> None:
    targets = targets_on_offer(viewer.snapshot.data)
    target = targets[checks.whole(choice, "class", 0, len(targets) - 1)]
    _go_on_with(viewer, with_point(viewer.snapshot.plan, entry.pattern, target), entry)


def undo_point(viewer: Viewer) -> None:
    now = viewer.snapshot
    if now.data.added:
        _go_on_with(viewer, without_last_point(now.plan), entry_for(now, viewer.view.entry))


def _go_on_with(viewer: Viewer, data: Dataset, entry: Entry) -> None:
    viewer.experiment.go_on_with(data)
    _enter(viewer, Entry.of(entry.pattern, viewer.snapshot))


def answer_file(viewer: Viewer, name: str) -> AnswersFile:
    """For the new rows in the inbox."""
    now = viewer.snapshot
    try:
        rows = new_rows(viewer.inbox.take(), name, now.network.encoding)
        answers = answers_for(now, rows)
    except ValueError as error:
        return AnswersFile(message=str(error))
    file = f"{PurePath(name).stem}-answers.csv", answers.as_csv()
    return AnswersFile(message=answers.summary, file=file)


COMMANDS: Sequence[Callable[..., object]] = [
    *(try_texts, try_example, try_strokes, try_point),
    *(set_click, add_point, add_entry, undo_point, answer_file),
]
