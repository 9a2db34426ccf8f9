"""The matrices of the backward pass: targets, errors, derivatives and deltas.

`working` holds one update in one book's notation. A Quantity is one kind of matrix, and follows the
`derive_` function that explains one of its numbers. k is a layer (`working.top` is the output
layer), p is an example, and j and m are units. A notation's sign is DOWNHILL if its deltas are
negative gradients.
"""

import operator
from typing import NamedTuple

from ..engine.formatting import number
from ..engine.matrices import Matrix
from .explanation import (
    Cell,
    Derivation,
    Number,
    Term,
    digits_for,
    filled_in,
    in_symbols,
    long_sum,
    product,
)
from .forward_pass import ACTIVATION, NET, WEIGHT
from .notation import DOWNHILL
from .worked_update import Axes, Block, Phase, Quantity, WorkedUpdate


def is_output_layer(working: WorkedUpdate, k: int) -> bool:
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
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.step.batch.targets,
    derive=derive_target,
    exists=is_output_layer,
)


def error_operands(working: WorkedUpdate) -> tuple[Quantity, Quantity]:
    """The error is the first of these minus the second. The order depends on the notation."""
    if working.notation.error_sign == DOWNHILL:
        return TARGET, ACTIVATION
    return ACTIVATION, TARGET


def error_formula(working: WorkedUpdate) -> str:
    return " − ".join(working.symbol(quantity, "pj") for quantity in error_operands(working))


def derive_error(working: WorkedUpdate, cell: Cell) -> Derivation:
    first, second = error_operands(working)
    k, step = cell.layer, working.step
    label = f"{first.title(working, k)} − {second.title(working, k)}"
    left, right = working.number(first.beside(cell)), working.number(second.beside(cell))
    sse, loss = (number(x, digits_for(x, working.decimals)) for x in (step.sse, step.loss))
    return Derivation(
        f"{working.symbol(ERROR, 'pj')} = {error_formula(working)}",
        f"{working.name(first, k)} - {working.name(second, k)}",
        [Term.of(label, [left, " − ", right], operator.sub)],
        f"The squares of all these errors add up to an SSE of {sse}. "
        f"The loss, {working.method.loss_title}, is {loss}.",
    )


def error_sentence(working: WorkedUpdate, k: int) -> str:
    first, second = (quantity.title(working, k) for quantity in error_operands(working))
    return f"The error is the {first} minus the {second}: how far off, and which way."


ERROR: Quantity = Quantity(
    "error",
    title=lambda working, k: "error",
    heading="Error of",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.notation.error_sign * working.step.error,
    derive=derive_error,
    exists=is_output_layer,
    phase=lambda k: Phase(ERROR.kind, k),
    sentence=error_sentence,
)


def needs_loss_derivative(working: WorkedUpdate, k: int) -> bool:
    """A derivative that is only a multiple of the error is not worth a matrix of its own."""
    return k == working.top and working.method.loss.error_factor is None


def loss_derivative(working: WorkedUpdate, error: Matrix, outputs: Matrix) -> Matrix:
    """The derivative of the loss with respect to the outputs, with the notation's sign."""
    return working.notation.sign * working.method.loss.negative_derivative(error, outputs)


def derive_loss_derivative(working: WorkedUpdate, cell: Cell) -> Derivation:
    loss, k = working.method.loss, cell.layer
    formula = loss.formula
    if working.notation.sign != DOWNHILL:
        formula = formula._replace(text=f"−({formula.text})", numpy=f"-({formula.numpy})")
    variables = {"target": TARGET, "output": ACTIVATION}
    symbols = {name: working.symbol(quantity, "pj") for name, quantity in variables.items()}
    numbers = {name: working.number(quantity.beside(cell)) for name, quantity in variables.items()}
    target, output = working.name(TARGET, k), working.name(ACTIVATION, k)

    def function(target: Matrix, output: Matrix) -> Matrix:
        return loss_derivative(working, target - output, output)

    return Derivation(
        f"{working.symbol(LOSS_DERIVATIVE, 'pj')} = {in_symbols(formula.text, symbols)}",
        formula.numpy.format(target=target, output=output, error=f"({target} - {output})"),
        [filled_in(loss.label, formula, numbers, function)],
        "This says how much the loss changes when this output does.",
    )


