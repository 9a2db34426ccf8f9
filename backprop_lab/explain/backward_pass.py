"""The quantities of the way down, each after the function that explains it."""

import operator
from typing import NamedTuple

from ..engine.formatting import number
from .explanation import (
    Cell,
    Derivation,
    Number,
    Part,
    Term,
    digits_for,
    filled_in,
    long_sum,
    product,
)
from .forward_pass import ACTIVATION, WEIGHT
from .notation import DOWNHILL
from .worked_update import Axes, Block, Phase, Quantity, WorkedUpdate


def at_the_top(working: WorkedUpdate, k: int) -> bool:
    return k == working.top


def derive_target(working: WorkedUpdate, cell: Cell) -> Derivation:
    note = f"What the data say {working.data.target_names[cell.column]} should be"
    if working.data.scaling.scales_targets:
        note += ", after scaling"
    return working.given(cell, working.symbol(TARGET, "pj"), f"{note}.")


TARGET: Quantity = Quantity(
    "target",
    title=lambda working, k: "target",
    heading="Target of",
    axes=Axes.PATTERNS_BY_UNITS,
    value=lambda working, k: working.step.batch.targets,
    derive=derive_target,
    exists=at_the_top,
)


def compared(working: WorkedUpdate) -> tuple[Quantity, Quantity]:
    """The error is the first less the second."""
    if working.notation.error_sign == DOWNHILL:
        return TARGET, ACTIVATION
    return ACTIVATION, TARGET


def error_formula(working: WorkedUpdate) -> str:
    return " − ".join(working.symbol(quantity, "pj") for quantity in compared(working))


def derive_error(working: WorkedUpdate, cell: Cell) -> Derivation:
    first, second = compared(working)
    k, step = cell.layer, working.step
    label = f"{first.title(working, k)} − {second.title(working, k)}"
    parts: list[Part] = [working.number(first.beside(cell)), " − "]
    parts.append(working.number(second.beside(cell)))
    sse, loss = (number(x, digits_for(x, working.decimals)) for x in (step.sse, step.loss))
    return Derivation(
        f"{working.symbol(ERROR, 'pj')} = {error_formula(working)}",
        f"{working.name(first, k)} - {working.name(second, k)}",
        [Term.of(label, parts, operator.sub)],
        f"The squares of all these errors add up to an SSE of {sse}. "
        f"The loss, {working.method.loss_title}, is {loss}.",
    )


def error_sentence(working: WorkedUpdate, k: int) -> str:
    first, second = (quantity.title(working, k) for quantity in compared(working))
    return f"The error is the {first} minus the {second}: how far off, and which way."


ERROR: Quantity = Quantity(
    "error",
    title=lambda working, k: "error",
    heading="Error of",
    axes=Axes.PATTERNS_BY_UNITS,
    value=lambda working, k: working.notation.error_sign * working.step.error,
    derive=derive_error,
    exists=at_the_top,
    phase=lambda k: Phase(ERROR.kind, k),
    sentence=error_sentence,
)


def derive_slope(working: WorkedUpdate, cell: Cell) -> Derivation:
    unit, activity = working.method.units[cell.layer], working.number(ACTIVATION.beside(cell))
    spelling = unit.slope_formula
    formula = spelling.calculator.format(working.symbol(ACTIVATION, "pj")).replace(" × ", " ")
    return Derivation(
        f"{working.symbol(SLOPE, 'pj')} = {formula}",
        spelling.numpy.format(working.name(ACTIVATION, cell.layer)),
        [filled_in(f"slope of {unit.name}", spelling.calculator, activity, unit.slope)],
        "How much the unit's activity moves when its net input does.",
    )


def has_slope(working: WorkedUpdate, k: int) -> bool:
    """A loss may cancel the outputs' slopes, and units that share a total have no single one."""
    if k < working.top:
        return True
    return not working.method.loss.cancels_slope and not working.method.units[k].is_shared


SLOPE: Quantity = Quantity(
    "slope",
    title=lambda working, k: "slope",
    heading="Slope of",
    axes=Axes.PATTERNS_BY_UNITS,
    value=lambda working, k: working.method.units[k].slope(working.step.activations[k + 1]),
    derive=derive_slope,
    exists=has_slope,
    phase=lambda k: Phase(DELTA.kind, k),
    is_given_to_guessers=lambda working: True,
)


class Factor(NamedTuple):
    """What multiplies an output's error: 2 if the square is not halved, and − to turn it round."""

    value: int

    @property
    def numbers(self) -> list[Number]:
        return [] if self.value == 1 else [Number(self.value)]

    @property
    def formula(self) -> str:
        return {1: "", -1: "−", 2: "2 ", -2: "−2 "}[self.value]

    @property
    def code(self) -> str:
        return {1: "", -1: "-", 2: "2 * ", -2: "-2 * "}[self.value]


def error_factor(working: WorkedUpdate) -> Factor:
    notation = working.notation
    return Factor(notation.sign * notation.error_sign * working.method.loss.delta_factor)


