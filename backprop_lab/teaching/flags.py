"""What a teacher should look into, among a class's submissions. A flag changes no mark."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..engine.display import count
from ..engine.matrices import Indices, Matrix
from ..experiment.text import read_number
from .handing_in import Submission
from .marks import mark, score


def flag_borrowed_numbers(submissions: Sequence[Submission]) -> None:
    """A corrected name keeps its numbers. That is innocent, unless they are a classmate's."""
    users = Counter(each.numbers_key for each in submissions)
    for each in submissions:
        if not each.is_renamed or not each.paper.sheet.personal:
            continue
        drawn_for = each.paper.student
        if users[each.numbers_key] > 1:
            each.flags.append(f"Uses the numbers for {drawn_for}, as another paper does.")
        else:
            each.flags.append(f"The name was corrected from {drawn_for}.")


def flag_shared_names(submissions: Sequence[Submission]) -> None:
    """Such files may be one student's attempts, or belong to two students."""
    by_name = defaultdict(list)
    for each in submissions:
        by_name[each.name_key].append(each)
    for each in submissions:
        namesakes = by_name[each.name_key]
        if len(namesakes) == 1:
            continue
        other = namesakes[1] if each is namesakes[0] else namesakes[0]
        if (other.saved, other.answers) == (each.saved, each.answers):
            each.flags.append(f"The same file was also handed in as {other.file}.")
        elif other.saved > each.saved:
            each.flags.append(f"Another paper has this name, and was saved later: {other.file}.")
        else:
            each.flags.append(f"Another paper has this name: {other.file}.")
        if len(namesakes) > 2:
            each.flags.append(f"In all, {len(namesakes)} papers have this name.")


def flag_marks_for_zeros(submissions: Sequence[Submission]) -> None:
    """An invented net input can make the later answers 0, and so can an honest mistake."""
    for each in submissions:
        zeros = sum(one.verdict == "follows" and one.is_zero for one in each.marks)
        if 2 * zeros > each.score:
            each.flags.append(
                f"It has {count(zeros, 'mark')} for zeros that follow from a mistake."
            )


@np.errstate(all="ignore")  # the answers may be absurd
def flag_borrowed_answers(submissions: Sequence[Submission]) -> None:
    """Find papers that would do far better under a classmate's name than under their own."""
    if not submissions[0].paper.sheet.personal:
        return
    half = len(submissions[0].marks) // 2
    owners, rows = [], []  # what there is to copy: right answers, and those of passing papers
    for each in submissions:
        owners.append(each)
        rows.append([each.paper.working.value(cell) for cell, *_ in each.paper.questions])
        if each.score > half:
            owners.append(each)
            rows.append(_numbers_in(each))
    to_copy = np.array(rows).T.copy()  # questions × rows

    for each in submissions:
        verdicts = [one.verdict for one in each.marks]
        if verdicts.count("right") > half:
            continue
        theirs = np.array(_numbers_in(each))
        for row in _rows_like(theirs, to_copy)[:10]:
            owner = owners[row]
            worth = score(mark(owner.paper, each.answers))
            if worth > half and worth >= each.score + 3:
                each.flags.append(f"Holds answers for {owner.student}, worth {worth} there.")
                break


def _rows_like(theirs: Matrix, to_copy: Matrix) -> Indices:
    """Those with more than half of the same answers.

    Such a row must match one of the first half, and only those that do are looked at further.
    """
    half = len(theirs) // 2
    low, high = (theirs + way * (0.0001 + 0.006 * np.abs(theirs)) for way in (-1, 1))
    first = slice(len(theirs) - half)
    some = (to_copy[first] >= low[first, None]) & (to_copy[first] <= high[first, None])
    rows = np.flatnonzero(some.any(axis=0))
    alike = (to_copy[:, rows] >= low[:, None]) & (to_copy[:, rows] <= high[:, None])
    found: Indices = rows[alike.sum(axis=0) > half]
    return found


def _numbers_in(submission: Submission) -> list[float]:
    numbers = []
    for question in submission.paper.questions:
        try:
            numbers.append(read_number(str(submission.answers.get(question.key))))
        except ValueError:
            numbers.append(np.nan)
    return numbers
