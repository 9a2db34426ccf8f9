"""A form for one new input, and the network's answer to it.

What a click on the surface does: it tries that point, or adds it to the data.

Commands that put new inputs to the network, or add them to its data.
"""

from dataclasses import replace
from pathlib import PurePath
from typing import NotRequired, TypedDict

import numpy as np

from ...data.problems.handwriting import image_of
from ...data.tables.upload import MOST_BYTES
from ...engine import validation
from ...engine.activations import SIGMOID, SOFTMAX
from ...engine.dataset import Dataset
from ...engine.formatting import amount, number, percent
from ...engine.matrices import Matrix
from ...engine.scores import classes_of
from ...experiment.adding import targets_on_offer, with_point, without_last_point
from ...experiment.caching import cached_per_object
from ...experiment.course import NEW_INPUT
from ...experiment.evaluation import (
    HELD_OUT,
    far_out_of_range,
    headline_part,
    is_untrained,
    range_in_words,
    scores_of,
    training_ranges,
)
from ...experiment.snapshot import Snapshot
from ...formats.predictions_file import answers_for, new_rows
from ..shared.caption import Caption, Control, Picture, abridged, shortened
from ..shared.chart import Request
from ..shared.colours import class_colour
from ..shared.commands import command
from ..shared.new_input import Entry, entry_for
from ..shared.unit_responses import PIXELS, Tiles, TileShape, against_largest, grid_over
from ..shared.view_state import View, Viewer

MOST_AMOUNTS = 3  # in an answer


class InputState(TypedDict):
    name: str
    categories: list[str]
    hint: str


class TryState(TypedDict):
    run: int  # its number; what was said of a file holds only for that run
    inputs: list[InputState]
    texts: list[str]
    has_pad: bool  # in place of the inputs
    image: TileShape | None  # of an example, which the pad then shows
    pixels: bytes
    answer: str
    colour: str  # of its class
    remark: str
    is_warning: bool
    score: str
    add: Control | None
    limit: int  # of a file's bytes


def try_it(now: Snapshot, view: View) -> Picture[TryState]:
    data, entry = now.data, entry_for(now, view.entry)
    outputs = now.network.predict(entry.pattern)
    has_pad = data.image_shape == (8, 8)
    image = None
    if has_pad and entry.row is not None:
        image = Tiles(PIXELS, against_largest(entry.pattern).reshape(1, 8, 8))
    warning = entry.fault or ("" if has_pad else out_of_range(entry, data))
    scores = scores_of(now.network, data, headline_only=True)
    has_class = data.labels is not None and not entry.fault
    state = TryState(
        run=now.timeline.number,
        inputs=[] if has_pad else inputs_of(data),
        texts=[] if has_pad else entry.texts,
        has_pad=has_pad,
        image=image.shape if image else None,
        pixels=image.as_bytes() if image else b"",
        answer="No answer" if entry.fault else answer_in_words(outputs, now),
        colour=class_colour(int(classes_of(outputs)[0])) if has_class else "",
        remark=warning or remark_on(entry, now),
        is_warning=bool(warning),
        score=scores.line(scores.parts[0]),
        add=add_button(now, view),
        limit=MOST_BYTES,
    )
    another = Control(label="Another example", request=["try_example", next_row(entry, data)])
    return Picture(Caption(title="Ask the network", controls=[another]), state)


def answer_in_words(outputs: Matrix, now: Snapshot) -> str:
    """Only outputs that can be read as chances are given as percentages."""
    data, (values,) = now.data, outputs
    if not np.isfinite(values).all():
        return "Too big"
    if data.labels is None:
        return amounts_in_words(values, data)
    winner = int(classes_of(outputs)[0])
    name, unit = (
        abridged(data.encoding.class_names[winner], 24),
        now.network.activation_functions[-1],
    )
    if len(values) == 1:
        name = f"{abridged(data.target_names[0], 16)} = {name}"
    if unit is SOFTMAX:
        return f"{name}, {whole_percent(values[winner])}"
    if unit is SIGMOID and len(values) == 1:
        return f"{name}, {whole_percent(max(values[0], 1 - values[0]))}"
    return f"{name}, output {number(values.max(), 2)}"


def whole_percent(chance: float) -> str:
    """No network is certain."""
    return f"{chance:.0%}" if chance < 0.995 else percent(min(chance, 0.9991))


def amounts_in_words(values: Matrix, data: Dataset) -> str:
    fields = data.encoding.outputs
    if len(values) == 1:
        return f"{abridged(fields[0].name, 16)} = {amount(values[0], fields[0].unit)}"
    words = [amount(value, field.unit, 3) for value, field in zip(values[:MOST_AMOUNTS], fields)]
    return ", ".join(words) + (", …" if len(values) > MOST_AMOUNTS else "")


def remark_on(entry: Entry, now: Snapshot) -> str:
    data = now.data
    untrained = " It has not been trained yet." if is_untrained(now) else ""
    if entry.target is None:
        return f"For your input.{untrained}"
    if data.labels is None:
        truth = amounts_in_words(entry.target, data)
    else:
        truth = abridged(data.encoding.class_names[classes_of(entry.target[None])[0]], 24)
    kind = "A held-out" if headline_part(data)[0] == HELD_OUT else "A training"
    return f"{kind} example; the data say {truth}.{untrained}"


