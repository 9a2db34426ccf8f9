"""Finding the files that are certainly a student's earlier attempts.

The name inside a file is not enough: two students may share it, or one may hand in another's file.
Only the course system knows who sent a file, and it tells us through the file's path.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from .collecting import BLACKBOARD_ATTEMPT
from .handing_in import Submission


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
