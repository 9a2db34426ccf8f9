"""Judging a function that gives one matrix, against the right one and the likely wrong ones."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ..engine.matrices import Matrix
from .calling import as_matrix, call, is_unchanged
from .descriptions import DESCRIPTIONS
from .known_mistakes import CHANGES_ITS_ARGUMENTS
from .trials import agree
from .verdict import Comparison, Rejected, Verdict

Given = Mapping[str, Matrix | float]  # by name, and in order


class WrongAnswer(NamedTuple):
    values: Matrix
    hint: str
    mistakes: tuple[str, ...] = ()  # their names, if they have any


def due_to(mistake: str, values: Matrix) -> WrongAnswer:
    return WrongAnswer(values, DESCRIPTIONS[mistake], (mistake,))


def try_function(
    function: object,
    arguments: Given,
    name: str,
    right: Matrix,
    likely: Sequence[WrongAnswer] = (),
) -> Verdict:
    given = deepcopy(list(arguments.values()))
    try:
        theirs = as_matrix(call(function, *given, right=right), f"Your {name}", right.shape)
    except Rejected as rejection:
        return rejection.verdict
    if not is_unchanged(given, list(arguments.values())):
        return Verdict("wrong", CHANGES_ITS_ARGUMENTS.hint, (CHANGES_ITS_ARGUMENTS.name,))
    return compare(name, theirs, right, likely, arguments)


def compare(
    name: str, theirs: Matrix, right: Matrix, likely: Sequence[WrongAnswer], given: Given
) -> Verdict:
    if agree(theirs, right):
        return Verdict("right", f"Right: your {name} matches.")
    for wrong in likely:
        if agree(theirs, wrong.values):
            return Verdict("wrong", wrong.hint, wrong.mistakes)
    message = "Not yet. Here is what it was given: work one number out by hand, and compare."
    shown = [(title, np.atleast_2d(values)) for title, values in given.items()]
    return Verdict("wrong", message, compared=Comparison(name, theirs, right, shown))
