"""Verdict, the result of checking a learner's work, and how a terminal or a notebook shows it.

A verdict may include a Comparison or some ReportTables. CheckStopped ends a check early.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

import numpy as np

from ...engine import formatting
from ...engine.matrices import Matrix

NOT_ATTEMPTED = "This is not attempted yet."
CANNOT_TELL = "This cannot be checked."

Outcome = Literal["right", "wrong", "unsure"]
# Why check_model is unsure: no gradient explains the changes, or only that of an unknown loss does.
Doubt = Literal["unexplained", "unknown loss"]

SYMBOLS = {"right": "✓", "wrong": "✗", "unsure": "○"}
COLOURS = {"right": "#009E73", "wrong": formatting.VERMILION, "unsure": "#999999"}


class Comparison(NamedTuple):
    """A learner's matrix beside the right one."""

    name: str
    actual: Matrix
    right: Matrix
    given: Sequence[tuple[str, Matrix]] = ()  # the inputs, so that it can be worked out by hand

    def tables(self) -> list[tuple[str, Matrix]]:
        answers = [(f"Your {self.name}", self.actual), (f"The right {self.name}", self.right)]
        return [*self.given, *answers]


class ReportTable(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def as_text(self) -> str:
        lines = [self.headings, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)

    def as_html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            style = "padding:2px 8px;text-align:right"
            html = "".join(f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells)
            return f"<tr>{html}</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        style = "display:inline-table;vertical-align:top;margin:8px 16px 0 0"
        return f'<table style="{style}">{row("th", self.headings)}{body}</table>'


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """What a check found. Only a "right" verdict is true, so `assert verdict` works."""

    outcome: Outcome
    message: str
    mistakes: tuple[str, ...] = ()  # the names of the mistakes that are certain
    compared: Comparison | None = None
    tables: Sequence[ReportTable] = ()
    doubt: Doubt | None = None

    @property
    def right(self) -> bool:
        return self.outcome == "right"

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0] if self.mistakes else None

    @property
    def attempted(self) -> bool:
        return not self.message.startswith(NOT_ATTEMPTED)

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        text = f"{SYMBOLS[self.outcome]} {self.message}"
        text += "".join(f"\n\n{table.as_text()}" for table in self.tables)
        if self.compared:
            with np.printoptions(precision=5, suppress=True):
                text += "".join(f"\n{title}:\n{values}" for title, values in self.compared.tables())
        return text

    def _repr_html_(self) -> str:
        symbol, colour = SYMBOLS[self.outcome], COLOURS[self.outcome]
        tables = "".join(table.as_html() for table in self.tables)
        if self.compared:
            tables += "".join(formatting.table(*table) for table in self.compared.tables())
        return (  # the 18 after the colour is its opacity, in hexadecimal
            f'<div style="border-left:4px solid {colour};padding:6px 12px;background:{colour}18">'
            f'<div style="white-space:pre-wrap">{symbol} {escape(self.message)}</div>{tables}</div>'
        )


def listed_hints(hints: Sequence[str]) -> str:
    if len(hints) == 1:
        return hints[0]
    return "\n• ".join([f"There are {len(hints)} things to look at.", *hints])


class CheckStopped(Exception):
    """This exception ends a check early, and carries the verdict to the check's entry point."""

    def __init__(self, message: str, *mistakes: str, outcome: Outcome = "wrong") -> None:
        self.verdict = Verdict(outcome, message, mistakes)


def cannot_tell(reason: str) -> CheckStopped:
    return CheckStopped(f"{CANNOT_TELL} {reason}", outcome="unsure")
