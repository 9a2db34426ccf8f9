"""A Caption is the head of a picture: its title, its small controls, its legend and a summary.

This module also shortens long names, so that they fit in a legend or beside a unit.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from ...engine.dataset import Dataset
from ...experiment.course import DRAWN_DATA, EXAMPLE_DATA
from .commands import Request

Options = Sequence[tuple[str | int, str]]  # the value and the label of each option in a drop-down
# "back" marks an earlier run that has no curve on the chart, but that a click can bring back.
KeyShape = Literal["dot", "ring", "line", "dash", "cross", "back"]

DATA_LABELS = {DRAWN_DATA: "Your points", EXAMPLE_DATA: "Your example"}


class Control(TypedDict):
    """A button, or a drop-down if it has options."""

    label: str
    request: Request  # what the browser sends to Python when the control is used
    pressed: NotRequired[bool]
    options: NotRequired[Options]
    value: NotRequired[str | int]


class Key(TypedDict):
    """One entry in a legend."""

    label: str
    colour: str
    shape: KeyShape
    run: int | None  # the number of the run that a click on the entry returns to


def key(label: str, colour: str, shape: KeyShape = "dot", run: int | None = None) -> Key:
    return Key(label=label, colour=colour, shape=shape, run=run)


class Caption(TypedDict, total=False):
    title: str
    switch: Control  # a drop-down that stands in the title's place
    arrows: Control  # what the arrow keys do
    summary: str  # for a screen reader
    warning: str
    note: str
    legend: list[Key]
    controls: list[Control]


class Picture[State](NamedTuple):
    """A picture that our own JavaScript draws. chart.py has those that a chart library draws."""

    caption: Caption
    state: State  # the data that the JavaScript is given


def data_label(data: Dataset) -> str:
    return DATA_LABELS.get(data.name, data.name)


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Cut names to `most` characters, dropping first the words that all begin or end with."""
    if max(map(len, names), default=0) <= most:
        return list(names)
    split_names = [re.split(r"(?<=[ _-])", name) for name in names]  # words keep their separator
    while all(len(words) > 1 and words[0] == split_names[0][0] for words in split_names):
        split_names = [words[1:] for words in split_names]
    while all(len(words) > 1 and words[-1] == split_names[0][-1] for words in split_names):
        split_names = [words[:-1] for words in split_names]
    return [abridged("".join(words).strip(" _-"), most) for words in split_names]


def abridged(name: str, most: int) -> str:
    """Replace the middle of a long name with an ellipsis."""
    if len(name) <= most:
        return name
    tail = most // 3
    head = most - tail - 1  # the ellipsis takes one character
    return f"{name[:head].rstrip()}…{name[-tail:].lstrip()}"
