"""Marking one paper.

An answer earns its mark if it is right, or if it follows from the student's own earlier answers.

There is one rule against guessing: a zero that follows from a mistake earns its mark only if the
paper has more different numbers than mistakes. So a single mistake costs a single mark, and a sheet
of zeros gets nothing for being consistent.

The mistakes that people make by hand, and the answer that each leads to.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...engine.activations import SIGMOID
from ...engine.optimizers import MOMENTUM
from ...experiment.settings.parsing import read_number
from ...explain.backward_pass import DELTA, DERIVATIVE, ERROR, has_derivative, upstream_of_outputs
from ...explain.explanation import Cell
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.weight_update import CHANGE, NEW_WEIGHT
from .follow_through import Derivative, Following, Instead, through
from .paper import Paper
from .rounding import Range

# "follows" is from an earlier wrong answer. "unearned" is a zero that the rule above refuses.
Result = Literal["right", "follows", "unearned", "wrong", "blank", "unreadable"]
NEAR = 0.05  # within this share of the right answer, a mistake is put down to rounding


class Mark(NamedTuple):
    key: str
    verdict: Result
    mistake: str | None = None
    size: float | None = None  # of the answer, without its sign; for a new weight, of its change

    @property
    def earned(self) -> int:
        return 1 if self.verdict in ("right", "follows") else 0

    @property
    def is_zero(self) -> bool:
        return self.size == 0


@np.errstate(all="ignore")  # an absurd answer may overflow on its way through the later ones
def mark(paper: Paper, answers: Mapping[str, object]) -> list[Mark]:
    every_way = [Following(paper, derivative) for derivative in Derivative]
    student = every_way[0]
    ways = [student]  # the others are tried only once an activation has been wrong
    rounding, marks, mistakes = paper.rounding, [], 0
    for cell, key, _, _ in paper.questions:
        text = str(answers.get(key, "")).strip()
        try:
            number = read_number(text)
        except ValueError:
            marks.append(Mark(key, "unreadable" if text else "blank"))
            continue
        start = paper.start_of(cell)
        size = abs(number - start) if abs(number - start) >= rounding.next_to_nothing else 0.0
        if rounding.close(number, paper.working.value(cell), start):
            marks.append(Mark(key, "right", size=size))
        elif any(rounding.accepts(number, way.follows(cell), start) for way in ways):
            # With no mistake before it, only rounding has crept in.
            marks.append(Mark(key, "follows" if mistakes else "right", size=size))
        else:
            marks.append(Mark(key, "wrong", _mistake_in(paper, cell, number, student), size))
            mistakes += 1
            if cell.kind == ACTIVATION.kind:
                ways = every_way
        written = rounding.stands_for(text)
        for way in every_way:
            way.write(cell, written)

    different_numbers = {each.size for each in marks} - {None}
    if len(different_numbers) > mistakes:
        return marks
    return [_without_free_mark(each) for each in marks]


def score(marks: Sequence[Mark]) -> int:
    return sum(each.earned for each in marks)


def _without_free_mark(given: Mark) -> Mark:
    if given.verdict == "follows" and given.is_zero:
        return given._replace(verdict="unearned")
    return given


def _mistake_in(paper: Paper, cell: Cell, number: float, student: Following) -> str | None:
    """The name of the known mistake that gives this number, if exactly one does."""
    start = paper.start_of(cell)
    slips = slips_at(cell, student)
    names = {name for name, values in slips if paper.rounding.accepts(number, values, start)}
    expected = student.follows(cell).low
    if not names and abs(number - expected) < NEAR * abs(expected - start):
        return "rounding"
    return names.pop() if len(names) == 1 else None


ONE, ZERO = Range(1.0, 1.0), Range(0.0, 0.0)

Slips = Iterator[tuple[str, Range]]


def slips_at(cell: Cell, student: Following) -> Slips:
    value = student.follows(cell)
    yield "sign", value.times(-1)
    for factor in (0.01, 0.1, 10, 100):
        if not student.rounding.accepts(0, value.times(factor)):  # 0 has no digits to be right
            yield "decimal-point", value.times(factor)
    yield from SLIPS[cell.kind](cell, value, student)


def each(kind: str, values: Range) -> Instead:
    return lambda cell: values if cell.kind == kind else None


def in_a_net_input(cell: Cell, value: Range, student: Following) -> Slips:
    if student.working.has_biases:
        is_bias = student.working.is_bias
        yield "forgot-bias", student.follows(cell, lambda it: ZERO if is_bias(it) else None)


def in_an_activity(cell: Cell, value: Range, student: Following) -> Slips:
    net = student.value(NET.beside(cell))
    yield "no-sigmoid", net
    if student.working.method.activation_functions[cell.layer] is SIGMOID:
        yield "sigmoid-sign", through(SIGMOID.activate, net.times(-1))


def in_an_error(cell: Cell, value: Range, student: Following) -> Slips:
    squared = through(lambda error: error * error, value)
    yield "squared-error", squared
    yield "squared-error", squared.times(0.5)


def in_a_delta(cell: Cell, value: Range, student: Following) -> Slips:
    working, loss = student.working, student.working.method.loss
    if has_derivative(working, cell.layer):
        yield from in_a_slope(cell, student)
    if cell.layer < working.top:
        yield from on_the_way_down(cell, student)
    elif loss.cancels_derivative:
        slope = through(SIGMOID.derivative_from, student.value(ACTIVATION.beside(cell)))
        yield "extra-slope", Range.around([a * b for a in value for b in slope])
    elif loss.error_factor == 2:
        yield "factor-two", value.times(0.5)


def in_a_slope(cell: Cell, student: Following) -> Slips:
    unit = student.working.method.activation_functions[cell.layer]
    net, activity = student.value(NET.beside(cell)), student.value(ACTIVATION.beside(cell))
    wrong_arguments = [through(unit.activate, activity), net]
    if unit.derivative_formula.uses("net"):
        wrong_arguments = [activity]
    slopes = [("missing-slope", ONE)]
    for argument in wrong_arguments:
        slopes.append(("slope-of-wrong-argument", through(unit.derivative_from, argument)))
    if unit is not SIGMOID:
        slopes.append(("wrong-slope", through(SIGMOID.derivative_from, activity)))
    for other in range(student.working.sizes[cell.layer + 1]):
        if other != cell.column:
            slopes.append(("wrong-unit", student.value(DERIVATIVE.at(cell.layer, cell.row, other))))
    for name, slope in slopes:
        yield name, student.follows(cell, each(DERIVATIVE.kind, slope))


def on_the_way_down(cell: Cell, student: Following) -> Slips:
    working = student.working

    def the_error(it: Cell) -> Range | None:
        if it.kind != DELTA.kind:
            return None
        upstream, factor = upstream_of_outputs(working)
        return student.value(upstream.beside(it)).times(factor.value)

    def the_new_weight(it: Cell) -> Range | None:
        return student.follows(NEW_WEIGHT.beside(it)) if it.kind == WEIGHT.kind else None

    if cell.layer == working.top - 1:
        yield "error-not-delta", student.follows(cell, the_error)
    yield "updated-weights", student.follows(cell, the_new_weight)
    yield "error-not-through-weights", student.follows(cell, each(WEIGHT.kind, ONE))


def in_a_gradient(cell: Cell, value: Range, student: Following) -> Slips:
    patterns = len(student.working.step.error)
    yield "missing-activity", student.follows(cell, each(LAYER_INPUT.kind, ONE))
    if student.working.method.conventions.takes_mean:
        yield "sum-not-mean", value.times(patterns)
    else:
        yield "mean-not-sum", value.times(1 / patterns)


def in_a_change(cell: Cell, value: Range, student: Following) -> Slips:
    method = student.working.method
    yield "returns-weights", value.plus(student.value(WEIGHT.beside(cell)))
    if method.eta:
        yield "missing-rate", value.times(1 / float(method.eta))
    if method.optimizer is MOMENTUM:
        yield from in_a_gradient(cell, value, student)


def in_a_new_weight(cell: Cell, value: Range, student: Following) -> Slips:
    old, eta = student.value(WEIGHT.beside(cell)), float(student.working.method.eta)
    change = value.plus(old.times(-1))
    yield "unchanged", old
    yield "returns-change", change
    yield "sign", old.plus(change.times(-1))
    if eta:
        yield "missing-rate", old.plus(change.times(1 / eta))


SLIPS = {
    NET.kind: in_a_net_input,
    ACTIVATION.kind: in_an_activity,
    ERROR.kind: in_an_error,
    DELTA.kind: in_a_delta,
    GRADIENT.kind: in_a_gradient,
    CHANGE.kind: in_a_change,
    NEW_WEIGHT.kind: in_a_new_weight,
}
