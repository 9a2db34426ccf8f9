"""The matrices of the forward pass: layer inputs, weights, net inputs and activations.

`working` holds one update in one book's notation. A Quantity is one kind of matrix, and follows the
`derive_` function that explains one of its numbers. k is a layer, p is an example, and a weight
runs from unit i to unit j.
"""

from functools import partial

import numpy as np

from ..engine.formatting import number
from .explanation import Cell, Derivation, Number, Part, Term, filled_in, long_sum, product
from .notation import Bias
from .worked_update import Axes, Phase, Quantity, WorkedUpdate


def derive_layer_input(working: WorkedUpdate, cell: Cell) -> Derivation:
    _, k, p, i = cell
    symbol = working.symbol(LAYER_INPUT, "pi")
    if i == working.sizes[k]:  # the last column belongs to the bias unit
        note = "The bias unit is always 1, so its weight shifts the net input for every pattern."
        return working.given(cell, f"{symbol} = 1", note)
    if k > 0:
        terms = [product("copied", working.number(ACTIVATION.at(k - 1, p, i)))]
        return Derivation(symbol, layer_input_code(working, k), terms, "Sent on up, unchanged.")
    scaling = working.data.scaling
    name = working.data.all_input_names[i]
    if i in scaling.off:
        return working.given(cell, symbol, f"The input {name} is switched off, so it is held at 0.")
    note = f"An input: {name}."
    if scaling.scales_inputs:
        mean, spread = np.ravel(scaling.mean)[i], np.ravel(scaling.spread)[i]
        note += f" It is scaled: less {number(mean)}, divided by {number(spread)}."
    return working.given(cell, symbol, note)


def layer_input_code(working: WorkedUpdate, k: int) -> str:
    """Write the numpy that adds the bias unit to the previous layer's activations."""
    if not working.has_bias_unit:
        return ""
    previous, ones = working.name(ACTIVATION, k - 1), f"np.ones({len(working.step.error)})"
    if working.notation.bias is Bias.FIRST:
        return f"np.vstack([{ones}, {previous}])"
    return f"np.column_stack([{previous}, {ones}])"


def layer_input_title(working: WorkedUpdate, k: int) -> str:
    if working.has_bias_unit:
        return "hidden + bias" if k > 0 else "inputs + bias"
    return "hidden activity" if k > 0 else "inputs"


LAYER_INPUT: Quantity = Quantity(
    "sending",
    title=layer_input_title,
    heading="Activity of",
    axes=Axes.EXAMPLES_BY_SENDERS,
    value=lambda working, k: working.step.forward.layer_inputs[k],
    derive=derive_layer_input,
    phase=lambda k: Phase(ACTIVATION.kind, k - 1) if k > 0 else None,
)


def derive_weight(working: WorkedUpdate, cell: Cell) -> Derivation:
    note = "A weight is its starting value plus every change since."
    if working.is_bias(cell) and not working.method.conventions.biases_learn:
        note = "The biases are fixed: training leaves them as they are."
    return working.given(cell, working.weight_symbol(WEIGHT, cell), note)


WEIGHT: Quantity = Quantity(
    "weight",
    title=lambda working, k: "weights",
    bias_title="biases",
    heading="Weight",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: working.step.weights[k],
    derive=derive_weight,
)


def derive_net(working: WorkedUpdate, cell: Cell) -> Derivation:
    _, k, p, j = cell
    in_order = working.notation.in_order  # swaps two factors if the book has examples in columns
    senders = working.notation.senders(working.sizes[k], working.has_biases)
    values = working.matrix(LAYER_INPUT, k)[p, senders] * working.matrix(WEIGHT, k)[senders, j]
    pairs = [in_order(LAYER_INPUT.at(k, p, i), WEIGHT.at(k, i, j)) for i in senders]

    def term(n: int) -> Term:
        sender_name = working.senders(k)[senders[n]]
        return product(f"from {sender_name}", *map(working.number, pairs[n]))

    factors = " ".join(in_order(working.symbol(LAYER_INPUT, "pi"), working.symbol(WEIGHT, "ij")))
    formula = f"{working.symbol(NET, 'pj')} = Σ_i {factors}"
    code = " @ ".join(in_order(working.name(LAYER_INPUT, k), working.name(WEIGHT, k)))
    terms = long_sum(values, term, "unit")
    sources = [source for pair in pairs for source in pair]
    if working.has_biases and not working.has_bias_unit:  # the biases are a vector of their own
        bias = WEIGHT.at(k, working.sizes[k], j)
        formula += f" + {working.weight_symbol(WEIGHT, bias)}"
        code += f" + {working.name_at(bias)}"
        terms.append(product("bias", working.number(bias)))
        sources.append(bias)
    return Derivation(formula, code, terms, sources=sources)


def net_sentence(working: WorkedUpdate, k: int) -> str:
    sentence = f"Each {working.unit_in_words(k)} multiplies what it receives by its weights"
    if working.has_biases and not working.has_bias_unit:
        return f"{sentence}, adds it all up, and adds its bias."
    return f"{sentence} and adds it all up."


NET: Quantity = Quantity(
    "net",
    title=lambda working, k: "net input",
    heading="Net input of",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.step.net_inputs[k],
    derive=derive_net,
    phase=lambda k: Phase(NET.kind, k),
    sentence=net_sentence,
)


def derive_activation(working: WorkedUpdate, cell: Cell) -> Derivation:
    f, net = working.method.activation_functions[cell.layer], working.number(NET.beside(cell))
    symbols = {"net": working.symbol(NET, "pj"), "other_net": working.symbol(NET, "pk")}
    formula = f"{working.symbol(ACTIVATION, 'pj')} = {f.formula.text.format(**symbols)}"
    code = f.formula.numpy.format(
        net=working.name(NET, cell.layer), axis=working.notation.units_axis
    )
    if not f.is_softmax:
        terms = [filled_in(f.name, f.formula, {"net": net}, lambda net: f.activate(net))]
        return Derivation(formula, code, terms, note_on_scaled_targets(working, cell))

    row = working.matrix(NET, cell.layer)[cell.row]
    largest, total = Number(row.max()), Number(np.exp(row - row.max()).sum())
    parts: list[Part] = ["exp(", net, " − ", largest, ") / ", total]
    return Derivation(
        formula,
        code,
        [Term.of(f.name, parts, lambda net, largest, total: np.exp(net - largest) / total)],
        note="m is this pattern's largest net input; taking it off keeps exp from overflowing.",
        sources=[NET.at(cell.layer, cell.row, j) for j in range(len(row))],
    )


def note_on_scaled_targets(working: WorkedUpdate, cell: Cell) -> str:
    scaling = working.data.scaling
    if cell.layer != working.top or not scaling.scales_targets:
        return ""
    mean = np.ravel(scaling.target_mean)[cell.column]
    spread = np.ravel(scaling.target_spread)[cell.column]
    answer = working.value(cell) * spread + mean
    text = partial(number, digits=5)
    return f"In the target's units: × {text(spread)} + {text(mean)} = {text(answer)}."


ACTIVATION: Quantity = Quantity(
    "activation",
    title=lambda working, k: "output" if k == working.top else "hidden activity",
    heading="Activity of",
    axes=Axes.EXAMPLES_BY_UNITS,
    value=lambda working, k: working.step.activations[k + 1],  # the list begins with the inputs
    derive=derive_activation,
    phase=lambda k: Phase(ACTIVATION.kind, k),
    sentence=lambda working, k: (
        f"Each {working.unit_in_words(k)} {working.method.activation_functions[k].sentence}."
    ),
)
