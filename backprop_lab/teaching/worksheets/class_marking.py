"""Mark the files of a whole class. Start reading at `mark_files`.

A sheet says what a worksheet asks, and a paper is that sheet with one student's numbers, which are
drawn from the student's name if the sheet is `personal`. A teacher's own sheet has a `plan` (its
network, data and settings), and a standard sheet has none.

Each student's earlier attempts are set aside, which means that they get no mark. Anything
suspicious gets a flag for the teacher to look into, and a flag never changes a mark.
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
from ...formats.scene_json import SheetParts, sheet_to_parts
from .marking import Mark, mark, score
from .submissions import BLACKBOARD_ATTEMPT, MOST_BYTES, FoundFile, Submission, SubmittedFile

MOST_SUSPECTS = 10  # a paper is marked again under at most this many classmates' names
CLEAR_GAIN = 3  # with this many more marks under a classmate's name, a paper is flagged


class SetAside(NamedTuple):
    file: str
    reason: str


@dataclass(frozen=True)
class ClassMarks:
    marked: list[Submission]
    set_aside: list[SetAside]

    def rows(self) -> list[list[str | int]]:
        """Return the table of marks: a header, and then one row for each paper."""
        keys = [result.key for result in self.marked[0].marks]  # all papers have the same questions
        rows: list[list[str | int]] = []
        rows.append(["student", "mark", "out_of", "mistakes", "file", *keys, "flag"])
        for submission in self.marked:
            names = [result.mistake for result in submission.marks if result.mistake]
            mistakes = " ".join(dict.fromkeys(names))  # drops repeats, and keeps the order
            summary = submission.student, submission.score, len(keys), mistakes, submission.file
            earned = [result.earned for result in submission.marks]
            rows.append([*summary, *earned, " ".join(submission.flags)])
        return rows

    def tally(self) -> list[tuple[str, int]]:
        """Count the students who made each mistake, with the commonest mistake first."""
        students: Counter[str] = Counter()
        for submission in self.marked:
            reasons = {_why_lost(result) for result in submission.marks if not result.earned}
            students.update(sorted(reasons))
        return students.most_common()


def _why_lost(result: Mark) -> str:
    if result.verdict == "wrong":
        return result.mistake or "other"
    return result.verdict


def mark_files(found: Iterable[FoundFile], teachers_sheets: Sequence[Sheet]) -> ClassMarks:
    """Mark the files that answer the commonest sheet, and set the other files aside."""
    files, set_aside = [], []
    for name, read in found:
        try:
            files.append(SubmittedFile(printable(name), read(MOST_BYTES)))
        except ValueError as error:
            set_aside.append(SetAside(printable(name), str(error)))

    sheet, submissions = _commonest_sheet(files, teachers_sheets), []
    for file in files:
        if sheet and file.matching_sheet([sheet]):
            submissions.append(_mark_file(file, sheet))
        else:
            set_aside.append(
                SetAside(file.name, _explain_other_sheet(file, sheet, teachers_sheets))
            )

    earlier_attempts = find_earlier_attempts(submissions)
    for earlier, latest in earlier_attempts.items():
        reason = (
            f"It is an earlier attempt by {earlier.student}, and scores {earlier.score}. "
            f"The latest, {latest.file}, was marked."
        )
        set_aside.append(SetAside(earlier.file, reason))
    marked = [submission for submission in submissions if submission not in earlier_attempts]
    marked.sort(key=lambda submission: submission.name_key)

    flag_corrected_names(marked)
    flag_shared_names(marked)
    flag_copied_answers(marked)
    flag_marks_for_zeros(marked)
    return ClassMarks(marked, sorted(set_aside))


def _commonest_sheet(files: list[SubmittedFile], sheets: Sequence[Sheet]) -> Sheet | None:
    if not sheets:
        # The teacher gave no sheets. A student could alter the definition of a sheet in a file, so
        # only standard sheets are trusted, and only if at least half of the files answer one.
        standard = [file.claimed_sheet for file in files if not file.claimed_sheet.plan]
        if len(standard) < len(files) / 2:
            return None
        sheets = list({sheet.key: sheet for sheet in standard}.values())
    answered = Counter(file.matching_sheet(sheets) for file in files)
    return max(sheets, key=lambda sheet: answered[sheet], default=None)


def _mark_file(file: SubmittedFile, sheet: Sheet) -> Submission:
    submission = file.mark_against(sheet)
    if _definition(file.claimed_sheet) != _definition(sheet):
        result = _describe_score(file, file.claimed_sheet)
        submission.flags.append(f"The file describes a sheet that differs from yours, {result}.")
    return submission


@lru_cache
def _definition(sheet: Sheet) -> SheetParts:
    """Describe a sheet without its name or its choice of formulas, which change no answer."""
    return sheet_to_parts(replace(sheet, name="", formulas=True))


def _describe_score(file: SubmittedFile, sheet: Sheet) -> str:
    try:
        submission = file.mark_against(sheet)
    except ValueError:  # the file claims a sheet with too many questions
        return "and cannot be scored on it"
    return f"and scores {submission.score} of {len(submission.marks)} there"


def _explain_other_sheet(file: SubmittedFile, wanted: Sheet | None, sheets: Sequence[Sheet]) -> str:
    claimed, known = file.claimed_sheet, file.matching_sheet(sheets)
    reason = f"{file.student} answers {_sheet_title(claimed)}, "
    if wanted:
        reason += f"not {_sheet_title(wanted)}, "
    reason += _describe_score(file, known or claimed)
    if claimed.plan and not known:
        return f"{reason}, by the file's own account of that sheet."
    return f"{reason}."


def _sheet_title(sheet: Sheet) -> str:
    return f"{'worksheet' if sheet.plan else 'the standard worksheet'} “{sheet.name}”"


def find_earlier_attempts(submissions: Sequence[Submission]) -> dict[Submission, Submission]:
    """Map each file that is certainly an earlier attempt to the same student's latest file.

    The name inside a file is not enough: two students may share it, or one may hand in another's
    file. Only the course system (such as Blackboard) knows the sender, and puts that in the path.
    """
    names_in_folder = defaultdict(set)
    for submission in submissions:
        names_in_folder[_folder_of(submission)].add(submission.name_key)

    latest_files: dict[tuple[str, str, str], Submission] = {}
    earlier_attempts = {}
    for attempt in sorted(submissions, key=_recency, reverse=True):
        names = names_in_folder[_folder_of(attempt)]
        sender = _sender(attempt, has_own_folder=len(names) == 1)
        latest = latest_files.setdefault((sender, attempt.name_key, attempt.drawn_for_key), attempt)
        is_superseded = attempt.saved < latest.saved or attempt.answers == latest.answers
        if attempt is not latest and is_superseded:
            earlier_attempts[attempt] = latest
    return earlier_attempts


def _folder_of(submission: Submission) -> str:
    return submission.file.rpartition("/")[0]


def _sender(submission: Submission, *, has_own_folder: bool) -> str:
    """Return the part of the path that one student's files share, and nobody else's has."""
    before_attempt = re.match(f".+?(?={BLACKBOARD_ATTEMPT})", submission.file)
    if before_attempt:
        return before_attempt[0]
    if has_own_folder and _folder_of(submission):
        return _folder_of(submission)
    return submission.file


def _recency(submission: Submission) -> tuple[str, int]:
    """Sort by the time of saving. Of "a.json" and its copy "a (1).json", prefer the original."""
    return submission.saved, -len(submission.file)


def flag_corrected_names(submissions: Sequence[Submission]) -> None:
    """A paper keeps its numbers when its name is corrected, so they may be a classmate's."""
    papers_drawn_for = Counter(submission.drawn_for_key for submission in submissions)
    for submission in submissions:
        if submission.name_key == submission.drawn_for_key or not submission.paper.sheet.personal:
            continue
        drawn_for = submission.paper.student
        if papers_drawn_for[submission.drawn_for_key] > 1:
            submission.flags.append(f"Uses the numbers for {drawn_for}, as another paper does.")
        else:
            submission.flags.append(f"The name was corrected from {drawn_for}.")