LOSS_DERIVATIVE: Quantity = Quantity(
    "loss_derivative",
    title=lambda working, k: "loss derivative",
    heading="Derivative of the loss for",
    downhill_heading="Negative derivative of the loss for",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: loss_derivative(
        working, working.step.error, working.step.forward.outputs
    ),
    derive=derive_loss_derivative,
    exists=needs_loss_derivative,
    phase=lambda k: Phase(DELTA.kind, k),
    is_shown_before_reveal=lambda working: True,
)


def derive_derivative(working: WorkedUpdate, cell: Cell) -> Derivation:
    f = working.method.activation_functions[cell.layer]
    variables = {"net": NET, "output": ACTIVATION}
    symbols = {name: working.symbol(quantity, "pj") for name, quantity in variables.items()}
    names = {name: working.name(quantity, cell.layer) for name, quantity in variables.items()}
    numbers = {name: working.number(quantity.beside(cell)) for name, quantity in variables.items()}

    def function(net: Matrix, output: Matrix) -> Matrix:  # `filled_in` passes these by name
        return f.derivative(net, output)

    return Derivation(
        f"{working.symbol(DERIVATIVE, 'pj')} = {in_symbols(f.derivative_formula.text, symbols)}",
        f.derivative_formula.numpy.format(**names),
        [filled_in(f"slope of {f.name}", f.derivative_formula, numbers, function)],
        "How much the unit's activity moves when its net input does.",
    )


def has_derivative(working: WorkedUpdate, k: int) -> bool:
    """Whether the deltas use f′. Cross-entropy cancels it, and softmax has no single one."""
    if k < working.top:
        return True
    method = working.method
    return not method.loss.cancels_derivative and not method.activation_functions[k].is_softmax


DERIVATIVE: Quantity = Quantity(
    "slope",
    title=lambda working, k: "slope",
    heading="Slope of",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.method.activation_functions[k].derivative(
        working.step.net_inputs[k], working.step.activations[k + 1]
    ),
    derive=derive_derivative,
    exists=has_derivative,
    phase=lambda k: Phase(DELTA.kind, k),
    is_shown_before_reveal=lambda working: True,
)


class Factor(NamedTuple):
    """What multiplies an output's error in its delta, written in four ways. A 1 is left out.

    The value doubles if the loss has no ½, and is negative if the notation gives the error and the
    deltas opposite signs.
    """

    value: int

    @property
    def numbers(self) -> list[Number]:
        return [] if self.value == 1 else [Number(self.value)]

    @property
    def formula(self) -> str:
        return {1: "", -1: "−"}.get(self.value, f"{number(self.value)} ")

    @property
    def code(self) -> str:
        return {1: "", -1: "-"}.get(self.value, f"{self.value} * ")

    @property
    def words(self) -> str:
        usual = {1: "", -1: "minus ", 2: "twice ", -2: "minus twice "}
        return usual.get(self.value, f"{number(self.value)} times ")


def upstream_of_outputs(working: WorkedUpdate) -> tuple[Quantity, Factor]:
    """The matrix that the output deltas are worked out from, and the factor that it needs."""
    notation, loss = working.notation, working.method.loss
    if loss.error_factor is None:  # the loss's derivative is not a multiple of the error
        return LOSS_DERIVATIVE, Factor(1)
    return ERROR, Factor(notation.sign * notation.error_sign * loss.error_factor)


def derive_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    k, loss = cell.layer, working.method.loss
    if k < working.top:
        return derive_hidden_delta(working, cell)
    upstream, factor = upstream_of_outputs(working)
    label = upstream.title(working, k)
    factors = [*factor.numbers, working.number(upstream.beside(cell))]
    symbol = error_formula(working) if upstream is ERROR else working.symbol(upstream, "pj")
    formula = f"{working.symbol(DELTA, 'pj')} = {factor.formula}({symbol})"
    code = f"{factor.code}{working.name(upstream, k)}"
    if loss.cancels_derivative:
        note = f"The slope of {loss.label}'s logarithm cancels the slope of the unit."
        return Derivation(formula, code, [product(label, *factors)], note)
    if working.method.activation_functions[k].is_softmax:
        return derive_softmax_delta(working, cell)
    return Derivation(
        f"{formula} {working.symbol(DERIVATIVE, 'pj')}",
        f"{code} * {working.name(DERIVATIVE, k)}",
        [product(f"{label} × slope", *factors, working.number(DERIVATIVE.beside(cell)))],
    )


