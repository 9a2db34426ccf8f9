"""The file that a student hands in.

Finding a class's files: in a folder, or in the zip that a course system gives.

Nothing is unpacked onto the disk, and no more is read of a file than a worksheet can hold.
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
from ...formats.json_file import DAMAGE, parse
from ...formats.links import read_query, sheet_from, sheet_query
from .marking import Mark, mark, score
from .paper import Paper

FORMAT, VERSION, MOST_BYTES = "backprop-lab worksheet", 2, 50_000


def heading(paper: Paper) -> dict[str, str | int]:
    """How the file begins. The page adds the rest, so that it can do so with no kernel."""
    sheet = paper.sheet
    begun: dict[str, str | int] = {"format": FORMAT, "version": 1}
    if sheet.plan:
        begun |= {"version": VERSION, "definition": sheet_query(sheet, HAND_IN)}
    return begun | {"student": paper.student, "sheet": sheet.name}


@dataclass(eq=False)
class Submission:
    """One file's answers, marked."""

    file: str
    student: str  # who gets the mark; the paper has the name that its numbers were drawn for
    paper: Paper
    saved: str
    answers: dict[str, object]
    marks: list[Mark]
    flags: list[str] = field(default_factory=list)  # for the teacher to look into

    @property
    def score(self) -> int:
        return score(self.marks)

    @property
    def name_key(self) -> str:
        return self.student.casefold()

    @property
    def numbers_key(self) -> str:
        return self.paper.student.casefold()

    @property
    def is_renamed(self) -> bool:
        return self.name_key != self.numbers_key


class HandedIn:
    """A file's content. The sheet that it claims to answer is only the student's word."""

    def __init__(self, file: str, raw: bytes) -> None:
        content = parse(raw, FORMAT, VERSION, MOST_BYTES)
        content.setdefault("corrected_name", content.get("student"))
        kinds = {"student": str, "corrected_name": str, "sheet": str, "answers": dict}
        if content["version"] > 1:
            kinds["definition"] = str
        for name, kind in kinds.items():
            if not isinstance(content.get(name), kind):
                raise ValueError(f"The file is damaged: it has no {name}.")
        self.file, self._content = file, content
        self.student = tidy_name(content["corrected_name"], "student")
        tidy_name(content["student"], "student")
        self.claimed = standard_sheet(content["sheet"])
        if content["version"] > 1:
            self.claimed = sheet_defined_by(content["definition"])

    def answers_one_of(self, sheets: Sequence[Sheet]) -> Sheet | None:
        """By its name. The standard sheet is never taken for a teacher's own."""
        for sheet in sheets:
            if sheet.key == self.claimed.key and bool(sheet.plan) == bool(self.claimed.plan):
                return sheet
        return None

    def marked_on(self, sheet: Sheet) -> Submission:
        content = self._content
        paper, answers = Paper(content["student"], sheet), content["answers"]
        saved = str(content.get("saved", ""))
        return Submission(self.file, self.student, paper, saved, answers, mark(paper, answers))


@lru_cache  # a whole class has the same one
def sheet_defined_by(query: str) -> Sheet:
    try:
        return sheet_from({"worksheet": HAND_IN} | read_query(query), Course())
    except DAMAGE as error:
        raise ValueError(f"The file is damaged: its definition cannot be read. {error}") from None


BLACKBOARD_ATTEMPT = r"_attempt_\d{4}(?:-\d\d){5}"  # it follows the task's and the student's names
CLUTTER = (
    r"marks(-\d+)?(-tally)?\.(csv|xlsx)",  # our own
    rf".*{BLACKBOARD_ATTEMPT}\.txt",  # Blackboard's receipts
    r"(submission_)?metadata\.(yml|csv)",  # Gradescope's
    r"index\.html",  # Brightspace's
    r"\..*|Thumbs\.db|desktop\.ini",  # the operating system's
)
MOST_FILES = 20_000  # in one zip
LARGEST_INNER_ZIP = 5_000_000  # bytes; a student may have zipped their own file
ZIP_FAULTS = (BadZipFile, OSError, RuntimeError, EOFError, ValueError, zlib.error, lzma.LZMAError)


class Found(NamedTuple):
    name: str
    read: Callable[[int], bytes]  # given the most that it may hold; it may raise a ValueError


def is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or bool(re.fullmatch("|".join(CLUTTER), path.name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_of_folder(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file()]


def files_in(place: Path) -> Iterator[Found]:
    """Each is to be read before the next is asked for."""
    if not place.is_dir():
        yield from members_of(place, "", may_hold_zips=True)
        return
    for path in files_of_folder(place):
        name = path.relative_to(place).as_posix()
        if is_clutter(name):
            continue
        if is_zip(name):
            yield from members_of(path, f"{name}/", may_hold_zips=True)
        else:
            yield Found(name, partial(read_bytes, path))


def members_of(file: Path | io.BytesIO, prefix: str, *, may_hold_zips: bool) -> Iterator[Found]:
    try:
        archive = ZipFile(file)
    except ZIP_FAULTS:
        yield Found(prefix.rstrip("/") or str(file), partial(refuse, "It is not a sound zip file."))
        return
    with archive:
        if len(archive.infolist()) > MOST_FILES:
            raise ValueError(f"A zip may hold {MOST_FILES:,} files, and this one holds more.")
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or is_clutter(member.filename):
                continue
            found = Found(prefix + member.filename, partial(read_member, archive, member))
            if may_hold_zips and is_zip(found.name):
                yield from members_of_inner(found)
            else:
                yield found


def members_of_inner(found: Found) -> Iterator[Found]:
    try:
        content = found.read(LARGEST_INNER_ZIP)
        yield from members_of(io.BytesIO(content), f"{found.name}/", may_hold_zips=False)
    except ValueError as error:
        yield Found(found.name, partial(refuse, str(error)))


def read_member(archive: ZipFile, member: ZipInfo, most: int) -> bytes:
    if member.file_size > most:
        raise ValueError(f"It is too large: the limit is {most / 1e6:g} MB.")
    try:
        with archive.open(member) as file:
            return file.read(most)
    except ZIP_FAULTS:
        raise ValueError("It cannot be unpacked: it is damaged, or has a password.") from None


def refuse(why: str, most: int) -> NoReturn:
    raise ValueError(why)