def flag_shared_names(submissions: Sequence[Submission]) -> None:
    """Papers with the same name may be one student's attempts, or belong to two students."""
    by_name = defaultdict(list)
    for submission in submissions:
        by_name[submission.name_key].append(submission)
    for submission in submissions:
        namesakes, flags = by_name[submission.name_key], submission.flags
        if len(namesakes) == 1:
            continue
        other = namesakes[1] if submission is namesakes[0] else namesakes[0]
        if (other.saved, other.answers) == (submission.saved, submission.answers):
            flags.append(f"The same file was also handed in as {other.file}.")
        elif other.saved > submission.saved:
            flags.append(f"Another paper has this name, and was saved later: {other.file}.")
        else:
            flags.append(f"Another paper has this name: {other.file}.")
        if len(namesakes) > 2:
            flags.append(f"In all, {len(namesakes)} papers have this name.")


def flag_marks_for_zeros(submissions: Sequence[Submission]) -> None:
    """An invented net input can make the later answers 0, but so can an honest mistake."""
    for submission in submissions:
        zeros = sum(result.is_zero_after_mistake for result in submission.marks)
        if zeros > submission.score / 2:
            flag = f"It has {count(zeros, 'mark')} for zeros that follow from a mistake."
            submission.flags.append(flag)


