"""Mark one paper, and name the mistake behind each wrong answer. Start reading at `mark`.

A paper asks for the numbers of one weight update. A Cell is the address of one number, and
`NET.beside(cell)` is the net input at the same place. `paper.working` holds the exact numbers, and
a FollowThrough holds those that follow from the student's answers, as intervals for rounding.

An answer earns its mark if it is right, or if it follows from the student's own earlier answers.

There is one rule against guessing: a zero that follows from a mistake earns its mark only if the
paper has more different numbers than mistakes. So a single mistake costs a single mark, and a paper
of zeros gets nothing for being consistent.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...engine.activations import SIGMOID, sigmoid, sigmoid_derivative
from ...engine.matrices import Matrix
from ...experiment.settings.parsing import read_number
from ...explain.backward_pass import DELTA, DERIVATIVE, ERROR, has_derivative, upstream_of_outputs
from ...explain.explanation import Cell
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.weight_update import CHANGE, NEW_WEIGHT
from .follow_through import DerivativeSource, FollowThrough, Substitution
from .paper import Paper
from .rounding import Interval

ROUNDING_ERROR = 0.05  # a wrong answer with a smaller relative error is blamed on rounding
ONE, ZERO = Interval(1.0, 1.0), Interval(0.0, 0.0)

# Each item is a mistake's name (see mistakes/descriptions.py) and the answer that it leads to.
type MistakenAnswers = Iterator[tuple[str, Interval]]


class Mark(NamedTuple):
    key: str  # of the question whose answer was marked
    # "follows" means that the answer follows from an earlier wrong answer.
    # "unearned" is a zero that the rule against guessing refuses.
    verdict: Literal["right", "follows", "unearned", "wrong", "blank", "unreadable"]
    mistake: str | None = None  # the known mistake behind a wrong answer, if one was recognised
    # The answer's size, or for a new weight the size of its change. None if there is no number.
    size: float | None = None

    @property
    def earned(self) -> int:
        return 1 if self.verdict in ("right", "follows") else 0

    @property
    def is_zero_after_mistake(self) -> bool:
        return self.verdict == "follows" and self.size == 0


@np.errstate(all="ignore")  # an absurd answer may overflow in the calculations that follow from it
def mark(paper: Paper, answers: Mapping[str, object]) -> list[Mark]:
    """Mark every question. `answers` maps each question's key to the text that was typed."""
    # A derivative is normally computed from the activation, which is the first DerivativeSource.
    # The other ways to compute it are accepted only after a wrong activation.
    all_ways = [FollowThrough(paper, source) for source in DerivativeSource]
    student = all_ways[0]
    accepted_ways = [student]
    rounding, marks, mistakes = paper.rounding, [], 0
    for cell, key, _, _ in paper.questions:
        text = str(answers.get(key, "")).strip()
        try:
            answer = read_number(text)
        except ValueError:
            marks.append(Mark(key, "unreadable" if text else "blank"))
            continue
        baseline = paper.baseline(cell)
        size = abs(answer - baseline)
        if size < rounding.negligible:
            size = 0.0
        if rounding.is_close(answer, paper.working.value(cell), baseline):
            marks.append(Mark(key, "right", size=size))
        elif any(rounding.accepts(answer, way.expected(cell), baseline) for way in accepted_ways):
            # If no mistake came before, the answer differs from the exact one only by rounding.
            marks.append(Mark(key, "follows" if mistakes else "right", size=size))
        else:
            marks.append(Mark(key, "wrong", name_mistake(cell, answer, student), size))
            mistakes += 1
            if cell.kind == ACTIVATION.kind:
                accepted_ways = all_ways
        written = rounding.before_rounding(answer, text)
        for way in all_ways:
            way.write(cell, written)

    # Apply the rule against guessing.
    different_numbers = {result.size for result in marks if result.size is not None}
    if len(different_numbers) > mistakes:
        return marks
    return [
        result._replace(verdict="unearned") if result.is_zero_after_mistake else result
        for result in marks
    ]


def score(marks: Sequence[Mark]) -> int:
    return sum(result.earned for result in marks)


def name_mistake(cell: Cell, answer: float, student: FollowThrough) -> str | None:
    """Return the name of the known mistake that gives this answer, if exactly one does."""
    rounding, baseline = student.paper.rounding, student.paper.baseline(cell)
    candidates = mistaken_answers(cell, student)
    names = {name for name, values in candidates if rounding.accepts(answer, values, baseline)}
    if names:
        return names.pop() if len(names) == 1 else None
    expected = student.expected(cell).low
    is_near = abs(answer - expected) < ROUNDING_ERROR * abs(expected - baseline)
    return "rounding" if is_near else None


def mistaken_answers(cell: Cell, student: FollowThrough) -> MistakenAnswers:
    """Yield the mistakes that people make by hand in this cell, each with its answer."""
    expected = student.expected(cell)
    yield "sign", expected.times(-1)
    for factor in (0.01, 0.1, 10, 100):
        # An answer of 0 has no digits that could show a misplaced decimal point.
        if not student.paper.rounding.accepts(0, expected.times(factor)):
            yield "decimal-point", expected.times(factor)
    yield from MISTAKES_BY_KIND[cell.kind](cell, expected, student)


