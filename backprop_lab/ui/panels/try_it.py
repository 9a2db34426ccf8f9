"""A form for one new input, and the network's answer to it."""

from typing import TypedDict

import numpy as np

from ...data.upload import MOST_BYTES
from ...engine.dataset import Dataset
from ...engine.display import amount, number, percent
from ...engine.matrices import Matrix
from ...engine.scores import classes_of
from ...engine.units import SIGMOID, SOFTMAX
from ...experiment.entry import Entry, entry_for
from ...experiment.ranges import far_out_of_range, is_untrained, range_in_words, training_ranges
from ...experiment.remembering import remembered
from ...experiment.scoring import HELD_OUT, headline_part, scores_of
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .caption import Caption, Control, Picture
from .clicking import adding, names_on_offer
from .colours import class_colour
from .names import abridged
from .tiles import PIXELS, Tiles, TileShape, against_largest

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
    name, unit = abridged(data.encoding.class_names[winner], 24), now.network.units[-1]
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


@remembered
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
