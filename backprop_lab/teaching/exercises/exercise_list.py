"""The lessons' exercises by number, with the right answers and the hints for wrong ones.

The entry point is `exercise`, at the end of the file. The questions, from which the numbers here
come, are in notebooks/. In the hints, an activity is an activation, a slope is a derivative, and a
pattern is an example.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from ...engine import validation
from ...engine.activations import sigmoid, sigmoid_derivative
from ...engine.dataset import Dataset
from ...engine.network import count_weights
from ...experiment.course import Sheet
from ...experiment.plan import Plan
from ...experiment.settings.declarations import Settings
from ...explain.explanation import Cell
from ..checker.learner_code import is_blank
from ..checker.verdict import NOT_ATTEMPTED, CheckStopped, Verdict
from ..mistakes.descriptions import DESCRIPTIONS
from ..worksheets.follow_through import FollowThrough
from ..worksheets.marking import mistaken_answers
from ..worksheets.paper import Paper
from ..worksheets.rounding import Rounding
from . import exercise_checks

# Lesson 2 works out one update of a 2-2-1 network, whose hidden units are h1 and h2.
LESSON_2_WEIGHTS = [[[0.5, -0.4], [0.3, 0.8], [-0.2, 0.1]], [[0.7], [-0.6], [0.2]]]
SIGMOID_OF_5 = float(sigmoid(np.array(5.0)))
STEEPEST = float(sigmoid_derivative(sigmoid(np.array(0.0))))  # the sigmoid's largest derivative


@dataclass(frozen=True)
class NumberCheck:
    """The check of an exercise whose answer is one number."""

    right: float
    general_hint: str  # must be true whatever the wrong answer was
    hints: Mapping[float, str] = field(default_factory=dict)  # for particular wrong answers

    def __call__(self, answer: object) -> Verdict:
        if isinstance(answer, np.ndarray) and answer.size == 1:
            answer = answer.item()
        if not isinstance(answer, Real):
            return Verdict("unsure", "The answer should be one number, without quotation marks.")
        given, is_close = float(answer), Rounding().is_close
        if is_close(given, self.right):
            return Verdict("right", "Right.")
        if given != 0 and given in [round(self.right, places) for places in (2, 3)]:
            return Verdict("wrong", "That is right as far as it goes. Give four decimal places.")
        # A particular hint is given only if no other hint fits the answer too.
        hints = {hint for wrong, hint in self.hints.items() if is_close(given, wrong)}
        if is_close(-given, self.right):
            hints.add(DESCRIPTIONS["sign"])
        return Verdict("wrong", f"Not yet. {hints.pop() if len(hints) == 1 else self.general_hint}")


def lesson_2_check(cell: Cell, general_hint: str, inputs: Sequence[float]) -> NumberCheck:
    """Make the check of one of unit h2's numbers, for the example with these inputs.

    The update is worked out as a worksheet's paper is, so the hints cover the mistakes that marking
    knows. More hints cover the confusion of h2 with another unit.
    """
    settings = Settings().changed(weights=LESSON_2_WEIGHTS, eta=0.5, alpha=0)
    plan = Plan.of(Dataset([inputs], [1]), settings)
    paper = Paper("anyone", Sheet("lesson 2", plan, personal=False))
    right, step = paper.working.value(cell), paper.working.step
    mistakes = mistaken_answers(cell, FollowThrough(paper))
    hints = {values.middle: DESCRIPTIONS[name] for name, values in mistakes if name != "wrong-unit"}
    hints[paper.working.value(cell._replace(column=0))] = "That is the figure for h1."
    if cell.kind == "delta":
        w_h1, w_h2, _ = step.weights[1][:, 0]  # into the output unit, with the bias last
        for sign in (1, -1):
            hints[sign * right * w_h1 / w_h2] = "That has h1's weight to the output, and not h2's."
        # Two of these derivatives may be nearly equal. An answer that fits both gets neither hint.
        at_h1, at_h2 = sigmoid_derivative(step.activations[1][0])
        at_output = sigmoid_derivative(step.activations[2][0, 0])
        hints[right * at_h1 / at_h2] = "That has h1's slope, and not h2's."
        hints[right * at_output / at_h2] = "That has the output's slope, and not h2's."
    return NumberCheck(right, general_hint, hints)


CHECKS: dict[str, Callable[[object], Verdict]] = {
    "1.1": NumberCheck(
        count_weights([2, 3, 1]),
        "Count the links into each hidden and output unit, and one bias weight for each of them.",
        {
            6: "That counts the units, or only the links into the hidden layer.",
            9: "That leaves out four weights: the biases, or all those into the output.",
            10: "That would leave the hidden units with no biases.",
            11: "Each unit has a bias weight of its own, and not each layer.",
            12: "That is one short. Has the output unit its bias?",
            15: "An input only passes its number on, so it has no bias.",
        },
    ),
    "4.1": NumberCheck(
        1 / (1 - 0.9),
        "Add up 1 + α + α² + …",
        {
            1.9: "That is only the second step. They go on growing.",
            5: "That is the figure for α = 0.8.",
            9: "That is what momentum adds. The step itself is there too.",
            0.1: "That is 1 − α. The step is divided by it.",
        },
    ),
    "4.2": NumberCheck(
        (1 - 0.5) / (1 - 0.8),
        "Make η / (1 − α) the same for both.",
        {
            0.4: "That is the right ratio, upside down. Less momentum needs a larger η.",
            1.6: "That keeps η × α the same. It is 1 − α that counts.",
            5: "That would do with no momentum, but α = 0.5 lengthens the steps too.",
        },
    ),
    "5.2": NumberCheck(
        SIGMOID_OF_5 * (1 - SIGMOID_OF_5),
        "First find the activity o, and then o (1 − o).",
        {
            SIGMOID_OF_5: "That is the activity. What is the slope there?",
            5 * (1 - 5): "The formula o (1 − o) takes the activity, and not the net input.",
            STEEPEST: "That is the slope at a net input of 0.",
        },
    ),
    "6.2": NumberCheck(
        math.log2(16),
        "How many patterns can n units that are on or off tell apart?",
        {n: f"So many units tell {2**n:,} patterns apart." for n in range(2, 17) if n != 4},
    ),
    "7.2": NumberCheck(
        STEEPEST**4,
        "Find the sigmoid's steepest slope. It comes in once for each layer.",
        {
            0.5**4: "0.5 is the activity at the steepest point. What is the slope there?",
            STEEPEST: "That is after one layer.",
            STEEPEST**3: "That is after three layers.",
            STEEPEST**5: "That is after five layers.",
            4 * STEEPEST: "The slopes are multiplied, and not added.",
        },
    ),
    "9.2": NumberCheck(
        1.0 * 4 / 2,
        "Find by what factor the gradient changes, and change η the other way.",
        {
            4: "That makes up for the mean of four patterns. What does losing the half do?",
            0.5: "That would do if the half were the only difference. There is a mean too.",
            8: "Losing the half makes the gradient larger, and not smaller.",
            0.25: "A mean makes the gradient smaller, so η must grow.",
        },
    ),
    "9.3": NumberCheck(
        1 / math.sqrt(400),
        "The spread of the net input is √inputs × the spread of one weight.",
        {
            1 / 400: "That is the variance. The spread is its root.",
            20: "More inputs need smaller weights, and not larger.",
            math.sqrt(3 / 400): "That is the range of a uniform start. What is its spread?",
        },
    ),
    "1.2": exercise_checks.check_nand_unit,
    "1.3": exercise_checks.check_xor_output_unit,
    "2.4": exercise_checks.check_weight_change,
    "5.1": exercise_checks.check_symmetry_breaking,
    "5.3": exercise_checks.check_unlucky_seed,
    "6.1": exercise_checks.check_hidden_activations,
    "6.3": exercise_checks.check_mirror_weights,
    "7.1": exercise_checks.check_moons_layout,
    "7.3": exercise_checks.check_mystery_mistake,
    "8.1": exercise_checks.check_standardisation,
    "8.2": exercise_checks.check_early_stopping,
    "8.3": exercise_checks.check_weight_decay,
    "9.1": exercise_checks.check_nielsens_layer,
}
# Each of these exercises asks for one number of the update, and has a general hint. The number's
# address is Cell(kind, layer, row, column), where column 1 is h2 and row 2 is the bias.
LESSON_2_CELLS = {
    "2.1": (Cell("activation", 0, 0, 1), "Use the second column of w1, and then the sigmoid."),
    "2.2": (Cell("delta", 0, 0, 1), "Multiply the delta above, h2's weight to it, and h2's slope."),
    "2.3": (Cell("change", 0, 2, 1), "Multiply η, what the bias unit sends, and h2's delta."),
}
EXERCISES = sorted([*CHECKS, *LESSON_2_CELLS, "4.3"])  # 4.3 is apart, as its check needs a seed


def check_answer(number: str, answer: object, inputs: Sequence[float], seed: int) -> Verdict:
    if number in LESSON_2_CELLS:
        cell, general_hint = LESSON_2_CELLS[number]
        check = lesson_2_check(cell, general_hint, inputs)
        return check(answer)
    if number == "4.3":
        return exercise_checks.check_fast_settings(answer, seed)
    return CHECKS[number](answer)


def exercise(
    number: str, answer: object, *, pattern: Sequence[float] = (1, 0), seed: int = 0
) -> Verdict:
    """Check an answer to one of the lessons' exercises: `exercise("1.1", 13)`.

    Lesson 2's exercises are checked for the example whose inputs are `pattern`. Exercise 4.3
    trains from `seed`, and then from each seed of the lesson's map of η and α.
    """
    number = validation.choice(str(number), "exercise", EXERCISES)
    if is_blank(answer):
        return Verdict("unsure", NOT_ATTEMPTED)
    if isinstance(answer, list | tuple) and any(part is Ellipsis for part in answer):
        return Verdict("unsure", "Replace each of the … with a number.")
    try:
        return check_answer(number, answer, pattern, seed)
    except CheckStopped as rejection:
        return rejection.verdict
    except ValueError as error:
        return Verdict("wrong", str(error))