def replace_all(kind: str, values: Interval) -> Substitution:
    """Put `values` in place of every number of this kind. ONE leaves a factor out."""
    return lambda cell: values if cell.kind == kind else None


def net_input_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    def without_bias(source: Cell) -> Interval | None:
        return ZERO if student.working.is_bias(source) else None

    if student.working.has_biases:
        yield "forgot-bias", student.expected(cell, without_bias)


def activation_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    net = student.value(NET.beside(cell))
    yield "no-sigmoid", net
    if student.working.method.activation_functions[cell.layer] is SIGMOID:
        yield "sigmoid-sign", net.times(-1).map(sigmoid)


def error_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    squared = expected.map(np.square)
    yield "squared-error", squared
    yield "squared-error", squared.times(0.5)


def delta_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    working, loss = student.working, student.working.method.loss
    if has_derivative(working, cell.layer):
        for name, derivative in mistaken_derivatives(cell, student):
            yield name, student.expected(cell, replace_all(DERIVATIVE.kind, derivative))
    if cell.layer < working.top:  # `top` is the output layer
        yield from hidden_delta_mistakes(cell, student)
    elif loss.cancels_derivative:
        derivative = student.value(ACTIVATION.beside(cell)).map(sigmoid_derivative)
        yield "extra-slope", Interval.around([a * b for a in expected for b in derivative])
    elif loss.error_factor == 2:  # the squared error has no ½, so its derivative has a 2
        yield "factor-two", expected.times(0.5)


def mistaken_derivatives(cell: Cell, student: FollowThrough) -> MistakenAnswers:
    """Yield the numbers that a student may use in place of a unit's derivative."""
    function = student.working.method.activation_functions[cell.layer]
    net, activation = student.value(NET.beside(cell)), student.value(ACTIVATION.beside(cell))
    yield "missing-slope", ONE

    def formula_at(argument: Matrix) -> Matrix:
        """Work out the derivative's printed formula with this in place of its usual argument."""
        if function.derivative_formula.uses("net"):
            return function.derivative(argument, function.activate(argument))
        return function.derivative(argument, argument)

    if function.derivative_formula.uses("net"):
        wrong_arguments = [activation]
    else:
        wrong_arguments = [net, activation.map(function.activate)]
    for argument in wrong_arguments:
        yield "slope-of-wrong-argument", argument.map(formula_at)
    if function is not SIGMOID:
        yield "wrong-slope", activation.map(sigmoid_derivative)
    for other_unit in range(student.working.sizes[cell.layer + 1]):
        if other_unit != cell.column:
            yield "wrong-unit", student.value(DERIVATIVE.at(cell.layer, cell.row, other_unit))


def hidden_delta_mistakes(cell: Cell, student: FollowThrough) -> MistakenAnswers:
    def error_for_delta(source: Cell) -> Interval | None:
        if source.kind != DELTA.kind:
            return None
        upstream, factor = upstream_of_outputs(student.working)
        return student.value(upstream.beside(source)).times(factor.value)

    def new_weight_for_old(source: Cell) -> Interval | None:
        return student.expected(NEW_WEIGHT.beside(source)) if source.kind == WEIGHT.kind else None

    if cell.layer == student.working.top - 1:
        yield "error-not-delta", student.expected(cell, error_for_delta)
    yield "updated-weights", student.expected(cell, new_weight_for_old)
    yield "error-not-through-weights", student.expected(cell, replace_all(WEIGHT.kind, ONE))


def gradient_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    batch_size = len(student.working.step.error)
    yield "missing-activity", student.expected(cell, replace_all(LAYER_INPUT.kind, ONE))
    if student.working.method.conventions.takes_mean:
        yield "sum-not-mean", expected.times(batch_size)
    else:
        yield "mean-not-sum", expected.times(1 / batch_size)


def change_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    method = student.working.method
    yield "returns-weights", expected.plus(student.value(WEIGHT.beside(cell)))
    if method.eta:
        yield "missing-rate", expected.times(1 / float(method.eta))
    if method.optimizer.is_plain_momentum:  # only then is the change proportional to the gradient
        yield from gradient_mistakes(cell, expected, student)


def new_weight_mistakes(cell: Cell, expected: Interval, student: FollowThrough) -> MistakenAnswers:
    old, eta = student.value(WEIGHT.beside(cell)), float(student.working.method.eta)
    change = expected.plus(old.times(-1))
    yield "unchanged", old
    yield "returns-change", change
    yield "sign", old.plus(change.times(-1))
    if eta:
        yield "missing-rate", old.plus(change.times(1 / eta))


MISTAKES_BY_KIND = {
    NET.kind: net_input_mistakes,
    ACTIVATION.kind: activation_mistakes,
    ERROR.kind: error_mistakes,
    DELTA.kind: delta_mistakes,
    GRADIENT.kind: gradient_mistakes,
    CHANGE.kind: change_mistakes,
    NEW_WEIGHT.kind: new_weight_mistakes,
}
