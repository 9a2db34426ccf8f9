"""Exercises whose answer is one number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from ..engine.backprop import sigmoid_slope
from ..engine.dataset import Dataset
from ..experiment.course import Sheet
from ..experiment.plan import Plan
from ..experiment.settings import Settings
from ..working.cell import Cell
from .descriptions import DESCRIPTIONS
from .following import Derivative, Following
from .paper import Paper
from .rounding import Rounding
from .slips import slips_at
from .verdict import Verdict

LESSON_2_WEIGHTS = [[[0.5, -0.4], [0.3, 0.8], [-0.2, 0.1]], [[0.7], [-0.6], [0.2]]]


@dataclass(frozen=True)
class OneNumber:
    right: float
    method: str  # it must be true whatever the answer was
    likely: Mapping[float, str] = field(default_factory=dict)  # wrong answers, and what they show

    def __call__(self, answer: object) -> Verdict:
        if isinstance(answer, np.ndarray) and answer.size == 1:
            answer = answer.item()
        if not isinstance(answer, Real):
            return Verdict("unsure", "The answer should be one number, without quotation marks.")
        given, close = float(answer), Rounding().close
        if close(given, self.right):
            return Verdict("right", "Right.")
        if given != 0 and given in [round(self.right, places) for places in (2, 3)]:
            return Verdict("wrong", "That is right as far as it goes. Give four decimal places.")
        hints = {hint for wrong, hint in self.likely.items() if close(given, wrong)}
        if close(-given, self.right):
            hints.add(DESCRIPTIONS["sign"])
        return Verdict("wrong", f"Not yet. {hints.pop() if len(hints) == 1 else self.method}")


def by_hand(cell: Cell, method: str, pattern: Sequence[float], answer: object) -> Verdict:
    """For a number of h2's in lesson 2. It knows a worksheet's slips, and mix-ups with h1."""
    settings = Settings().changed(weights=LESSON_2_WEIGHTS, eta=0.5, alpha=0)
    plan = Plan.of(Dataset([pattern], [1]), settings)
    paper = Paper("anyone", Sheet("lesson 2", plan, personal=False))
    right, step = paper.working.value(cell), paper.working.step
    slips = slips_at(cell, Following(paper, Derivative.FROM_ACTIVATION))
    likely = {
        (values.low + values.high) / 2: DESCRIPTIONS[name]
        for name, values in slips
        if name != "wrong-unit"
    }
    likely[paper.working.value(cell._replace(column=0))] = "That is the figure for h1."
    if cell.kind == "delta":
        (w_h1, w_h2, _), slopes = step.weights[1][:, 0], sigmoid_slope(step.activations[1][0])
        for sign in (1, -1):
            likely[sign * right * w_h1 / w_h2] = "That has h1's weight to the output, and not h2's."
        likely[right * slopes[0] / slopes[1]] = "That has h1's slope, and not h2's."
        # The output's slope may be nearly h1's. An answer that fits both gets neither hint.
        of_output = sigmoid_slope(step.activations[2][0, 0])
        likely[right * of_output / slopes[1]] = "That has the output's slope, and not h2's."
    return OneNumber(right, method, likely)(answer)
