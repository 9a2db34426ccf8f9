"""The head of a picture: its title, its own small controls, a legend, and a summary in words."""

from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

Options = Sequence[tuple[str | int, str]]  # of a drop-down: each value, and what is shown for it


class Control(TypedDict):
    """A button; or with options, a drop-down, whose choice is sent after the request's values."""

    label: str
    request: Sequence[object]  # a command's name, and then its values
    pressed: NotRequired[bool]
    options: NotRequired[Options]
    value: NotRequired[str | int]


class Key(TypedDict):
    label: str
    colour: str
    shape: str  # dot, ring, line, dash, cross or back
    run: int | None  # the number of the run that a click on it goes back to


def key(label: str, colour: str, shape: str = "dot", run: int | None = None) -> Key:
    return Key(label=label, colour=colour, shape=shape, run=run)


class Caption(TypedDict, total=False):
    title: str
    switch: Control  # a drop-down that stands in the title's place
    arrows: Control  # for the arrow keys; the move across and the move up are added
    summary: str  # for a screen reader
    warning: str
    note: str
    legend: list[Key]
    controls: list[Control]


class Picture[State](NamedTuple):
    """One that a script draws, and not bqplot."""

    caption: Caption
    state: State
