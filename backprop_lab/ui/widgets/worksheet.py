"""The worksheet on the screen."""

from collections.abc import Callable, Mapping, Sequence
from threading import RLock

from ...engine import checks
from ...experiment.course import MODES, PRACTICE, Sheet
from ...experiment.text import NUMBER
from ...formats.address import on_binder
from ...formats.link import sheets_given
from ...teaching.paper import Paper
from ..panels.paper import MarkState, PaperState, feedback, paper_state
from .closing import close_all
from .in_a_cell import LiveBox
from .web import Channel, WebWidget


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
        self.mode = checks.choice(mode, "worksheet", MODES)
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
            result = self._commands[checks.choice(action, "request", self._commands)](*values)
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
