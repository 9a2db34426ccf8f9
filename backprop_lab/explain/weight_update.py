"""The matrices of the weight update: an optimiser's averages, the changes and the new weights.

`working` holds one update in one book's notation. A Quantity is one kind of matrix, and follows the
`derive_` function that explains one of its numbers. k is a layer. A notation's sign is DOWNHILL if
it shows the negative gradient. The "true" change is backpropagation's, which differs from the
change that is made only if a learner's own rule is in use.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

from ..engine.backprop import weight_change
from ..engine.formatting import number
from ..engine.formulas import Formula
from ..engine.matrices import Matrix
from ..engine.optimizers import EPSILON, Memory, RunningAverage
from .explanation import Cell, Derivation, Number, Part, filled_in, in_symbols, product
from .forward_pass import WEIGHT
from .gradients import GRADIENT, gradient_terms
from .notation import DOWNHILL
from .worked_update import Axes, Phase, Quantity, WorkedUpdate, while_changing


class Constant[Value: Part](NamedTuple):
    """A variable of an optimiser's formula that is the same for every weight."""

    value: Value
    symbol: str
    code: str


def signed_eta(working: WorkedUpdate) -> Constant[Number]:
    """What multiplies the notation's gradient: η for a negative gradient, and otherwise −η."""
    eta = float(working.method.eta)
    if working.notation.sign == DOWNHILL:
        return Constant(Number(eta), "η", "eta")
    return Constant(Number(-eta), "−η", "-eta")


def constants(working: WorkedUpdate) -> Mapping[str, Constant[Part]]:
    t = str(working.step.new_memories[0].updates)  # the number of this update, from 1
    return {
        "rate": Constant(*signed_eta(working)),  # copied only so that mypy accepts the wider type
        "alpha": Constant(Number(float(working.method.alpha)), "α", "alpha"),
        "epsilon": Constant(number(EPSILON), "ε", str(EPSILON)),
        "t": Constant(t, "t", t),
    }


def derive_from_formula(
    working: WorkedUpdate,
    cell: Cell,
    formula: Formula,
    matrices: Mapping[str, Quantity],
    function: Callable[..., Matrix],
) -> Derivation:
    """Explain one weight's number by an optimiser's formula, which `function` computes.

    `matrices` gives the Quantity that each of the formula's variables stands for.
    """
    values, symbols, names = {}, {}, {}
    for variable, constant in constants(working).items():
        values[variable], symbols[variable], names[variable] = constant
    for variable, quantity in matrices.items():
        values[variable] = working.number(quantity.beside(cell))
        symbols[variable] = working.weight_symbol(quantity, cell)
        names[variable] = working.name_at(quantity.beside(cell))
    symbols["gradient"] = f"({symbols['gradient']})"
    term = filled_in(working.method.optimizer.label, formula, values, function)
    return Derivation(in_symbols(formula.text, symbols), formula.numpy.format(**names), [term])


class AverageQuantities(NamedTuple):
    last: Quantity
    renewed: Quantity


@cache
def quantities_of(average: RunningAverage) -> AverageQuantities:
    """The two matrices of a running average: before this update, and after it."""
    last = Quantity(
        f"last_{average.name}",
        title=lambda working, k: f"last {average.title}",
        heading=f"Last {average.title} for",
        axes=Axes.SENDERS_BY_UNITS,
        value=lambda working, k: average_in(working, working.step.memories[k], average),
        derive=derive_last_average,
        is_often_tiny=True,
    )
    renewed = Quantity(
        average.name,
        title=lambda working, k: average.title,
        heading=f"{average.title.capitalize()} for",
        axes=Axes.SENDERS_BY_UNITS,
        value=lambda working, k: average_in(working, working.step.new_memories[k], average),
        derive=partial(derive_average, average),
        phase=while_changing,
        is_shown_before_reveal=lambda working: True,
        is_often_tiny=True,
    )
    return AverageQuantities(last, renewed)


