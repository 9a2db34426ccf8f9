"""The file that a student hands in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ..experiment.course import HAND_IN, Course, Sheet
from ..experiment.sheets import standard_sheet, tidy_name
from ..formats.json_file import DAMAGE, parse
from ..formats.link import read_query, sheet_from, sheet_query
from .marks import Mark, mark, score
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