@cached_per_object
def inputs_of(data: Dataset) -> list[InputState]:
    return [
        InputState(
            name=field.name,
            categories=list(field.categories),
            hint=range_in_words(ends, field) if ends else "",
        )
        for field, ends in zip(data.encoding.inputs, training_ranges(data))
    ]


def out_of_range(entry: Entry, data: Dataset) -> str:
    is_far = far_out_of_range(entry.pattern, data)[0]
    for field, ends, is_too_far in zip(data.encoding.inputs, training_ranges(data), is_far):
        if ends and is_too_far and entry.row is None:
            seen = range_in_words(ends, field)
            return f"A guess: in training, {abridged(field.name, 20)} ran only from {seen}."
    return ""


def next_row(entry: Entry, data: Dataset) -> int:
    """Tables are often sorted by class, so it leaps. A prime comes to every row in the end."""
    n = len(headline_part(data)[1])
    return ((entry.row or 0) + 200_003) % n


def add_button(now: Snapshot, view: View) -> Control | None:
    choice = adding(now, view)
    if choice is None:
        return None
    label = f"Add it as {names_on_offer(now.data)[choice]}"
    return Control(label=label, request=["add_entry", choice])


@cached_per_object
def names_on_offer(data: Dataset) -> list[str]:
    """For the targets that a new point can have."""
    if data.patterns.shape[1] != 2:
        return []
    if data.labels is None:
        return [amount(target[0], digits=2) for target in targets_on_offer(data)]
    return shortened(data.encoding.class_names, 10)


def adding(now: Snapshot, view: View) -> int | None:
    """The user's choice, if these data have it."""
    if view.adding is not None and view.adding < len(names_on_offer(now.data)):
        return view.adding
    return None


def click_request(now: Snapshot, view: View) -> Request:
    choice = adding(now, view)
    return ("try_point",) if choice is None else ("add_point", choice)


def click_controls(now: Snapshot, view: View) -> list[Control]:
    names, choice = names_on_offer(now.data), adding(now, view)
    options = [("", "tries it"), *((str(k), f"adds {name}") for k, name in enumerate(names))]
    value = "" if choice is None else str(choice)
    controls = []
    if names:
        controls.append(
            Control(label="A click", request=["set_click"], options=options, value=value)
        )
    if now.data.added:
        controls.append(Control(label="Undo", request=["undo_point"]))
    return controls


STEPS_ACROSS = 100  # a click is no more exact than this, so its numbers can be short


class AnswersFile(TypedDict):
    message: str
    file: NotRequired[tuple[str, str]]  # its name and its text


@command
def try_texts(viewer: Viewer, texts: list[str]) -> None:
    now = viewer.snapshot
    _enter(viewer, entry_for(now, viewer.view.entry).typed(texts, now.data))


@command
def try_example(viewer: Viewer, row: int) -> None:
    _enter(viewer, Entry.example(validation.whole(row, "example's row"), viewer.snapshot))


@command
def try_strokes(viewer: Viewer, strokes: list[list[tuple[float, float]]]) -> None:
    now = viewer.snapshot
    if now.data.image_shape != (8, 8):
        return
    if strokes:
        _enter(viewer, Entry.of(image_of(strokes), now))
    else:
        _enter(viewer, replace(Entry.of(np.zeros((1, 64)), now), fault="The pad is empty."))


@command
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
        values.append(
            round(low + validation.number(share, "place", -1, 2) * (high - low), decimals)
        )
    entry = Entry.of(np.array([values]) + 0.0, now)
    return entry.typed(entry.texts, now.data)  # a category is one or the other, never between


def _enter(viewer: Viewer, entry: Entry) -> None:
    viewer.view = replace(viewer.view, entry=entry)


@command
def set_click(viewer: Viewer, choice: str) -> None:
    """What a click on the surface does: try the point, or add it with the target of this number."""
    viewer.view = replace(viewer.view, adding=int(choice) if choice else None)


@command
def add_point(viewer: Viewer, choice: int, across: float, up: float) -> None:
    _add(viewer, choice, _entry_at(viewer, across, up))


@command
def add_entry(viewer: Viewer, choice: int) -> None:
    _add(viewer, choice, entry_for(viewer.snapshot, viewer.view.entry))


def _add(viewer: Viewer, choice: int, entry: Entry) -> None:
    targets = targets_on_offer(viewer.snapshot.data)
    target = targets[validation.whole(choice, "class", 0, len(targets) - 1)]
    _go_on_with(viewer, with_point(viewer.snapshot.plan, entry.pattern, target), entry)


@command
def undo_point(viewer: Viewer) -> None:
    now = viewer.snapshot
    if now.data.added:
        _go_on_with(viewer, without_last_point(now.plan), entry_for(now, viewer.view.entry))


def _go_on_with(viewer: Viewer, data: Dataset, entry: Entry) -> None:
    viewer.experiment.go_on_with(data)
    _enter(viewer, Entry.of(entry.pattern, viewer.snapshot))


@command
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