def average_in(working: WorkedUpdate, memory: Memory, average: RunningAverage) -> Matrix:
    """Look up a running average. One that has a sign gets that of the notation's gradient."""
    values = memory.averages[working.method.optimizer.averages.index(average)]
    if average.has_sign and working.notation.sign == DOWNHILL:
        return -values
    return values


def derive_last_average(working: WorkedUpdate, cell: Cell) -> Derivation:
    symbol = working.weight_symbol(working.quantities[cell.kind], cell)
    return working.given(cell, symbol, "As the update before left it; 0 at the start.")


def matrices_of_average(average: RunningAverage) -> dict[str, Quantity]:
    """The matrices that a running average's formula may use, by their variables."""
    return {"last": quantities_of(average).last, "gradient": GRADIENT}


def derive_average(average: RunningAverage, working: WorkedUpdate, cell: Cell) -> Derivation:
    def function(last: Matrix, gradient: Matrix, alpha: Matrix, rate: Matrix) -> Matrix:
        return average.update(last, gradient, alpha)  # `rate` is always passed, but is not needed

    derivation = derive_from_formula(
        working, cell, average.formula, matrices_of_average(average), function
    )
    symbol = working.weight_symbol(quantities_of(average).renewed, cell)
    return derivation._replace(formula=f"{symbol} = {derivation.formula}", note=average.note)


def derive_last_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    note = "The change made by the update before; 0 at the start."
    return working.given(cell, working.weight_symbol(LAST_CHANGE, cell), note)


LAST_CHANGE: Quantity = Quantity(
    "last",
    title=lambda working, k: "last change",
    heading="Last change to",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: working.step.last_changes[k],
    derive=derive_last_change,
    exists=lambda working, k: working.method.optimizer.formula.uses("last_change"),
    is_often_tiny=True,
)


def plus_momentum(working: WorkedUpdate, cell: Cell, derivation: Derivation) -> Derivation:
    last = LAST_CHANGE.beside(cell)
    momentum = product("momentum", Number(float(working.method.alpha)), working.number(last))
    return derivation._replace(
        formula=f"{derivation.formula} + α {working.weight_symbol(LAST_CHANGE, cell)}",
        code=f"{derivation.code} + alpha * {working.name_at(last)}",
        terms=[*derivation.terms, momentum],
        sources=None if derivation.sources is None else [*derivation.sources, last],
    )


def momentum_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    """Explain Δw = −η × gradient + α × last change, with a term for each example."""
    eta, eta_symbol, eta_code = signed_eta(working)
    gradient = gradient_terms(working, cell, [eta])
    formula, code = gradient.formula, gradient.code
    if working.method.conventions.has_penalty:
        formula, code = f"({formula})", f"({code})"
    descent = gradient._replace(
        formula=f"{eta_symbol} {formula}",
        code=f"{eta_code} * {code}",
        sources=[*(gradient.sources or []), GRADIENT.beside(cell)],
    )
    change = plus_momentum(working, cell, descent)
    gradient_term = sum(term.value for term in descent.terms)
    momentum_term = change.terms[-1].value
    note = f"Gradient term {number(gradient_term)}, momentum term {number(momentum_term)}."
    return change._replace(note=f"{note} {gradient.note}")


def matrices_of_change(working: WorkedUpdate) -> dict[str, Quantity]:
    """The matrices that the optimiser's formula may use, by their variables."""
    matrices = {"gradient": GRADIENT, "last_change": LAST_CHANGE}
    for average in working.method.optimizer.averages:
        matrices[average.name] = quantities_of(average).renewed
    return matrices


def optimizer_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    """Explain the change that any other optimiser makes, by its own formula."""
    optimizer, t = working.method.optimizer, working.step.new_memories[0].updates

    def function(
        rate: Matrix, alpha: Matrix, gradient: Matrix, last_change: Matrix, **averages: Matrix
    ) -> Matrix:
        assert optimizer.change, "plain momentum is explained by momentum_change"
        memory = Memory(last_change, list(averages.values()), t)
        return optimizer.change(gradient, memory, -rate, alpha)  # the formula's {rate} is −η

    matrices = matrices_of_change(working)
    derivation = derive_from_formula(working, cell, optimizer.formula, matrices, function)
    return derivation._replace(note=optimizer.note)


