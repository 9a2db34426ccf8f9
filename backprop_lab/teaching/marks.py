"""Marking one paper.

An answer earns its mark if it is right, or if it follows from the student's own earlier answers.

There is one rule against guessing: a zero that follows from a mistake earns its mark only if the
paper has more different numbers than mistakes. So a single mistake costs a single mark, and a sheet
of zeros gets nothing for being consistent.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..experiment.text import read_number
from ..working.cell import Cell
from ..working.forward import ACTIVATION
from .following import Derivative, Following
from .paper import Paper
from .slips import slips_at

# "follows" is from an earlier wrong answer. "unearned" is a zero that the rule above refuses.
Result = Literal["right", "follows", "unearned", "wrong", "blank", "unreadable"]
NEAR = 0.05  # within this share of the right answer, a mistake is put down to rounding


class Mark(NamedTuple):
    key: str
    verdict: Result
    mistake: str | None = None
    size: float | None = None  # of the answer, without its sign; for a new weight, of its change

    @property
    def earned(self) -> int:
        return 1 if self.verdict in ("right", "follows") else 0

    @property
    def is_zero(self) -> bool:
        return self.size == 0


@np.errstate(all="ignore")  # an absurd answer may overflow on its way through the later ones
def mark(paper: Paper, answers: Mapping[str, object]) -> list[Mark]:
    every_way = [Following(paper, derivative) for derivative in Derivative]
    student = every_way[0]
    ways = [student]  # the others are tried only once an activation has been wrong
    rounding, marks, mistakes = paper.rounding, [], 0
    for cell, key, _, _ in paper.questions:
        text = str(answers.get(key, "")).strip()
        try:
            number = read_number(text)
        except ValueError:
            marks.append(Mark(key, "unreadable" if text else "blank"))
            continue
        start = paper.start_of(cell)
        size = abs(number - start) if abs(number - start) >= rounding.next_to_nothing else 0.0
        if rounding.close(number, paper.working.value(cell), start):
            marks.append(Mark(key, "right", size=size))
        elif any(rounding.accepts(number, way.follows(cell), start) for way in ways):
            # With no mistake before it, only rounding has crept in.
            marks.append(Mark(key, "follows" if mistakes else "right", size=size))
        else:
            marks.append(Mark(key, "wrong", _mistake_in(paper, cell, number, student), size))
            mistakes += 1
            if cell.kind == ACTIVATION.kind:
                ways = every_way
        written = rounding.stands_for(text)
        for way in every_way:
            way.write(cell, written)

    different_numbers = {each.size for each in marks} - {None}
    if len(different_numbers) > mistakes:
        return marks
    return [_without_free_mark(each) for each in marks]


def score(marks: Sequence[Mark]) -> int:
    return sum(each.earned for each in marks)


def _without_free_mark(given: Mark) -> Mark:
    if given.verdict == "follows" and given.is_zero:
        return given._replace(verdict="unearned")
    return given


def _mistake_in(paper: Paper, cell: Cell, number: float, student: Following) -> str | None:
    """The name of the known mistake that gives this number, if exactly one does."""
    start = paper.start_of(cell)
    slips = slips_at(cell, student)
    names = {name for name, values in slips if paper.rounding.accepts(number, values, start)}
    expected = student.follows(cell).low
    if not names and abs(number - expected) < NEAR * abs(expected - start):
        return "rounding"
    return names.pop() if len(names) == 1 else None
