"""The numbers on one student's paper.

They come from a hash of the student's name, so marking needs only the name and the answers. Files
already handed in rely on both recipes: a change to either needs a new format version.

One student's paper: the update that a worksheet gives them, and its questions.
"""

import hashlib
import json
from itertools import count, product
from typing import NamedTuple

import numpy as np

from ...engine import validation
from ...engine.backprop import backpropagate
from ...engine.dataset import Dataset
from ...engine.matrices import Layers, are_equal, shaped_like
from ...engine.network import Network
from ...engine.step import Step
from ...engine.train import steps
from ...experiment.course import HAND_IN, MODES, PRACTICE, Sheet, tidy_name
from ...experiment.plan import Plan
from ...explain.backward_pass import DELTA, DERIVATIVE, has_derivative
from ...explain.equations import phases
from ...explain.explanation import Cell
from ...explain.forward_pass import WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.notation import NOTATIONS, RAIZADA
from ...explain.quantities import work_out
from ...explain.weight_update import CHANGE, NEW_WEIGHT
from .rounding import Rounding

MOST_DRAWS = 30
FEW_WEIGHTS = 6  # with no more than these, two draws could well come out the same


def weight_from(byte: int) -> float:
    """From 0.2 to 0.9 in tenths, with either sign."""
    size = (byte // 2 % 8 + 2) / 10
    return size if byte % 2 == 0 else -size


def standard_update(identity: list[str]) -> tuple[Step, Dataset]:
    """Of a 2-2-1 network, with no value so tiny that a mistake would look like rounding."""
    for attempt in count():
        dice = hashlib.sha256(json.dumps([*identity, attempt]).encode()).digest()
        drawn = [weight_from(byte) for byte in dice[:9]]
        network = Network([np.reshape(drawn[:6], (3, 2)), np.reshape(drawn[6:], (3, 1))])
        pattern = [[0.5, 1.5, 2.0][dice[9] % 3], [-1.5, -0.5, 0.8][dice[10] % 3]]
        data = Dataset([pattern], [float(dice[11] % 2)])
        step = next(steps(network, data, eta=[0.4, 0.6, 3.0][dice[12] % 3], alpha=0))
        smallest_net = np.abs(np.hstack(step.net_inputs)).min()
        if np.abs(step.deltas[0]).min() > 0.008 and smallest_net > 0.15:
            break
    return step, data


@np.errstate(all="ignore")
def first_update(plan: Plan, weights: Layers) -> Step:
    weights, method = plan.method.conventions.initial(weights), plan.method
    memories = method.optimizer.empty_memories(weights)
    return backpropagate(weights, memories, next(plan.schedule.batches(0)), method)


def personal_update(plan: Plan, identity: list[str], *, for_practice: bool = False) -> Step:
    """With the teacher's patterns, and of several draws of weights, that which shows the most."""
    like, tried = plan.start.weights, []
    size = sum(w.size for w in like)
    for attempt in range(MOST_DRAWS):
        dice = hashlib.shake_256(json.dumps([*identity, attempt]).encode()).digest(size)
        drawn = np.array([weight_from(byte) for byte in dice])
        if for_practice and size <= FEW_WEIGHTS:  # the weights drawn for a marked paper are tenths
            drawn = (drawn + 0.05 * np.sign(drawn)).round(2)
        step = first_update(plan, shaped_like(like, drawn))
        if for_practice and are_equal(step.weights, plan.method.conventions.initial(like)):
            continue
        if clarity(step) == 1:
            return step
        tried.append(step)
    return max(tried, key=clarity)


def clarity(step: Step) -> float:
    """1 if no net input or delta is tiny. It is rounded, so that every machine picks alike."""
    nets, deltas = np.abs(np.hstack(step.net_inputs)), np.abs(np.hstack(step.deltas))
    shares = np.hstack([nets / 0.1, deltas / 0.004]).clip(max=1)
    return round(float(shares.mean()), 6)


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
        mode = validation.choice(mode, "mode", (*MODES, PRINTED))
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
        self.working = work_out(step, data, notation)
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
                if kind == DELTA.kind and has_derivative(working, layer):
                    kinds = [DERIVATIVE.kind, kind]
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
