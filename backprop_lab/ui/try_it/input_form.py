"""The form in which the user gives the network a new input, and sees its prediction.

A FormEntry holds what is in the form, and its `pattern` is the input. An amount is an output in
regression, where `data.labels` is None. A click on the decision boundary also tries a point, or
adds that point to the training set.
"""

from dataclasses import replace
from pathlib import PurePath
from typing import NotRequired, TypedDict

import numpy as np

from ...data.problems.handwriting import strokes_to_image
from ...data.tables.upload import MAX_UPLOAD_BYTES
from ...engine import validation
from ...engine.activations import SIGMOID, SOFTMAX
from ...engine.dataset import Dataset
from ...engine.formatting import amount, number, percent
from ...engine.matrices import Matrix
from ...engine.scores import classes_of
from ...experiment.added_points import target_choices, with_point, without_last_point
from ...experiment.caching import cached_per_object
from ...experiment.course import Page
from ...experiment.evaluation import (
    TEST_SET,
    far_out_of_range,
    headline_part,
    is_untrained,
    range_in_words,
    scores_of,
    training_ranges,
)
from ...experiment.snapshot import Snapshot
from ...formats.predictions_file import predict_table, read_new_examples
from ..shared.caption import Caption, Control, Picture, abridged, shortened
from ..shared.colours import class_colour
from ..shared.commands import (
    Commands,
    Request,
    request_for,
    request_with_choice,
    request_with_point,
)
from ..shared.new_input import FormEntry, current_entry
from ..shared.unit_responses import PIXELS, Tiles, TileShape, grid_over, scaled_by_largest
from ..shared.view_state import View, Viewer

MOST_AMOUNTS = 3  # a prediction lists no more than this many outputs
PAD_SHAPE = (8, 8)  # images of this shape can be drawn by hand
ROW_STRIDE = 200_003  # a prime, so that stepping by it reaches every row in the end
STEPS_ACROSS = 100  # a click is rounded to about 1/100 of the picture, to keep its numbers short
COMMANDS = Commands[Viewer]()


class InputState(TypedDict):
    name: str
    categories: list[str]
    hint: str


class TryState(TypedDict):
    run: int  # the run's number; a message about a file holds only for that run
    inputs: list[InputState]
    texts: list[str]
    has_pad: bool  # whether a drawing pad replaces the input fields
    image: TileShape | None  # the shape of the example that the pad shows, if any
    pixels: bytes
    answer: str
    colour: str  # the colour of the predicted class
    remark: str
    is_warning: bool
    score: str
    add: Control | None  # the button that adds the input to the training set
    limit: int  # the size of the largest file that can be opened, in bytes


def try_it(snapshot: Snapshot, view: View) -> Picture[TryState]:
    data, entry = snapshot.data, current_entry(snapshot, view.entry)
    outputs = snapshot.network.predict(entry.pattern)
    has_pad = data.image_shape == PAD_SHAPE
    image = None
    if has_pad and entry.row is not None:
        image = Tiles(PIXELS, scaled_by_largest(entry.pattern).reshape(1, *PAD_SHAPE))
    warning = entry.fault or ("" if has_pad else out_of_range(entry, data))
    scores = scores_of(snapshot.network, data, headline_only=True)
    has_class = data.labels is not None and not entry.fault
    state = TryState(
        run=snapshot.timeline.number,
        inputs=[] if has_pad else inputs_of(data),
        texts=[] if has_pad else entry.texts,
        has_pad=has_pad,
        image=image.shape if image else None,
        pixels=image.as_bytes() if image else b"",
        answer="No answer" if entry.fault else answer_in_words(outputs, snapshot),
        colour=class_colour(int(classes_of(outputs)[0])) if has_class else "",
        remark=warning or remark_on(entry, snapshot),
        is_warning=bool(warning),
        score=scores.line(scores.parts[0]),  # on the test set, if there is one
        add=add_button(snapshot, view),
        limit=MAX_UPLOAD_BYTES,
    )
    request = request_for(try_example, next_row(entry, data))
    another = Control(label="Another example", request=request)
    return Picture(Caption(title="Ask the network", controls=[another]), state)