def derive_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    k = cell.layer
    if k < working.top:
        return derive_hidden_delta(working, cell)
    loss, error = working.method.loss, working.number(ERROR.beside(cell))
    factor = error_factor(working)
    formula = f"{working.symbol(DELTA, 'pj')} = {factor.formula}({error_formula(working)})"
    code = f"{factor.code}{working.name(ERROR, k)}"
    if loss.cancels_slope:
        note = f"The slope of {loss.label}'s logarithm cancels the slope of the unit."
        return Derivation(formula, code, [product("error", *factor.numbers, error)], note)
    if working.method.units[k].is_shared:
        return derive_shared_delta(working, cell)
    return Derivation(
        f"{formula} {working.symbol(SLOPE, 'pj')}",
        f"{code} * {working.name(SLOPE, k)}",
        [product("error × slope", *factor.numbers, error, working.number(SLOPE.beside(cell)))],
    )


def derive_shared_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    _, k, p, _ = cell
    output, error = working.number(ACTIVATION.beside(cell)), working.number(ERROR.beside(cell))
    factor = error_factor(working)
    through = working.matrix(ERROR, k)[p] * working.matrix(ACTIVATION, k)[p]
    pairs = [(ERROR.at(k, p, m), ACTIVATION.at(k, p, m)) for m in range(len(through))]

    def term(m: int) -> Term:
        label = f"through {working.unit_names[-1][m]}"
        return product(label, Number(-factor.value), output, *map(working.number, pairs[m]))

    delta, o_j, e_j = (working.symbol(quantity, "pj") for quantity in (DELTA, ACTIVATION, ERROR))
    o_k, e_k = working.symbol(ACTIVATION, "pk"), working.symbol(ERROR, "pk")
    outputs, errors = working.name(ACTIVATION, k), working.name(ERROR, k)
    mean_error = f"({errors} * {outputs}).sum({working.notation.units_axis}, keepdims=True)"
    return Derivation(
        f"{delta} = {factor.formula}{o_j} ({e_j} − Σ_k {e_k} {o_k})",
        f"{factor.code}{outputs} * ({errors} - {mean_error})",
        [
            product("its own error", *factor.numbers, output, error),
            *long_sum(-factor.value * output.value * through, term, "output"),
        ],
        sources=[source for pair in pairs for source in pair],
    )


def weights_turned(working: WorkedUpdate, k: int) -> Block:
    """As the deltas come back through them: with no biases, and the other way round."""
    weights = working.blocks(WEIGHT, k)[0]
    name = working.notation.without_bias(weights.name) if working.has_bias_unit else weights.name
    return weights._replace(rows=range(working.sizes[k])).turned_round(name)


def derive_hidden_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    _, k, p, j = cell
    slope, in_order = working.number(SLOPE.beside(cell)), working.notation.in_order
    values = working.matrix(DELTA, k + 1)[p] * working.matrix(WEIGHT, k + 1)[j] * slope.value
    pairs = [in_order(DELTA.at(k + 1, p, m), WEIGHT.at(k + 1, j, m)) for m in range(len(values))]

    def term(m: int) -> Term:
        label = " × ".join(in_order(f"delta of {working.unit_names[k + 2][m]}", "weight"))
        return product(f"{label} × slope", *map(working.number, pairs[m]), slope)

    factors = " ".join(in_order(working.symbol(DELTA, "pk"), working.symbol(WEIGHT, "jk")))
    blame = " @ ".join(in_order(working.name(DELTA, k + 1), weights_turned(working, k + 1).name))
    return Derivation(
        f"{working.symbol(DELTA, 'pj')} = Σ_k {factors} {working.symbol(SLOPE, 'pj')}",
        f"({blame}) * {working.name(SLOPE, k)}",
        long_sum(values, term, "unit"),
        sources=[SLOPE.beside(cell), *(source for pair in pairs for source in pair)],
    )


def delta_sentence(working: WorkedUpdate, k: int) -> str:
    if k < working.top:
        return (
            f"Each {working.unit_in_words(k)} collects the deltas above it, back through the same "
            "weights, and multiplies by its own slope: that is its share of the blame."
        )
    loss = working.method.loss
    times = {1: "", -1: "minus ", 2: "twice ", -2: "minus twice "}[error_factor(working).value]
    error = f"{times}its error"
    if loss.cancels_slope:
        return f"Under {loss.label}, an output unit's delta (its blame) is simply {error}."
    return (
        f"Each output unit's delta (its blame) is {error}, scaled by how much the "
        "output would move if the net input did."
    )


DELTA: Quantity = Quantity(
    "delta",
    title=lambda working, k: "output deltas" if k == working.top else "hidden deltas",
    heading="Delta of",
    axes=Axes.PATTERNS_BY_UNITS,
    value=lambda working, k: working.notation.sign * working.step.deltas[k],
    derive=derive_delta,
    phase=lambda k: Phase(DELTA.kind, k),
    sentence=delta_sentence,
    is_often_tiny=True,
)
