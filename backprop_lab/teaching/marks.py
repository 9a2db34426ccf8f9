"""Marking one paper.

An answer earns its mark if it is right, or if it follows from the student's own earlier ones.

Some answers follow with no arithmetic: from a net input of 10 come an activity of 1 and a row of
zeros. A real mistake can lead to just the same answers, so they are judged by their company. They
earn nothing if they follow from a filler, or if the paper holds no more work than guesswork.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..experiment.text import read_number
from ..working.cell import Cell
from .following import Following
from .paper import Paper
from .slips import slips_at

OBVIOUS = (0.0, 0.5, -0.5, 1.0, -1.0)  # what a sigmoid and an error come to at 0 and at the ends

# "follows" is from an earlier wrong answer.
Result = Literal["right", "follows", "wrong", "blank", "unreadable"]


class Mark(NamedTuple):
    key: str
    verdict: Result
    mistake: str | None = None

    @property
    def earned(self) -> int:
        return 1 if self.verdict in ("right", "follows") else 0


@dataclass(frozen=True)
class Answer:
    """One answer, judged in the light of those before it."""

    verdict: Result
    mistakes: Sequence[str] = ()  # all that would give it
    is_effortless: bool = False  # it is not right, and could be written with no arithmetic
    is_guess: bool = False  # it is wrong, and no known mistake accounts for it
    is_filler: bool = False  # a guess put in for want of an answer, or what comes of one for free


@np.errstate(all="ignore")  # an absurd answer may overflow on its way through the later ones
def mark(paper: Paper, answers: Mapping[str, object]) -> list[Mark]:
    judged: dict[Cell, Answer] = {}
    in_sight = [*OBVIOUS, *paper.givens]  # the numbers that are there to be copied
    student = Following(paper)
    for cell, key, _, _ in paper.questions:
        text = str(answers.get(key, "")).strip()
        try:
            number = read_number(text)
        except ValueError:
            judged[cell] = Answer("unreadable" if text else "blank")
            continue
        if paper.rounding.close(number, paper.working.value(cell), paper.start_of(cell)):
            judged[cell] = Answer("right")
        else:
            sources = [judged[source] for source in student.sources(cell)]
            judged[cell] = _judge(paper, cell, number, student, sources, in_sight)
        student.write(cell, paper.rounding.stands_for(text))
        in_sight.append(number)
    return _marks_for(paper, judged, student)


def score(marks: Sequence[Mark]) -> int:
    return sum(each.earned for each in marks)


def _judge(
    paper: Paper,
    cell: Cell,
    number: float,
    student: Following,
    sources: list[Answer],
    in_sight: list[float],
) -> Answer:
    """For an answer that is not the right one."""
    expected, start, rounding = student.follows(cell), paper.start_of(cell), paper.rounding
    follows = rounding.accepts(number, expected, start)
    vanishes = abs(number - start) < rounding.next_to_nothing
    is_copy = follows and any(rounding.accepts(each, expected, start) for each in in_sight)
    is_effortless = vanishes or is_copy
    if is_effortless and any(source.is_filler for source in sources):
        return Answer("wrong", is_filler=True)
    if follows:
        return Answer("follows", is_effortless=is_effortless)

    slips = slips_at(cell, student)
    mistakes = sorted({name for name, values in slips if rounding.accepts(number, values, start)})
    if not mistakes and abs(number - expected.low) < 0.05 * abs(expected.low - start):
        mistakes = ["rounding"]
    # One round guess after another can look like a known mistake: 0 for a net input and activity.
    by_chance = _is_round(number) and any(each.is_guess or each.is_filler for each in sources)
    is_guess = by_chance or not mistakes
    is_filler = is_guess and _looks_like_filler(paper, cell, number)
    return Answer("wrong", mistakes, is_effortless, is_guess, is_filler)


def _is_round(number: float) -> bool:
    return number % 0.5 == 0


def _looks_like_filler(paper: Paper, cell: Cell, number: float) -> bool:
    """Is it round, or would it make what follows 0 whatever the student's numbers are?"""
    right, tiny = paper.working.value(cell), paper.rounding.next_to_nothing
    if round(right, 4) == round(right, 10):
        return False  # it is made from short numbers, so real work often gives a round one
    if cell.kind == "activation" and abs(1 - number) < tiny:  # its slope is o (1 − o)
        return True
    return _is_round(number) or abs(number) < tiny


def _shows_work(
    paper: Paper, cell: Cell, judged: Mapping[Cell, Answer], student: Following
) -> bool:
    """Did the answer take arithmetic on this student's own numbers?"""
    answer = judged[cell]
    if answer.verdict == "right":  # which takes none, where an input or a slope is 0
        return paper.working.value(cell) != paper.start_of(cell)
    if answer.verdict in ("blank", "unreadable") or answer.is_effortless:
        return False
    if answer.verdict == "wrong":
        # Elsewhere, a known mistake can be met by copying, or by trying a very small number.
        sources = [judged[source] for source in student.sources(cell)]
        is_real_sum = cell.kind == "net" and not any(each.is_effortless for each in sources)
        return is_real_sum and not answer.is_guess
    # From a guess, these come out alike on every paper, so one student could tell the whole class.
    if cell.kind in ("activation", "error"):
        return False
    return not (cell.kind == "delta" and cell.layer == paper.working.top)


def _marks_for(paper: Paper, judged: Mapping[Cell, Answer], student: Following) -> list[Mark]:
    worked = [cell for cell in judged if _shows_work(paper, cell, judged, student)]
    guessed = [cell for cell, answer in judged.items() if answer.is_guess]
    is_guesswork = len(worked) <= len(guessed)

    marks: list[Mark] = []
    for cell, key, _, _ in paper.questions:
        answer = judged[cell]
        verdict = answer.verdict
        if answer.is_effortless and is_guesswork:
            verdict = "wrong"
        elif verdict == "follows" and not any(earlier.verdict == "wrong" for earlier in marks):
            verdict = "right"  # only rounding has crept in
        mistake = answer.mistakes[0] if len(answer.mistakes) == 1 else None
        marks.append(Mark(key, verdict, mistake))
    return marks
