"""Marking a class's files.

Finding the files that are certainly a student's earlier attempts.

The name inside a file is not enough: two students may share it, or one may hand in another's file.
Only the course system knows who sent a file, and it tells us through the file's path.

What a teacher should look into, among a class's submissions. A flag changes no mark.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.formatting import count, printable
from ...engine.matrices import Indices, Matrix
from ...experiment.course import Sheet
from ...experiment.settings.parsing import read_number
from ...formats.json_file import Json
from ...formats.scene_json import sheet_to_parts
from .marking import Mark, mark, score
from .submissions import BLACKBOARD_ATTEMPT, MOST_BYTES, Found, HandedIn, Submission


class SetAside(NamedTuple):
    file: str
    why: str


@dataclass(frozen=True)
class Marking:
    marked: list[Submission]  # every paper, apart from a student's earlier attempts
    set_aside: list[SetAside]

    def rows(self) -> list[list[str | int]]:
        keys = [mark.key for mark in self.marked[0].marks]
        rows: list[list[str | int]] = []
        rows.append(["student", "mark", "out_of", "mistakes", "file", *keys, "flag"])
        for each in self.marked:
            named = [mark.mistake for mark in each.marks if mark.mistake]
            mistakes = " ".join(dict.fromkeys(named))  # each once, in order
            earned = [mark.earned for mark in each.marks]
            flags = " ".join(each.flags)
            rows.append([each.student, each.score, len(keys), mistakes, each.file, *earned, flags])
        return rows

    def tally(self) -> list[tuple[str, int]]:
        """How many students made each mistake."""
        students: Counter[str] = Counter()
        for each in self.marked:
            reasons = {_why_lost(mark) for mark in each.marks if not mark.earned}
            students.update(sorted(reasons))
        return students.most_common()


def _why_lost(mark: Mark) -> str:
    if mark.verdict == "wrong":
        return mark.mistake or "other"
    return mark.verdict


def mark_files(files: Iterable[Found], given: Sequence[Sheet]) -> Marking:
    """For the commonest of the sheets given; or if none is, the commonest standard sheet."""
    handed_in, unreadable = _read(files)
    sheet = _commonest(handed_in, given)
    submissions, other_sheets = [], []
    for each in handed_in:
        if sheet and each.answers_one_of([sheet]):
            submissions.append(_marked(each, sheet))
        else:
            other_sheets.append(SetAside(each.file, _for_another_sheet(each, sheet, given)))
    if not submissions:
        return Marking([], sorted(unreadable + other_sheets))
    replacements = superseded(submissions)
    marked = [each for each in submissions if each not in replacements]
    marked.sort(key=lambda each: each.name_key)

    flag_borrowed_numbers(marked)
    flag_shared_names(marked)
    flag_borrowed_answers(marked)
    flag_marks_for_zeros(marked)
    duplicates = []
    for earlier, kept in replacements.items():
        why = (
            f"It is an earlier attempt by {earlier.student}, and scores {earlier.score}. "
            f"The latest, {kept.file}, was marked."
        )
        duplicates.append(SetAside(earlier.file, why))
    return Marking(marked, sorted(unreadable + other_sheets + duplicates))


def _read(files: Iterable[Found]) -> tuple[list[HandedIn], list[SetAside]]:
    handed_in, unreadable = [], []
    for name, read in files:
        try:
            handed_in.append(HandedIn(printable(name), read(MOST_BYTES)))
        except ValueError as error:
            unreadable.append(SetAside(printable(name), str(error)))
    return handed_in, unreadable


def _commonest(handed_in: list[HandedIn], given: Sequence[Sheet]) -> Sheet | None:
    if not given:  # only the standard sheet needs no definition
        given = list({e.claimed.key: e.claimed for e in handed_in if not e.claimed.plan}.values())
        if 2 * sum(bool(each.claimed.plan) for each in handed_in) > len(handed_in):
            return None
    answered = Counter(each.answers_one_of(given) for each in handed_in)
    return max(given, key=answered.__getitem__, default=None)


def _marked(handed_in: HandedIn, sheet: Sheet) -> Submission:
    submission = handed_in.marked_on(sheet)
    if _definition(handed_in.claimed) != _definition(sheet):
        there = _score_on(handed_in, handed_in.claimed)
        submission.flags.append(f"The file describes a sheet that differs from yours, {there}.")
    return submission


@lru_cache
def _definition(sheet: Sheet) -> Json:
    return sheet_to_parts(replace(sheet, name="", formulas=True))


def _score_on(handed_in: HandedIn, sheet: Sheet) -> str:
    try:
        submission = handed_in.marked_on(sheet)
    except ValueError:  # it claims a sheet of too many questions
        return "and cannot be scored on it"
    return f"and scores {submission.score} of {len(submission.marks)} there"


def _for_another_sheet(handed_in: HandedIn, wanted: Sheet | None, given: Sequence[Sheet]) -> str:
    claimed, known = handed_in.claimed, handed_in.answers_one_of(given)
    why = f"{handed_in.student} answers {_in_words(claimed)}, "
    if wanted:
        why += f"not {_in_words(wanted)}, "
    why += _score_on(handed_in, known or claimed)
    if claimed.plan and not known:
        return f"{why}, by the file's own account of that sheet."
    return f"{why}."


def _in_words(sheet: Sheet) -> str:
    return f"{'worksheet' if sheet.plan else 'the standard worksheet'} “{sheet.name}”"


def superseded(submissions: Sequence[Submission]) -> dict[Submission, Submission]:
    """Each earlier attempt, and the same student's latest file, which is marked in its place."""
    names_in_folder = defaultdict(set)
    for each in submissions:
        names_in_folder[_folder_of(each)].add(each.name_key)

    latest: dict[tuple[str, str, str], Submission] = {}
    replacements = {}
    for each in sorted(submissions, key=_recency, reverse=True):
        sender = _sender(each, is_alone_in_folder=len(names_in_folder[_folder_of(each)]) == 1)
        kept = latest.setdefault((sender, each.name_key, each.numbers_key), each)
        if kept is not each and (each.saved < kept.saved or each.answers == kept.answers):
            replacements[each] = kept
    return replacements


def _folder_of(submission: Submission) -> str:
    return submission.file.rpartition("/")[0]


def _sender(submission: Submission, *, is_alone_in_folder: bool) -> str:
    """The part of the path that is the same for all the files of one student, and of no other."""
    blackboard_user = re.match(f".+?(?={BLACKBOARD_ATTEMPT})", submission.file)
    if blackboard_user:
        return blackboard_user[0]
    if is_alone_in_folder and _folder_of(submission):
        return _folder_of(submission)
    return submission.file


def _recency(submission: Submission) -> tuple[str, int]:
    """Of two copies of one download, the first has the shorter name."""
    return submission.saved, -len(submission.file)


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