def derive_softmax_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    """A softmax unit's net input moves every output, so its delta has a term for each of them."""
    _, k, p, _ = cell
    upstream, factor = upstream_of_outputs(working)
    output = working.number(ACTIVATION.beside(cell))
    own_error = working.number(upstream.beside(cell))
    products = working.matrix(upstream, k)[p] * working.matrix(ACTIVATION, k)[p]
    pairs = [(upstream.at(k, p, m), ACTIVATION.at(k, p, m)) for m in range(len(products))]

    def term(m: int) -> Term:
        label = f"through {working.unit_names[-1][m]}"
        return product(label, Number(-factor.value), output, *map(working.number, pairs[m]))

    o_j, o_k = working.symbol(ACTIVATION, "pj"), working.symbol(ACTIVATION, "pk")
    e_j, e_k = working.symbol(upstream, "pj"), working.symbol(upstream, "pk")
    if upstream is not ERROR:
        e_k = f"({e_k})"  # the loss derivative's symbol may begin with a minus sign
    outputs, errors = working.name(ACTIVATION, k), working.name(upstream, k)
    weighted_mean = f"({errors} * {outputs}).sum({working.notation.units_axis}, keepdims=True)"
    return Derivation(
        f"{working.symbol(DELTA, 'pj')} = {factor.formula}{o_j} ({e_j} − Σ_k {e_k} {o_k})",
        f"{factor.code}{outputs} * ({errors} - {weighted_mean})",
        [
            product(f"its own {upstream.title(working, k)}", *factor.numbers, output, own_error),
            *long_sum(-factor.value * output.value * products, term, "output"),
        ],
        sources=[source for pair in pairs for source in pair],
    )


def transposed_weights(working: WorkedUpdate, k: int) -> Block:
    """The weights as the backward pass uses them: transposed, and without the biases."""
    weights = working.blocks(WEIGHT, k)[0]  # any second block is a vector of biases
    name = working.notation.without_bias(weights.name) if working.has_bias_unit else weights.name
    return weights._replace(rows=range(working.sizes[k])).transposed(name)


def derive_hidden_delta(working: WorkedUpdate, cell: Cell) -> Derivation:
    _, k, p, j = cell
    derivative, in_order = working.number(DERIVATIVE.beside(cell)), working.notation.in_order
    values = working.matrix(DELTA, k + 1)[p] * working.matrix(WEIGHT, k + 1)[j] * derivative.value
    pairs = [in_order(DELTA.at(k + 1, p, m), WEIGHT.at(k + 1, j, m)) for m in range(len(values))]
    next_units = working.unit_names[k + 2]  # the list begins with the inputs, so layer k is k + 1

    def term(m: int) -> Term:
        label = " × ".join(in_order(f"delta of {next_units[m]}", "weight"))
        return product(f"{label} × slope", *map(working.number, pairs[m]), derivative)

    factors = " ".join(in_order(working.symbol(DELTA, "pk"), working.symbol(WEIGHT, "jk")))
    upstream = " @ ".join(
        in_order(working.name(DELTA, k + 1), transposed_weights(working, k + 1).name)
    )
    return Derivation(
        f"{working.symbol(DELTA, 'pj')} = Σ_k {factors} {working.symbol(DERIVATIVE, 'pj')}",
        f"({upstream}) * {working.name(DERIVATIVE, k)}",
        long_sum(values, term, "unit"),
        sources=[DERIVATIVE.beside(cell), *(source for pair in pairs for source in pair)],
    )


def delta_sentence(working: WorkedUpdate, k: int) -> str:
    if k < working.top:
        return (
            f"Each {working.unit_in_words(k)} collects the deltas above it, back through the same "
            "weights, and multiplies by its own slope: that is its share of the blame."
        )
    loss = working.method.loss
    upstream, factor = upstream_of_outputs(working)
    error = f"{factor.words}its {upstream.title(working, k)}"
    if loss.cancels_derivative:
        return f"Under {loss.label}, an output unit's delta (its blame) is simply {error}."
    return (
        f"Each output unit's delta (its blame) is {error}, scaled by how much the "
        "output would move if the net input did."
    )


DELTA: Quantity = Quantity(
    "delta",
    title=lambda working, k: "output deltas" if k == working.top else "hidden deltas",
    heading="Delta of",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.notation.sign * working.step.deltas[k],
    derive=derive_delta,
    phase=lambda k: Phase(DELTA.kind, k),
    sentence=delta_sentence,
    is_often_tiny=True,
)
