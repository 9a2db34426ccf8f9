"""What only the user can say about a table. Each interface tells how to answer in its own terms."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..engine.columns import Column, tidy
from ..engine.matrices import is_binary
from .roles import A_FEW, MOST_CATEGORIES

LIKE_A_CODE = re.compile(r"-\d+|99+\d?")
Spelling = Callable[[str, object], str]  # from an option and its value to what the user does


class Question(NamedTuple):
    text: str
    option: str  # of `read_table`
    answers: tuple[object, ...]  # values of that option; the first says yes
    is_likely: bool = True  # or it is only worth a box to tick

    def asked(self, spelt: Spelling) -> str:
        ways = dict.fromkeys(spelt(self.option, answer) for answer in self.answers)
        return f"{self.text} Say so with {' or '.join(ways)}."


def in_python(option: str, answer: object) -> str:
    return f"{option}={answer!r}"


class Doubt(ValueError):
    """The table cannot be read until the question is answered."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.asked(in_python))
        self.question = question


def questions_about(column: Column, is_the_target: bool) -> Iterator[Question]:
    name = f"“{column.name}”"
    if column.is_nominal:
        return
    if not column.is_mostly_numbers:
        gaps = {tidy(column.cells[row]) for row in np.flatnonzero(column.missing).tolist()}
        among_codes = column.cells[column.words[0]].isupper()  # as NA is beside EU
        for word in sorted(filter(str.isalpha, gaps)):
            text = f"“{word}” in {name} is taken as missing. Is it a category?"
            yield Question(text, "not_missing", ([word],), is_the_target or among_codes)
        return
    values, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    if is_the_target and 1 < len(values) <= MOST_CATEGORIES and not is_binary(values):
        are_few = len(values) <= min(A_FEW, counts.sum() / 2) and (values % 1 == 0).all()
        text = f"{name} has {len(values)} different values, from {values[0]:g} to {values[-1]:g}."
        yield Question(f"{text} Are they classes?", "classes", (True,), bool(are_few))
    for end, others in ((0, values[1:]), (-1, values[:-1])) if len(values) > 5 else ():
        code, times = float(values[end]), counts[end]
        is_far = np.abs(others - code).min() > np.ptp(others)
        if is_far and times >= 3 and LIKE_A_CODE.fullmatch(f"{code:.15g}"):
            text = f"{name} has {code:.0f} in {times:,} rows, far from its other values."
            yield Question(f"{text} Is that a code for “missing”?", "missing", ([f"{code:.0f}"],))
