"""The Worksheet widget shows one student's worksheet, and gives feedback on it in practice mode.

A Sheet says what is asked, and a Paper is that sheet with one student's own numbers.
"""

from collections.abc import Callable, Mapping, Sequence
from threading import RLock
from typing import NotRequired, TypedDict

from ...engine import validation
from ...experiment.course import PRACTICE, WORKSHEET_MODES, Sheet
from ...experiment.settings.parsing import NUMBER
from ...formats.links import on_binder, sheets_from_argument
from ...teaching.mistakes.descriptions import DESCRIPTIONS
from ...teaching.worksheets.marking import mark, score
from ...teaching.worksheets.paper import Paper
from ...teaching.worksheets.paper_text import GivenState, PartState, given_tables, parts, rules
from ...teaching.worksheets.printing import diagram_url
from ...teaching.worksheets.submissions import submission_header
from ..shared.commands import Commands, Reply
from ..shared.web_widget import Channel, ClockState, LiveBox, WebWidget, close_all

# In hand-in mode the browser cannot even ask for feedback or for the solution.
COMMANDS: Commands[Worksheet] = Commands()
PRACTICE_COMMANDS: Commands[Worksheet] = Commands()


class SheetState(TypedDict):
    mode: str
    sheet: str
    sheet_key: str  # the browser stores the answers under this key
    personal: bool  # whether each student gets different weights
    can_leave: bool
    student: str
    on_binder: bool  # whether the server is a temporary one, from the Binder service
    number: str  # a regular expression that matches a readable number
    fault: NotRequired[str]


class PaperState(TypedDict):
    student: str
    heading: dict[str, str | int]
    rules: str
    diagram: str  # the address of an image
    givens: list[GivenState]  # the tables of numbers that the student starts from
    parts: list[PartState]  # the questions


class MarkState(TypedDict):
    verdict: str
    hint: str | None


def only_sheet(given: str) -> Sheet:
    sheet, *others = sheets_from_argument(given)
    if others:
        raise ValueError(f"{given} has several worksheets. Give the link of one of them.")
    return sheet


class Worksheet(LiveBox):
    """A worksheet on one update. "practice" gives feedback, and "hand-in" gives a file to mark.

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
        self.mode = validation.choice(mode, "worksheet", WORKSHEET_MODES)
        self.sheet = sheet if isinstance(sheet, Sheet) else only_sheet(str(sheet))
        Paper("anyone", self.sheet)  # this raises an error if no paper can be made from the sheet
        super().__init__(_dom_classes=["bl", "bl-paper"])
        self._on_leaving = on_leaving
        self._commands = COMMANDS | PRACTICE_COMMANDS if mode == PRACTICE else COMMANDS
        self._state = SheetState(
            mode=mode,
            sheet=self.sheet.name,
            sheet_key=f"{mode}:{self.sheet.key}",
            personal=self.sheet.personal or mode == PRACTICE,
            can_leave=on_leaving is not None,
            student=str(student),
            on_binder=on_binder(),
            number=NUMBER.pattern,
        )
        channel = Channel(self.answer, RLock())
        self._widget = WebWidget("worksheet", channel)
        self._widget.show(self._state)
        clock = WebWidget("clock", channel)  # here the clock only reports a lost connection
        clock.show(ClockState(awake=False))
        self.children = [clock, self._widget]

    def answer(self, action: str, values: Sequence[object]) -> Reply:
        """Run the command that the browser asks for, and return its result."""
        if action == "show_again":
            self._widget.show_again()
        if action in ("ping", "show_again"):
            return None
        result, fault = None, ""
        try:
            command = self._commands[validation.choice(action, "request", self._commands)]
            result = command(self, values)
        except Exception as error:  # the error would otherwise vanish into a log
            fault = str(error)
        self._widget.show({**self._state, "fault": fault})
        return result

    @COMMANDS.add
    def paper(self, student: str) -> PaperState:
        paper = Paper(student, self.sheet, self.mode)
        return PaperState(
            student=paper.student,
            heading=submission_header(paper),
            rules=rules(paper),
            diagram=diagram_url(paper.working),
            givens=given_tables(paper),
            parts=parts(paper),
        )

    @PRACTICE_COMMANDS.add
    def feedback(
        self, student: str, answers: Mapping[str, str]
    ) -> tuple[dict[str, MarkState], str]:
        marks, states = mark(Paper(student, self.sheet, self.mode), answers), {}
        for marked in marks:
            hint = DESCRIPTIONS[marked.mistake] if marked.mistake else None
            states[marked.key] = MarkState(verdict=marked.verdict, hint=hint)
        return states, f"{score(marks)} of {len(marks)} marks"

    @PRACTICE_COMMANDS.add
    def solution(self, student: str) -> dict[str, str]:
        return Paper(student, self.sheet, self.mode).solution()

    @COMMANDS.add
    def leave(self) -> None:
        if self._on_leaving:
            self._on_leaving()

    def close(self) -> None:
        if self.comm is not None:
            close_all([*self.children, self.layout])
        super().close()

    def __repr__(self) -> str:
        return f"[Live in a running notebook: a worksheet, in {self.mode} mode]"