def answer_in_words(outputs: Matrix, snapshot: Snapshot) -> str:
    """Describe a prediction. Only outputs that are probabilities are given as percentages."""
    data, (values,) = snapshot.data, outputs
    if not np.isfinite(values).all():
        return "Too big"
    if data.labels is None:
        return amounts_in_words(values, data)
    winner = int(classes_of(outputs)[0])
    name = abridged(data.encoding.class_names[winner], 24)
    function = snapshot.network.activation_functions[-1]
    if len(values) == 1:
        name = f"{abridged(data.target_names[0], 16)} = {name}"
    if function is SOFTMAX:
        return f"{name}, {whole_percent(values[winner])}"
    if function is SIGMOID and len(values) == 1:
        return f"{name}, {whole_percent(max(values[0], 1 - values[0]))}"
    return f"{name}, output {number(values.max(), 2)}"


def whole_percent(probability: float) -> str:
    """No network is certain, so a probability is never rounded up to 100%."""
    return f"{probability:.0%}" if probability < 0.995 else percent(min(probability, 0.9991))


def amounts_in_words(values: Matrix, data: Dataset) -> str:
    fields = data.encoding.outputs
    if len(values) == 1:
        return f"{abridged(fields[0].name, 16)} = {amount(values[0], fields[0].unit)}"
    words = [amount(value, field.unit, 3) for value, field in zip(values[:MOST_AMOUNTS], fields)]
    return ", ".join(words) + (", …" if len(values) > MOST_AMOUNTS else "")


def remark_on(entry: FormEntry, snapshot: Snapshot) -> str:
    data = snapshot.data
    untrained = " It has not been trained yet." if is_untrained(snapshot) else ""
    if entry.target is None:
        return f"For your input.{untrained}"
    if data.labels is None:
        truth = amounts_in_words(entry.target, data)
    else:
        (label,) = classes_of(entry.target[None])
        truth = abridged(data.encoding.class_names[label], 24)
    part, _ = headline_part(data)
    kind = "A held-out" if part == TEST_SET else "A training"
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


def out_of_range(entry: FormEntry, data: Dataset) -> str:
    """Return a warning if the user's input lies far outside the training data, or else ""."""
    is_far = far_out_of_range(entry.pattern, data)[0]
    for field, ends, is_too_far in zip(data.encoding.inputs, training_ranges(data), is_far):
        if ends and is_too_far and entry.row is None:
            seen = range_in_words(ends, field)
            return f"A guess: in training, {abridged(field.name, 20)} ran only from {seen}."
    return ""


def next_row(entry: FormEntry, data: Dataset) -> int:
    """Choose an example far from this one, because tables are often sorted by class."""
    _, examples = headline_part(data)  # the test set, or else the training set
    return ((entry.row or 0) + ROW_STRIDE) % len(examples)


def add_button(snapshot: Snapshot, view: View) -> Control | None:
    choice = chosen_target(snapshot, view)
    if choice is None:
        return None
    label = f"Add it as {target_labels(snapshot.data)[choice]}"
    return Control(label=label, request=request_for(add_entry, choice))


@cached_per_object
def target_labels(data: Dataset) -> list[str]:
    """Return a label for each target that a new point can have."""
    if data.patterns.shape[1] != 2:
        return []
    if data.labels is None:
        return [amount(target[0], digits=2) for target in target_choices(data)]
    return shortened(data.encoding.class_names, 10)


def chosen_target(snapshot: Snapshot, view: View) -> int | None:
    """Return the target that the user chose for new points, if these data have it."""
    if view.new_target is not None and view.new_target < len(target_labels(snapshot.data)):
        return view.new_target
    return None


def click_request(snapshot: Snapshot, view: View) -> Request:
    choice = chosen_target(snapshot, view)
    if choice is None:
        return request_with_point(try_point)
    return request_with_point(add_point, choice)


def click_controls(snapshot: Snapshot, view: View) -> list[Control]:
    names, choice = target_labels(snapshot.data), chosen_target(snapshot, view)
    options = [("", "tries it"), *((str(k), f"adds {name}") for k, name in enumerate(names))]
    value = "" if choice is None else str(choice)
    controls = []
    if names:
        request = request_with_choice(set_click)
        controls.append(Control(label="A click", request=request, options=options, value=value))
    if snapshot.data.added:
        controls.append(Control(label="Undo", request=request_for(undo_point)))
    return controls


