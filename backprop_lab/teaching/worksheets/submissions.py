"""Read the files that students hand in, from a folder or from a course system's zip.

`files_in` yields a FoundFile for each file, SubmittedFile parses it, and marking gives a
Submission. Nothing is unpacked onto the disk, and no more of a file is read than a worksheet can
hold.

A sheet says what a worksheet asks. A teacher's own sheet has a `plan` (its network, data and
settings), and a standard sheet has none. A paper is a sheet with one student's numbers.
"""

import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, NoReturn
from zipfile import BadZipFile, ZipFile, ZipInfo

from ...data.file_io import read_bytes
from ...experiment.course import HAND_IN, Course, Sheet, standard_sheet, tidy_name
from ...formats.json_file import DAMAGE_ERRORS, parse_file
from ...formats.links import read_query, sheet_from_query, sheet_query
from .marking import Mark, mark, score
from .paper import Paper

FORMAT, MOST_BYTES = "backprop-lab worksheet", 50_000
VERSION = 2  # a file of version 2 defines a teacher's own sheet; version 1 is for a standard sheet

# The course system Blackboard puts this date and time in each file's name, after the student's.
BLACKBOARD_ATTEMPT = r"_attempt_\d{4}(?:-\d\d){5}"
IGNORED_NAMES = (
    r"marks(-\d+)?(-tally)?\.(csv|xlsx)",  # written by an earlier marking
    rf".*{BLACKBOARD_ATTEMPT}\.txt",  # added by Blackboard
    r"(submission_)?metadata\.(yml|csv)",  # added by Gradescope
    r"index\.html",  # added by Brightspace
    r"\..*|Thumbs\.db|desktop\.ini",  # added by the operating system
)
MOST_FILES = 20_000  # in one zip
LARGEST_INNER_ZIP = 5_000_000  # bytes; a student may have zipped their own file
ZIP_ERRORS = (BadZipFile, OSError, RuntimeError, EOFError, ValueError, zlib.error, lzma.LZMAError)


def submission_header(paper: Paper) -> dict[str, str | int]:
    """Return the first fields of a student's file.

    The browser adds the answers itself, so that it can save them even if the server has gone.
    A teacher's sheet is defined by the same text as follows the ? in its link.
    """
    sheet = paper.sheet
    fields: dict[str, str | int] = {"format": FORMAT, "version": 1}
    if sheet.plan:
        fields |= {"version": VERSION, "definition": sheet_query(sheet, HAND_IN)}
    return fields | {"student": paper.student, "sheet": sheet.name}


@dataclass(eq=False)
class Submission:
    file: str
    student: str  # gets the mark; differs from paper.student if the name was corrected
    paper: Paper
    saved: str  # the time of saving, as text that sorts in order of time
    answers: dict[str, object]
    marks: list[Mark]
    flags: list[str] = field(default_factory=list)  # for the teacher to look into

    @property
    def score(self) -> int:
        return score(self.marks)

    @property
    def name_key(self) -> str:
        return self.student.casefold()  # names are compared without regard to case

    @property
    def drawn_for_key(self) -> str:
        """The name for which the paper's numbers were drawn, in a form for comparing."""
        return self.paper.student.casefold()


class SubmittedFile:
    """A student's file, before marking. The student may have altered its `claimed_sheet`."""

    def __init__(self, name: str, raw: bytes) -> None:
        content = parse_file(raw, FORMAT, VERSION, MOST_BYTES)
        # The browser adds this field if the student corrected their name after starting.
        content.setdefault("corrected_name", content.get("student"))
        types = {"student": str, "corrected_name": str, "sheet": str, "answers": dict}
        if content["version"] > 1:
            types["definition"] = str
        for key, expected_type in types.items():
            if not isinstance(content.get(key), expected_type):
                raise ValueError(f"The file is damaged: it has no {key}.")
        self.name, self._content = name, content
        self.student = tidy_name(content["corrected_name"], "student")
        tidy_name(content["student"], "student")  # refuses a bad name before the file is marked
        self.claimed_sheet = standard_sheet(content["sheet"])
        if content["version"] > 1:
            self.claimed_sheet = parse_definition(content["definition"])

    def matching_sheet(self, sheets: Sequence[Sheet]) -> Sheet | None:
        """Find the sheet of the same name. A standard sheet never matches a teacher's own."""
        claimed = self.claimed_sheet
        for sheet in sheets:
            if sheet.key == claimed.key and bool(sheet.plan) == bool(claimed.plan):
                return sheet
        return None

    def mark_against(self, sheet: Sheet) -> Submission:
        content = self._content
        paper, answers = Paper(content["student"], sheet), content["answers"]
        saved = str(content.get("saved", ""))
        return Submission(self.name, self.student, paper, saved, answers, mark(paper, answers))


@lru_cache  # all the files of a class hold the same definition
def parse_definition(query: str) -> Sheet:
    """Read the sheet from its link's text, which is complete without any teacher's Course."""
    try:
        return sheet_from_query({"worksheet": HAND_IN} | read_query(query), Course())
    except DAMAGE_ERRORS as error:
        raise ValueError(f"The file is damaged: its definition cannot be read. {error}") from None


class FoundFile(NamedTuple):
    name: str
    read: Callable[[int], bytes]  # takes a limit in bytes, and may raise ValueError


def is_ignored(name: str) -> bool:
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or bool(re.fullmatch("|".join(IGNORED_NAMES), path.name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_of_folder(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file()]


def files_in(place: Path) -> Iterator[FoundFile]:
    """Yield the files in a folder or zip. Read each one at once, while its zip is open."""
    if not place.is_dir():
        yield from files_in_zip(place, "", may_hold_zips=True)
        return
    for path in files_of_folder(place):
        name = path.relative_to(place).as_posix()
        if is_ignored(name):
            continue
        if is_zip(name):
            yield from files_in_zip(path, f"{name}/", may_hold_zips=True)
        else:
            yield FoundFile(name, partial(read_bytes, path))


def files_in_zip(
    file: Path | io.BytesIO, prefix: str, *, may_hold_zips: bool
) -> Iterator[FoundFile]:
    try:
        archive = ZipFile(file)
    except ZIP_ERRORS:
        name = prefix.rstrip("/") or str(file)
        yield FoundFile(name, partial(refuse, "It is not a sound zip file."))
        return
    with archive:
        if len(archive.infolist()) > MOST_FILES:
            raise ValueError(f"A zip may hold {MOST_FILES:,} files, and this one holds more.")
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or is_ignored(member.filename):
                continue
            found = FoundFile(prefix + member.filename, partial(read_member, archive, member))
            if may_hold_zips and is_zip(found.name):
                yield from files_in_inner_zip(found)
            else:
                yield found


def files_in_inner_zip(found: FoundFile) -> Iterator[FoundFile]:
    try:
        content = found.read(LARGEST_INNER_ZIP)
        yield from files_in_zip(io.BytesIO(content), f"{found.name}/", may_hold_zips=False)
    except ValueError as error:
        yield FoundFile(found.name, partial(refuse, str(error)))


def read_member(archive: ZipFile, member: ZipInfo, most_bytes: int) -> bytes:
    if member.file_size > most_bytes:
        raise ValueError(f"It is too large: the limit is {most_bytes / 1e6:g} MB.")
    try:
        with archive.open(member) as file:
            return file.read(most_bytes)
    except ZIP_ERRORS:
        raise ValueError("It cannot be unpacked: it is damaged, or has a password.") from None


def refuse(reason: str, most_bytes: int) -> NoReturn:
    """Stand in for the `read` of a file that cannot be read."""
    raise ValueError(reason)
