"""One student's paper: the update that a worksheet gives them, and its questions."""

from itertools import product
from typing import NamedTuple

from ..engine import checks
from ..experiment.course import HAND_IN, MODES, PRACTICE, Sheet
from ..experiment.sheets import tidy_name
from ..working.backward import DELTA, SLOPE, has_slope
from ..working.cell import Cell
from ..working.forward import WEIGHT
from ..working.gradient import GRADIENT
from ..working.notation import NOTATIONS, RAIZADA
from ..working.phases import phases
from ..working.quantities import set_out
from ..working.update import CHANGE, NEW_WEIGHT
from .numbers import first_update, personal_update, standard_update
from .rounding import Rounding

PRINTED = "printed"
MOST_QUESTIONS = 60
WORDS = {
    "net": "net input of",
    "activation": "activity of",
    "error": "error of",
    "slope": "slope of",
    "delta": "delta of",
    "change": "change to",
    "gradient": "gradient for",
    "new": "new weight",
}


class Question(NamedTuple):
    cell: Cell
    key: str
    label: str
    is_asked: bool  # or it is only a step on the way

    @property
    def kind(self) -> str:
        return self.cell.kind


class Paper:
    def __init__(self, student: str, sheet: Sheet, mode: str = HAND_IN) -> None:
        self.student, self.sheet = tidy_name(student, "student"), sheet
        # Practice has other numbers than any paper that is marked, or it would be the key.
        mode = checks.choice(mode, "mode", (*MODES, PRINTED))
        identity, plan = [self.student.casefold(), sheet.key, mode], sheet.plan
        if plan is None:
            (step, data), notation = standard_update(identity), RAIZADA
        else:
            data, notation = plan.data, NOTATIONS[plan.settings.notation]
            if mode == PRACTICE:
                step = personal_update(plan, identity, for_practice=True)
            elif sheet.personal:
                step = personal_update(plan, identity)
            else:
                step = first_update(plan, plan.start.weights)
        self.working = set_out(step, data, notation)
        self.steps = [self._question(cell) for cell in self._cells()]
        self.questions = [step for step in self.steps if step.is_asked]
        self.rounding = Rounding()
        if plan:
            cells = [question.cell for question in self.questions]
            sizes = [round(self.working.value(cell) - self.start_of(cell), 12) for cell in cells]
            self.rounding = Rounding.that_shows(sizes)
        self.working.decimals = self.rounding.places
        if len(self.questions) > MOST_QUESTIONS:
            raise ValueError(
                f"That would be {len(self.questions)} answers, and a worksheet takes "
                f"{MOST_QUESTIONS}. Ask for fewer quantities, or for one pattern."
            )

    def start_of(self, cell: Cell) -> float:
        """What its number would be if nothing were worked out."""
        return self.working.value(WEIGHT.beside(cell)) if cell.kind == NEW_WEIGHT.kind else 0.0

    def _cells(self) -> list[Cell]:
        """In the order of the workbench's phases. The weights go from the output down."""
        working, cells = self.working, []
        biases = 1 if working.method.conventions.biases_learn else 0
        for kind, layer in phases(working.depth):
            if kind == CHANGE.kind and not working.shows_changes:
                kind = GRADIENT.kind
            if layer is not None:
                kinds = [kind]
                if kind == DELTA.kind and has_slope(working, layer):
                    kinds = [SLOPE.kind, kind]
                patterns, units = range(len(working.step.error)), range(working.sizes[layer + 1])
                cells += [Cell(each, layer, p, j) for each, p, j in product(kinds, patterns, units)]
                continue
            for k in reversed(range(working.depth)):
                for j in range(working.sizes[k + 1]):
                    cells += [Cell(kind, k, i, j) for i in range(working.sizes[k] + biases)]
        return cells

    def _question(self, cell: Cell) -> Question:
        working, (kind, layer, row, column) = self.working, cell
        unit = working.unit_names[layer + 1][column]
        key, label = f"{kind}_{unit}", f"{WORDS[kind]} {unit}"
        if not working.quantities[kind].by_pattern:
            sender = working.senders(layer)[row]
            key, label = f"{kind}_{sender}_{unit}", f"{WORDS[kind]} {sender} → {unit}"
        elif len(working.step.error) > 1:
            key, label = f"{key}_{row + 1}", f"{label}, #{row + 1}"
        is_asked = (CHANGE.kind if kind == GRADIENT.kind else kind) in self.sheet.ask
        return Question(cell, key, label, is_asked)

    def solution(self) -> dict[str, str]:
        """For every step, asked or not."""
        lines = {}
        for step in self.steps:
            found = self.working.explain(step.cell)
            terms = [term.text for term in found.terms if term.label != "momentum"]
            lines[step.key] = f"{' + '.join(terms)} = {found.value_text}"
        return lines