class AnswersFile(TypedDict):
    message: str
    file: NotRequired[tuple[str, str]]  # its name and its text


@COMMANDS.add
def try_texts(viewer: Viewer, texts: list[str]) -> None:
    snapshot = viewer.snapshot
    _enter(viewer, current_entry(snapshot, viewer.view.entry).typed(texts, snapshot.data))


@COMMANDS.add
def try_example(viewer: Viewer, row: int) -> None:
    row = validation.whole_number(row, "example's row")
    _enter(viewer, FormEntry.example(row, viewer.snapshot))


@COMMANDS.add
def try_strokes(viewer: Viewer, strokes: list[list[tuple[float, float]]]) -> None:
    snapshot = viewer.snapshot
    if snapshot.data.image_shape != PAD_SHAPE:
        return
    if strokes:
        _enter(viewer, FormEntry.of(strokes_to_image(strokes), snapshot))
    else:
        empty = FormEntry.of(np.zeros(PAD_SHAPE).reshape(1, -1), snapshot)
        _enter(viewer, replace(empty, fault="The pad is empty."))


@COMMANDS.add
def try_point(viewer: Viewer, across: float, up: float) -> None:
    _enter(viewer, _entry_at(viewer, across, up))
    viewer.view = replace(viewer.view, page=Page.NEW_INPUT)


def _entry_at(viewer: Viewer, across: float, up: float) -> FormEntry:
    """Make the input for a point on the decision boundary's picture, from 0 to 1 each way."""
    snapshot, values = viewer.snapshot, []
    if snapshot.data.patterns.shape[1] != 2:
        raise ValueError("The problem has changed, and no longer has two inputs.")
    for share, (low, high) in zip((across, up), grid_over(snapshot.data).ranges):
        decimals = -int(np.floor(np.log10((high - low) / STEPS_ACROSS)))
        value = low + validation.number(share, "place", -1, 2) * (high - low)
        values.append(round(value, decimals))
    entry = FormEntry.of(np.array([values]) + 0.0, snapshot)  # adding 0.0 turns −0.0 into 0.0
    # Reading the texts back rounds a point between two categories to one of them.
    return entry.typed(entry.texts, snapshot.data)


def _enter(viewer: Viewer, entry: FormEntry) -> None:
    viewer.view = replace(viewer.view, entry=entry)


@COMMANDS.add
def set_click(viewer: Viewer, choice: str) -> None:
    """Choose whether a click tries a point, or adds it with the target of this index."""
    viewer.view = replace(viewer.view, new_target=int(choice) if choice else None)


@COMMANDS.add
def add_point(viewer: Viewer, choice: int, across: float, up: float) -> None:
    _add(viewer, choice, _entry_at(viewer, across, up))


@COMMANDS.add
def add_entry(viewer: Viewer, choice: int) -> None:
    _add(viewer, choice, current_entry(viewer.snapshot, viewer.view.entry))


def _add(viewer: Viewer, choice: int, entry: FormEntry) -> None:
    targets = target_choices(viewer.snapshot.data)
    target = targets[validation.whole_number(choice, "class", 0, len(targets) - 1)]
    _go_on_with(viewer, with_point(viewer.snapshot.plan, entry.pattern, target), entry)


@COMMANDS.add
def undo_point(viewer: Viewer) -> None:
    snapshot = viewer.snapshot
    if snapshot.data.added:
        entry = current_entry(snapshot, viewer.view.entry)
        _go_on_with(viewer, without_last_point(snapshot.plan), entry)


def _go_on_with(viewer: Viewer, data: Dataset, entry: FormEntry) -> None:
    viewer.experiment.continue_with_data(data)
    _enter(viewer, FormEntry.of(entry.pattern, viewer.snapshot))


@COMMANDS.add
def answer_file(viewer: Viewer, name: str) -> AnswersFile:
    """Predict for the new rows in the inbox, and return a CSV file of the predictions."""
    snapshot = viewer.snapshot
    try:
        rows = read_new_examples(viewer.inbox.take(), name, snapshot.network.encoding)
        answers = predict_table(snapshot, rows)
    except ValueError as error:
        return AnswersFile(message=str(error))
    file = f"{PurePath(name).stem}-answers.csv", answers.as_csv()
    return AnswersFile(message=answers.summary, file=file)
