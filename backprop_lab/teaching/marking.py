"""Marking a class's files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..engine.display import printable
from ..experiment.course import Sheet
from ..formats.json_file import Json
from ..formats.saved_scene import sheet_to_parts
from .collecting import Found
from .duplicates import superseded
from .flags import (
    flag_borrowed_answers,
    flag_borrowed_numbers,
    flag_marks_for_zeros,
    flag_shared_names,
)
from .handing_in import MOST_BYTES, HandedIn, Submission
from .marks import Mark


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