@np.errstate(all="ignore")  # an absurd answer may overflow
def flag_copied_answers(submissions: Sequence[Submission]) -> None:
    """Flag each paper that would do far better under a classmate's name than under its own."""
    if not submissions or not submissions[0].paper.sheet.personal:
        return
    half = len(submissions[0].marks) // 2
    # A student could copy a classmate's right answers, or what a passing classmate wrote. Each
    # such list of answers becomes a column of `sources`, and `owners` says whose list it is.
    owners, answer_lists = [], []
    for submission in submissions:
        paper = submission.paper
        owners.append(submission)
        answer_lists.append([paper.working.value(question.cell) for question in paper.questions])
        if submission.score > half:
            owners.append(submission)
            answer_lists.append(_answers_as_numbers(submission))
    sources = np.array(answer_lists).T.copy()  # with a row for each question, the search is faster

    for submission in submissions:
        if sum(result.verdict == "right" for result in submission.marks) > half:
            continue  # the answers fit the student's own numbers
        answers = np.array(_answers_as_numbers(submission))
        for column in _similar_columns(answers, sources)[:MOST_SUSPECTS]:
            owner = owners[column]
            worth = score(mark(owner.paper, submission.answers))
            if worth > half and worth >= submission.score + CLEAR_GAIN:
                submission.flags.append(f"Holds answers for {owner.student}, worth {worth} there.")
                break


def _similar_columns(answers: Matrix, sources: Matrix) -> Indices:
    """Find the columns of `sources` that match more than half of the answers."""
    half = len(answers) // 2
    tolerance = 0.0001 + 0.006 * np.abs(answers)  # 4 decimal places, or 3 significant figures
    low, high = (answers - tolerance)[:, None], (answers + tolerance)[:, None]
    # A similar column must match some answer in the first half, which quickly rules out most.
    first = slice(len(answers) - half)
    early_matches = (sources[first] >= low[first]) & (sources[first] <= high[first])
    candidates = np.flatnonzero(early_matches.any(axis=0))
    matches = (sources[:, candidates] >= low) & (sources[:, candidates] <= high)
    similar: Indices = candidates[matches.sum(axis=0) > half]
    return similar


def _answers_as_numbers(submission: Submission) -> list[float]:
    numbers = []
    for question in submission.paper.questions:
        try:
            numbers.append(read_number(str(submission.answers.get(question.key))))
        except ValueError:
            numbers.append(np.nan)
    return numbers
