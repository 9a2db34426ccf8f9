"""The mistakes that people make by hand, and the answer that each leads to."""

from collections.abc import Iterator

from ..engine.optimizers import MOMENTUM
from ..engine.units import SIGMOID
from ..working.backward import DELTA, ERROR, SLOPE, error_factor, has_slope
from ..working.cell import Cell
from ..working.forward import ACTIVATION, NET, SENDING, WEIGHT
from ..working.gradient import GRADIENT
from ..working.update import CHANGE, NEW_WEIGHT
from .following import Following, Instead, through
from .rounding import Range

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
    if student.working.method.units[cell.layer] is SIGMOID:
        yield "sigmoid-sign", through(SIGMOID.activate, net.times(-1))


def in_an_error(cell: Cell, value: Range, student: Following) -> Slips:
    squared = through(lambda error: error * error, value)
    yield "squared-error", squared
    yield "squared-error", squared.times(0.5)


def in_a_delta(cell: Cell, value: Range, student: Following) -> Slips:
    working, loss = student.working, student.working.method.loss
    if has_slope(working, cell.layer):
        yield from in_a_slope(cell, student)
    if cell.layer < working.top:
        yield from on_the_way_down(cell, student)
    elif loss.cancels_slope:
        slope = through(SIGMOID.slope, student.value(ACTIVATION.beside(cell)))
        yield "extra-slope", Range.around([a * b for a in value for b in slope])
    elif loss.delta_factor == 2:
        yield "factor-two", value.times(0.5)


def in_a_slope(cell: Cell, student: Following) -> Slips:
    unit = student.working.method.units[cell.layer]
    net, activity = student.value(NET.beside(cell)), student.value(ACTIVATION.beside(cell))
    slopes = [
        ("missing-slope", ONE),
        ("slope-of-wrong-argument", through(unit.slope, through(unit.activate, activity))),
        ("slope-of-wrong-argument", through(unit.slope, net)),
    ]
    if unit is not SIGMOID:
        slopes.append(("wrong-slope", through(SIGMOID.slope, activity)))
    for other in range(student.working.sizes[cell.layer + 1]):
        if other != cell.column:
            slopes.append(("wrong-unit", student.value(SLOPE.at(cell.layer, cell.row, other))))
    for name, slope in slopes:
        yield name, student.follows(cell, each(SLOPE.kind, slope))


def on_the_way_down(cell: Cell, student: Following) -> Slips:
    working = student.working

    def the_error(it: Cell) -> Range | None:
        if it.kind != DELTA.kind:
            return None
        return student.value(ERROR.beside(it)).times(error_factor(working).value)

    def the_new_weight(it: Cell) -> Range | None:
        return student.follows(NEW_WEIGHT.beside(it)) if it.kind == WEIGHT.kind else None

    if cell.layer == working.top - 1:
        yield "error-not-delta", student.follows(cell, the_error)
    yield "updated-weights", student.follows(cell, the_new_weight)
    yield "error-not-through-weights", student.follows(cell, each(WEIGHT.kind, ONE))


def in_a_gradient(cell: Cell, value: Range, student: Following) -> Slips:
    patterns = len(student.working.step.error)
    yield "missing-activity", student.follows(cell, each(SENDING.kind, ONE))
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
