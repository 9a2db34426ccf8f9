"""One student's paper: the weight update that a worksheet gives them, and its questions.

A Sheet says what is asked. A teacher's own sheet has a `plan` (its network, data and settings), and
the standard sheet has none. A Cell is the address of one number of the update.

The numbers come from a hash of the student's name, so marking needs only the name and the answers.
Files that were already handed in rely on `standard_update` and `personal_update`. A change to the
numbers that either one draws needs a new format version in submissions.py.
"""

import hashlib
import json
import re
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
from ...experiment.course import HAND_IN, PRACTICE, WORKSHEET_MODES, Sheet, tidy_name
from ...experiment.plan import Plan
from ...explain.backward_pass import DELTA, DERIVATIVE, has_derivative
from ...explain.equations import phases
from ...explain.explanation import Cell, Term
from ...explain.forward_pass import WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.notation import NOTATIONS, RAIZADA
from ...explain.quantities import work_out
from ...explain.weight_update import CHANGE, NEW_WEIGHT
from .rounding import Rounding

PRINTED = "printed"  # the mode of a paper that is not done on the screen
MOST_QUESTIONS = 60
MOST_DRAWS = 30  # of random weights, in search of an update with no tiny numbers
FEW_WEIGHTS = 6  # with no more weights than this, two random draws could well be the same
LABELS = {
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
    key: str  # names the answer in a submitted file, as in "delta_h1"
    label: str
    is_asked: bool  # a step that is not asked appears only in the solution

    @property
    def kind(self) -> str:
        return self.cell.kind


class Paper:
    """A worksheet with one student's numbers.

    `working` holds every exact number of the update. `steps` lists the numbers that are worked out
    on the way, and `questions` lists those of them that the student must give.
    """

    def __init__(self, student: str, sheet: Sheet, mode: str = HAND_IN) -> None:
        self.student, self.sheet = tidy_name(student, "student"), sheet
        mode = validation.choice(mode, "mode", (*WORKSHEET_MODES, PRINTED))
        # The mode is hashed too, so that a practice paper never gives away a marked one's answers.
        identity, plan = [self.student.casefold(), sheet.key, mode], sheet.plan
        if plan is None:
            step, data = standard_update(identity)
            notation = RAIZADA  # the default notation, with the examples in rows
        else:
            data, notation = plan.data, NOTATIONS[plan.settings.notation]
            if mode == PRACTICE or sheet.personal:
                step = personal_update(plan, identity, for_practice=mode == PRACTICE)
            else:
                step = first_update(plan, plan.start.weights)
        self.working = work_out(step, data, notation)
        self._terms: dict[Cell, list[Term]] = {}
        self.steps = [self._question(cell) for cell in self._cells()]
        self.questions = [step for step in self.steps if step.is_asked]
        if len(self.questions) > MOST_QUESTIONS:
            raise ValueError(
                f"That would be {len(self.questions)} answers, and a worksheet takes "
                f"{MOST_QUESTIONS}. Ask for fewer quantities, or for one pattern."
            )
        self.rounding = Rounding()
        if plan:  # a teacher's own sheet may have small answers, which need more decimal places
            cells = [question.cell for question in self.questions]
            sizes = [round(self.working.value(cell) - self.baseline(cell), 12) for cell in cells]
            self.rounding = Rounding.enough_for(sizes)
        self.working.decimals = self.rounding.places

    def baseline(self, cell: Cell) -> float:
        """Return the answer that takes no work: the old weight for a new weight, or else 0."""
        return self.working.value(WEIGHT.beside(cell)) if cell.kind == NEW_WEIGHT.kind else 0.0

    def terms_of(self, cell: Cell) -> list[Term]:
        """Return the terms that add up to a cell. They are cached, as marking asks repeatedly."""
        if cell not in self._terms:
            self._terms[cell] = self.working.quantities[cell.kind].derive(self.working, cell).terms
        return self._terms[cell]

    def solution(self) -> dict[str, str]:
        """Write out the arithmetic of every step, by the step's key."""
        lines = {}
        for step in self.steps:
            explanation = self.working.explain(step.cell)
            # A first update has no momentum, so leave out its term, or a formula's final "+ α × 0".
            terms = [term.text for term in explanation.terms if term.label != "momentum"]
            terms = [re.sub(r" \+ \S+ × 0$", "", text) for text in terms]
            lines[step.key] = f"{' + '.join(terms)} = {explanation.value_text}"
        return lines

    def _cells(self) -> list[Cell]:
        """List the cells in the order in which they are worked out."""
        working, cells = self.working, []
        examples = range(len(working.step.error))
        bias_rows = 1 if working.method.conventions.biases_learn else 0
        for kind, layer in phases(working.depth):
            if kind == CHANGE.kind and not working.shows_changes:
                kind = GRADIENT.kind
            if layer is None:  # the phase covers all the weights, starting from the output layer
                for k in reversed(range(working.depth)):
                    for j in range(working.sizes[k + 1]):
                        cells += [Cell(kind, k, i, j) for i in range(working.sizes[k] + bias_rows)]
                continue
            positions = list(product(examples, range(working.sizes[layer + 1])))
            if kind == DELTA.kind and has_derivative(working, layer):
                cells += [DERIVATIVE.at(layer, example, unit) for example, unit in positions]
            cells += [Cell(kind, layer, example, unit) for example, unit in positions]
        return cells

    def _question(self, cell: Cell) -> Question:
        working = self.working
        kind, layer, row, column = cell
        unit = working.unit_names[layer + 1][column]
        key, label = f"{kind}_{unit}", f"{LABELS[kind]} {unit}"
        if not working.quantities[kind].per_example:  # the number belongs to a weight
            sender = working.senders(layer)[row]
            key, label = f"{kind}_{sender}_{unit}", f"{LABELS[kind]} {sender} → {unit}"
        elif len(working.step.error) > 1:  # there are several examples
            key, label = f"{key}_{row + 1}", f"{label}, #{row + 1}"
        # A notation that has no weight changes asks for the gradients in their place.
        is_asked = (CHANGE.kind if kind == GRADIENT.kind else kind) in self.sheet.ask
        return Question(cell, key, label, is_asked)


def weight_from(byte: int) -> float:
    """Turn a random byte into one of ±0.2, ±0.3, …, ±0.9."""
    size = (byte // 2 % 8 + 2) / 10  # the lowest bit gives the sign, and the next three the size
    return size if byte % 2 == 0 else -size


def standard_update(identity: list[str]) -> tuple[Step, Dataset]:
    """Draw a 2-2-1 network, one example and a learning rate for the standard worksheet."""
    for attempt in count():
        # Bytes 0 to 8 give the weights, 9 and 10 the inputs, 11 the target and 12 the rate.
        digest = hashlib.sha256(json.dumps([*identity, attempt]).encode()).digest()
        weights = [weight_from(byte) for byte in digest[:9]]
        network = Network([np.reshape(weights[:6], (3, 2)), np.reshape(weights[6:], (3, 1))])
        inputs = [[0.5, 1.5, 2.0][digest[9] % 3], [-1.5, -0.5, 0.8][digest[10] % 3]]
        data = Dataset([inputs], [float(digest[11] % 2)])
        step = next(steps(network, data, eta=[0.4, 0.6, 3.0][digest[12] % 3], alpha=0))
        # A mistake in a tiny number would look like rounding. The two limits are rules of thumb.
        smallest_net = np.abs(np.hstack(step.net_inputs)).min()
        smallest_hidden_delta = np.abs(step.deltas[0]).min()
        if smallest_hidden_delta > 0.008 and smallest_net > 0.15:
            break
    return step, data


def personal_update(plan: Plan, identity: list[str], *, for_practice: bool) -> Step:
    """Draw weights for a teacher's own worksheet. The draw with the best `clarity` is kept."""
    teachers_weights, candidates = plan.start.weights, []
    size = sum(w.size for w in teachers_weights)
    for attempt in range(MOST_DRAWS):
        digest = hashlib.shake_256(json.dumps([*identity, attempt]).encode()).digest(size)
        drawn = np.array([weight_from(byte) for byte in digest])
        if for_practice and size <= FEW_WEIGHTS:
            # Marked papers draw whole tenths, so these weights cannot be the same as theirs.
            drawn = (drawn + 0.05 * np.sign(drawn)).round(2)
        step = first_update(plan, shaped_like(teachers_weights, drawn))
        if for_practice and are_equal(
            step.weights, plan.method.conventions.initial(teachers_weights)
        ):
            continue  # a practice paper must not give away the answers for the teacher's weights
        if clarity(step) == 1:
            return step
        candidates.append(step)
    return max(candidates, key=clarity)


@np.errstate(all="ignore")
def first_update(plan: Plan, weights: Layers) -> Step:
    weights, method = plan.method.conventions.initial(weights), plan.method
    memories = method.optimizer.empty_memories(weights)
    return backpropagate(weights, memories, next(plan.schedule.batches(0)), method)


def clarity(step: Step) -> float:
    """Score an update from 0 to 1, where 1 means that no net input or delta is tiny."""
    nets, deltas = np.abs(np.hstack(step.net_inputs)), np.abs(np.hstack(step.deltas))
    shares = np.hstack([nets / 0.1, deltas / 0.004]).clip(max=1)  # rules of thumb for tiny
    return round(float(shares.mean()), 6)  # so that every machine picks the same draw
