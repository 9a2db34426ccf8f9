"""A worksheet's paper, and the feedback on it."""

from collections.abc import Mapping
from typing import TypedDict

from ...teaching.descriptions import DESCRIPTIONS
from ...teaching.diagram import diagram_address
from ...teaching.handing_in import heading
from ...teaching.marks import mark, score
from ...teaching.paper import Paper
from ...teaching.setting_out import GivenState, PartState, givens, parts, rules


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
