"""The pages of the workbench, and what each shows."""

from enum import StrEnum, auto
from typing import NamedTuple

ANSWERS = "answers"  # stands for whichever picture of the answers suits the data
FORM = "try-it"


class Numbers(StrEnum):
    """How the matrices are set out."""

    NONE = auto()
    ROW = auto()  # the main ones
    ONE = auto()  # equation
    ALL = auto()


class Page(NamedTuple):
    tab: str
    pictures: tuple[str, ...]
    numbers: Numbers = Numbers.NONE


WATCH, WORK_IT_OUT, OVER_TIME, NEW_INPUT = "Watch", "Work it out", "Over time", "A new input"
PAGES = {
    WATCH: Page(WATCH, ("network", ANSWERS, "error"), Numbers.ROW),
    WORK_IT_OUT: Page(WORK_IT_OUT, ("network", "error"), Numbers.ONE),
    "Hidden units": Page("Inside", ("units", "hidden", "error")),
    "Error surface": Page("Inside", ("landscape", "gradients", "error")),
    OVER_TIME: Page("Inside", ("traces",), Numbers.ROW),
    "Many starts": Page("Many runs", ("starts", "histogram", "by-hidden")),
    "Maps": Page("Many runs", ("map", "start-map", "error")),
    NEW_INPUT: Page("Try it", (FORM, "network", ANSWERS)),
    "Scores": Page("Try it", ("scores", "outputs", "confusion")),
}
TABS = list(dict.fromkeys(page.tab for page in PAGES.values()))


def pages_under(tab: str) -> list[str]:
    return [name for name, page in PAGES.items() if page.tab == tab]
