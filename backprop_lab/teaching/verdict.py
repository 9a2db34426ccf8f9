"""What a check says."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from ..engine import display
from ..engine.matrices import Matrix

NOT_ATTEMPTED = "This is not attempted yet."
CANNOT_TELL = "This cannot be checked."
GREEN, GREY = "#009E73", "#999999"


class Comparison(NamedTuple):
    name: str
    theirs: Matrix
    right: Matrix
    given: Sequence[tuple[str, Matrix]] = ()  # from which the right one can be worked out

    def tables(self) -> list[tuple[str, Matrix]]:
        answers = [(f"Your {self.name}", self.theirs), (f"The right {self.name}", self.right)]
        return [*self.given, *answers]


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """True if the answer is right, so it works in `assert verdict, verdict.message`."""

    right: bool
    message: str
    mistakes: tuple[str, ...] = ()  # their names, if the behaviour shows them for certain
    compared: Comparison | None = None

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0] if self.mistakes else None

    @property
    def attempted(self) -> bool:
        return not self.message.startswith(NOT_ATTEMPTED)

    def __bool__(self) -> bool:
        return self.right

    def _symbol_and_colour(self) -> tuple[str, str]:
        if self.right:
            return "✓", GREEN
        if self.attempted and not self.message.startswith(CANNOT_TELL):
            return "✗", display.VERMILION
        return "○", GREY

    def __repr__(self) -> str:
        symbol, _ = self._symbol_and_colour()
        text = f"{symbol} {self.message}"
        if self.compared:
            with np.printoptions(precision=5, suppress=True):
                text += "".join(f"\n{title}:\n{values}" for title, values in self.compared.tables())
        return text

    def _repr_html_(self) -> str:
        symbol, colour = self._symbol_and_colour()
        tables = ""
        if self.compared:
            tables = "".join(display.table(*each) for each in self.compared.tables())
        return (
            f'<div style="border-left:4px solid {colour};padding:6px 12px;background:{colour}18">'
            f'<div style="white-space:pre-wrap">{symbol} {escape(self.message)}</div>{tables}</div>'
        )


def listed_hints(hints: Sequence[str]) -> str:
    if len(hints) == 1:
        return hints[0]
    return "\n• ".join([f"There are {len(hints)} things to look at.", *hints])


class Rejected(Exception):
    """Carries a verdict out of the middle of a check."""

    def __init__(self, message: str, *mistakes: str) -> None:
        self.verdict = Verdict(False, message, mistakes)