def derive_true_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    if working.method.optimizer.is_plain_momentum:
        change = momentum_change(working, cell)
    else:
        change = optimizer_change(working, cell)
    return change._replace(formula=f"{working.weight_symbol(CHANGE, cell)} = {change.formula}")


def true_change(working: WorkedUpdate, k: int) -> Matrix:
    step = working.step
    return weight_change(step.gradients[k], step.memories[k], working.method).change


TRUE_CHANGE: Quantity = Quantity(
    "true",
    title=lambda working, k: "true change",
    heading="True change to",
    axes=Axes.SENDERS_BY_UNITS,
    value=true_change,
    derive=derive_true_change,
    exists=lambda working, k: working.method.own_rule is not None,
    phase=while_changing,
    is_often_tiny=True,
)


def derive_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    if working.method.own_rule is None:
        return derive_true_change(working, cell)
    true = working.number(TRUE_CHANGE.beside(cell))
    gap = Number(working.value(cell) - true.value)
    terms = [product("the true change", true), product("your rule differs by", gap)]
    return Derivation(working.weight_symbol(CHANGE, cell), "", terms, "As your rule returned it.")


def change_sentence(working: WorkedUpdate, k: int) -> str:
    optimizer, conventions = working.method.optimizer, working.method.conventions
    if not optimizer.is_plain_momentum:
        return optimizer.sentence
    combined = "averaged" if conventions.takes_mean else "added"
    gradient = f"the activity going in × the delta coming back, {combined} over the patterns"
    if not working.shows_changes:
        return f"Each weight's gradient is {gradient}."
    eta_symbol = signed_eta(working).symbol
    return f"Each weight's change is {eta_symbol} × {gradient}, plus α × its last change."


CHANGE: Quantity = Quantity(
    "change",
    title=lambda working, k: "your change" if working.method.own_rule else "change",
    heading="Change to",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: working.step.weight_changes[k],
    derive=derive_change,
    phase=while_changing,
    sentence=change_sentence,
    is_often_tiny=True,
)


def derive_new_weight(working: WorkedUpdate, cell: Cell) -> Derivation:
    weight, change = WEIGHT.beside(cell), CHANGE.beside(cell)
    symbol, kept = working.weight_symbol(WEIGHT, cell), product("as it was", working.number(weight))
    if working.shows_changes:
        return Derivation(
            f"{symbol} ← {symbol} + {working.weight_symbol(CHANGE, cell)}",
            f"{working.name_at(weight)} + {working.name_at(change)}",
            [kept, product("its change", working.number(change))],
        )

    gradient, eta = GRADIENT.beside(cell), signed_eta(working).value
    descent = Derivation(
        f"{symbol} ← {symbol} − η {working.weight_symbol(GRADIENT, cell)}",
        f"{working.name_at(weight)} - eta * {working.name_at(gradient)}",
        [kept, product("−η × gradient", eta, working.number(gradient))],
    )
    if working.method.alpha == 0:
        return descent
    return plus_momentum(working, cell, descent)


def new_weight_sentence(working: WorkedUpdate, k: int) -> str:
    if working.shows_changes:
        move = "has its change added to it"
    elif working.method.alpha == 0:
        move = "has η × its gradient taken off it"
    else:
        move = "has η × its gradient taken off it, and α × its last change added"
    return f"Every weight {move}, all at once, and the next update can begin."


NEW_WEIGHT: Quantity = Quantity(
    "new",
    title=lambda working, k: "new weights",
    bias_title="new biases",
    heading="New weight",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: working.step.new_weights[k],
    derive=derive_new_weight,
    phase=lambda k: Phase(NEW_WEIGHT.kind, None),
    sentence=new_weight_sentence,
)
