"""A worksheet's paper, and the feedback on it.

The worksheet on the screen.
"""

from collections.abc import Callable, Mapping, Sequence
from threading import RLock
from typing import TypedDict

from ...engine import validation
from ...experiment.course import MODES, PRACTICE, Sheet
from ...experiment.settings.parsing import NUMBER
from ...formats.links import on_binder, sheets_given
from ...teaching.mistakes.descriptions import DESCRIPTIONS
from ...teaching.worksheets.marking import mark, score
from ...teaching.worksheets.paper import Paper
from ...teaching.worksheets.paper_text import GivenState, PartState, givens, parts, rules
from ...teaching.worksheets.printing import diagram_address
from ...teaching.worksheets.submissions import heading
from ..shared.web_widget import Channel, LiveBox, WebWidget, close_all


class PaperState(TypedDict):
    student: str
    heading: dict[str, str | int]
    rules: str
    diagram: str  # an image's address
    givens: list[GivenState]
    parts: list[PartState]


class MarkState(TypedDict):
    verdict: str
    hint: str | None


def paper_state(paper: Paper) -> PaperState:
    return PaperState(
        student=paper.student,
        heading=heading(paper),
        rules=rules(paper),
        diagram=diagram_address(paper.working),
        givens=givens(paper),
        parts=parts(paper),
    )


def feedback(paper: Paper, answers: Mapping[str, str]) -> tuple[dict[str, MarkState], str]:
    marks = mark(paper, answers)
    shown = {
        each.key: MarkState(
            verdict=each.verdict, hint=DESCRIPTIONS[each.mistake] if each.mistake else None
        )
        for each in marks
    }
    return shown, f"{score(marks)} of {len(marks)} marks"


def only_sheet(given: str) -> Sheet:
    sheet, *others = sheets_given(given)
    if others:
        raise ValueError(f"{given} has several worksheets. Give the link of one of them.")
    return sheet


class Worksheet(LiveBox):
    """One update by hand. "practice" gives feedback; "hand-in" gives a file to be marked.

    `sheet` is the name of a standard sheet, a worksheet's link, or a course file with one in it.
    """

    def __init__(
        self,
        mode: str = "practice",
        *,
        student: str = "",
        sheet: str | Sheet = "1",
        on_leaving: Callable[[], object] | None = None,
    ) -> None:
        self.mode = validation.choice(mode, "worksheet", MODES)
        self.sheet = sheet if isinstance(sheet, Sheet) else only_sheet(str(sheet))
        Paper("anyone", self.sheet)  # it may refuse
        super().__init__(_dom_classes=["bl", "bl-paper"])
        self._commands: dict[str, Callable[..., object]] = {"paper": self._paper}
        if mode == PRACTICE:  # in hand-in mode the page is not even able to ask
            self._commands |= {"feedback": self._feedback, "solution": self._solution}
        if on_leaving:
            self._commands["leave"] = on_leaving
        self._state = {
            "mode": mode,
            "sheet": self.sheet.name,
            "sheet_key": f"{mode}:{self.sheet.key}",
            "personal": self.sheet.personal or mode == PRACTICE,
            "can_leave": on_leaving is not None,
            "student": str(student),
            "on_binder": on_binder(),
            "number": NUMBER.pattern,
        }
        channel = Channel(self.answer, RLock())
        self._page = WebWidget("worksheet", channel)
        self._page.show(self._state)
        clock = WebWidget("clock", channel)  # it asks for no frames, but tells of a lost connection
        clock.show({"awake": False})
        self.children = [clock, self._page]

    def answer(self, action: str, values: Sequence[object]) -> object:
        if action == "show_again":
            self._page.show_again()
        if action in ("ping", "show_again"):
            return None
        result, fault = None, ""
        try:
            result = self._commands[validation.choice(action, "request", self._commands)](*values)
        except Exception as error:  # it would otherwise vanish into a log
            fault = str(error)
        self._page.show({**self._state, "fault": fault})
        return result

    def _paper(self, student: str) -> PaperState:
        return paper_state(Paper(student, self.sheet, self.mode))

    def _feedback(
        self, student: str, answers: Mapping[str, str]
    ) -> tuple[dict[str, MarkState], str]:
        return feedback(Paper(student, self.sheet, self.mode), answers)

    def _solution(self, student: str) -> dict[str, str]:
        return Paper(student, self.sheet, self.mode).solution()

    def close(self) -> None:
        if self.comm is not None:
            close_all([*self.children, self.layout])
        super().close()

    def __repr__(self) -> str:
        return f"[Live in a running notebook: a worksheet, in {self.mode} mode]"
