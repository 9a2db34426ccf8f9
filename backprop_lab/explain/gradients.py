"""The gradient of the loss, and its check by finite differences. Start at `derive_gradient`.

`working` holds one update in one book's notation. Its `notation.sign` is DOWNHILL (1) if the book
shows the negative gradient, and otherwise −1. k is a layer, p is an example, and a weight runs from
unit i to unit j.
"""

import math

import numpy as np

from ..engine.backprop import forward
from ..engine.formatting import number
from ..engine.step import Step, loss_of
from .backward_pass import DELTA
from .explanation import WHOLE_COLUMN, Cell, Derivation, Number, Term, long_sum, product
from .forward_pass import LAYER_INPUT, WEIGHT
from .notation import DOWNHILL, Bias
from .worked_update import Axes, Quantity, WorkedUpdate, while_changing

FINITE_DIFFERENCE = 1e-5  # how far the weight is moved each way
AGREEMENT = 1e-3  # a larger relative difference from the numerical gradient needs a remark


def numerical_negative_gradient(step: Step, layer: int, row: int, column: int) -> float:
    """Measure −∂loss/∂w for one weight by central finite differences."""

    def loss_after(step_size: float) -> float:
        weights = [w.copy() for w in step.weights]
        weights[layer][row, column] += step_size
        values = forward(weights, step.batch.patterns, step.method.activation_functions)
        return loss_of(weights, values, step.batch.targets, step.method)

    fall = loss_after(-FINITE_DIFFERENCE) - loss_after(FINITE_DIFFERENCE)
    return fall / (2 * FINITE_DIFFERENCE)


def gradient_terms(working: WorkedUpdate, cell: Cell, factors: list[Number]) -> Derivation:
    """Explain one weight's gradient as a sum over examples and penalties.

    Every term is multiplied by `factors`, so that the same sum can explain η × the gradient.
    """
    _, k, i, j = cell
    conventions = working.method.conventions
    code = gradient_code(working, cell)
    if working.is_bias(cell) and not conventions.biases_learn:
        note = "The biases are fixed, so nothing pulls on them."
        return Derivation("0", code, [product("fixed", Number(0.0))], note)

    terms = [*example_terms(working, cell, factors), *penalty_terms(working, cell, factors)]
    sources = [DELTA.at(k, WHOLE_COLUMN, j)]
    if not working.is_separate_bias(cell):
        sources.insert(0, LAYER_INPUT.at(k, WHOLE_COLUMN, i))
    if conventions.has_penalty:
        sources.append(WEIGHT.beside(cell))

    analytic = working.value(GRADIENT.beside(cell))
    numerical = working.notation.sign * numerical_negative_gradient(working.step, k, i, j)
    name = "Downhill slope" if working.notation.sign == DOWNHILL else "Gradient"
    note = (
        f"{name}: {number(analytic)} by backprop, "
        f"{number(numerical)} by nudging it ±{FINITE_DIFFERENCE:.5f}."
    )
    if abs(analytic - numerical) > AGREEMENT * abs(analytic):
        note += " Nudging is rough where the slope is tiny or has a corner."
    return Derivation(gradient_formula(working, cell), code, terms, note, sources, numerical)


def example_terms(working: WorkedUpdate, cell: Cell, factors: list[Number]) -> list[Term]:
    _, k, i, j = cell
    divisor = len(working.step.error) if working.method.conventions.takes_mean else 1

    def term(p: int) -> Term:
        label = f"pattern {working.example_label(p)}"
        delta = working.number(DELTA.at(k, p, j))
        if working.is_separate_bias(cell):  # a bias vector has no input to multiply by
            return product(label, *factors, delta, divisor=divisor)
        first, second = working.notation.in_order(working.number(LAYER_INPUT.at(k, p, i)), delta)
        return product(label, *factors, first, second, divisor=divisor)

    values = working.matrix(LAYER_INPUT, k)[:, i] * working.matrix(DELTA, k)[:, j]
    scale = math.prod(factor.value for factor in factors) / divisor
    return long_sum(scale * values, term, "pattern")


def penalty_terms(working: WorkedUpdate, cell: Cell, factors: list[Number]) -> list[Term]:
    conventions, weight = working.method.conventions, working.number(WEIGHT.beside(cell))
    direction = -working.notation.sign  # −1 where the negative gradient is shown
    terms = []
    if conventions.weight_decay:
        terms.append(
            product("decay", *factors, Number(direction * conventions.weight_decay), weight)
        )
    if conventions.l1:
        sign = Number(float(np.sign(weight.value)))
        terms.append(product("L1 × sign", *factors, Number(direction * conventions.l1), sign))
    return terms


def gradient_formula(working: WorkedUpdate, cell: Cell) -> str:
    conventions, notation = working.method.conventions, working.notation
    delta, weight = working.symbol(DELTA, "pj"), working.weight_symbol(WEIGHT, cell)
    formula = "Σ_p " + " ".join(notation.in_order(working.symbol(LAYER_INPUT, "pi"), delta))
    if working.is_separate_bias(cell):
        formula = f"Σ_p {delta}"
    if conventions.takes_mean:
        formula += " / n"
    plus = "−" if notation.sign == DOWNHILL else "+"
    if conventions.weight_decay:
        formula += f" {plus} λ {weight}"
    if conventions.l1:
        formula += f" {plus} λ_1 sign({weight})"
    return formula


def gradient_code(working: WorkedUpdate, cell: Cell) -> str:
    """Write the numpy that computes the whole matrix in which this cell is shown."""
    conventions, notation, k = working.method.conventions, working.notation, cell.layer
    deltas, weights = working.name(DELTA, k), working.name_at(WEIGHT.beside(cell))
    code = " @ ".join(notation.in_order(f"{working.name(LAYER_INPUT, k)}.T", deltas))
    if working.is_separate_bias(cell):
        code = f"{deltas}.sum(axis={notation.examples_axis}, keepdims=True)"
    if conventions.takes_mean:
        code += f" / {len(working.step.error)}"
    plus = "-" if notation.sign == DOWNHILL else "+"
    if conventions.weight_decay:
        code += f" {plus} decay * {weights}"
    if conventions.l1:
        code += f" {plus} l1 * np.sign({weights})"

    if conventions.biases_learn or not conventions.has_biases:
        return code
    # The biases are fixed, so the code must replace their gradients with zeros.
    learning, zeros = notation.without_bias(f"({code})"), f"np.zeros({working.sizes[k + 1]})"
    if notation.bias is Bias.FIRST:
        return f"np.column_stack([{zeros}, {learning}])"
    if notation.bias is Bias.LAST:
        return f"np.vstack([{learning}, {zeros}])"
    return f"np.zeros_like({weights})" if working.is_separate_bias(cell) else code


def derive_gradient(working: WorkedUpdate, cell: Cell) -> Derivation:
    derivation = gradient_terms(working, cell, [])
    symbol = working.weight_symbol(GRADIENT, cell)
    return derivation._replace(formula=f"{symbol} = {derivation.formula}")


GRADIENT: Quantity = Quantity(
    "gradient",
    title=lambda working, k: "downhill" if working.notation.sign == DOWNHILL else "gradient",
    heading="Gradient for",
    downhill_heading="Downhill slope for",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: -working.notation.sign * working.step.gradients[k],
    derive=derive_gradient,
    phase=while_changing,
    is_shown_before_reveal=lambda working: working.shows_changes,
    is_often_tiny=True,
)
