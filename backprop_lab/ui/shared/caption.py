"""The head of a picture: its title, its own small controls, a legend, and a summary in words.

Long names, made to fit.
"""

import re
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


def shortened(names: Sequence[str], most: int) -> list[str]:
    """What they all begin and end with goes first, since it tells none of them apart."""
    if max(map(len, names), default=0) <= most:
        return list(names)
    words = [re.split(r"(?<=[ _-])", name) for name in names]
    while all(len(each) > 1 and each[0] == words[0][0] for each in words):
        words = [each[1:] for each in words]
    while all(len(each) > 1 and each[-1] == words[0][-1] for each in words):
        words = [each[:-1] for each in words]
    kernels = ["".join(each).strip(" _-") for each in words]
    return [abridged(name, most) for name in kernels]


def abridged(name: str, most: int) -> str:
    end = most // 3
    return (
        name if len(name) <= most else f"{name[: most - end - 1].rstrip()}…{name[-end:].lstrip()}"
    )


def short_column_names(names: Sequence[str], most: int) -> list[str]:
    """What columns have in common still says what they are, so it stays if it can."""
    short = [abridged(name, most) for name in names]
    return short if len(set(short)) == len(short) else shortened(names, most)
