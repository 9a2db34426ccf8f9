"""The running averages that RMSprop and Adam keep for each weight.

The quantities that change the weights, each after the function that explains it.
"""

from collections.abc import Sequence

import numpy as np

from ..engine import optimizers
from ..engine.formatting import number
from ..engine.matrices import Matrix
from ..engine.optimizers import ADAM, EPSILON, MOMENTUM, RMSPROP
from ..engine.parts import Memory
from .explanation import Cell, Derivation, Number, Part, Term, product
from .forward_pass import WEIGHT
from .gradients import GRADIENT, pulls
from .notation import DOWNHILL
from .worked_update import Axes, Phase, Quantity, WorkedUpdate, while_changing


def keeps_a_mean(working: WorkedUpdate, k: int) -> bool:
    return optimizers.MEAN in working.method.optimizer.averages


def keeps_a_square(working: WorkedUpdate, k: int) -> bool:
    return optimizers.SQUARE in working.method.optimizer.averages


def mean_in(working: WorkedUpdate, memories: Sequence[Memory], k: int) -> Matrix:
    """It points the same way as the notation's gradient."""
    place = working.method.optimizer.averages.index(optimizers.MEAN)
    return -working.notation.sign * memories[k].averages[place]


def square_in(working: WorkedUpdate, memories: Sequence[Memory], k: int) -> Matrix:
    return memories[k].averages[working.method.optimizer.averages.index(optimizers.SQUARE)]


def derive_last_average(working: WorkedUpdate, cell: Cell) -> Derivation:
    symbol = working.weight_symbol(working.quantities[cell.kind], cell)
    return working.given(cell, symbol, "As the update before left it; 0 at the start.")


LAST_MEAN: Quantity = Quantity(
    "last_mean",
    title=lambda working, k: "last average",
    heading="Last average for",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: mean_in(working, working.step.memories, k),
    derive=derive_last_average,
    exists=keeps_a_mean,
    is_often_tiny=True,
)


def derive_mean(working: WorkedUpdate, cell: Cell) -> Derivation:
    alpha = float(working.method.alpha)
    last, gradient = LAST_MEAN.beside(cell), GRADIENT.beside(cell)
    mean_symbol, last_symbol, gradient_symbol = (
        working.weight_symbol(quantity, cell) for quantity in (MEAN, LAST_MEAN, GRADIENT)
    )
    return Derivation(
        f"{mean_symbol} = α {last_symbol} + (1 − α) ({gradient_symbol})",
        f"alpha * {working.name_at(last)} + (1 - alpha) * {working.name_at(gradient)}",
        [
            product("α × last", Number(alpha), working.number(last)),
            product("(1 − α) × this update's", Number(1 - alpha), working.number(gradient)),
        ],
        "Adam's first average: which way this weight has lately been pulled. α is the paper's β₁.",
    )


MEAN: Quantity = Quantity(
    "mean",
    title=lambda working, k: "average",
    heading="Average pull on",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: mean_in(working, working.step.new_memories, k),
    derive=derive_mean,
    exists=keeps_a_mean,
    phase=while_changing,
    is_given_to_guessers=lambda working: True,
    is_often_tiny=True,
)

LAST_SQUARE: Quantity = Quantity(
    "last_square",
    title=lambda working, k: "last mean square",
    heading="Last mean square for",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: square_in(working, working.step.memories, k),
    derive=derive_last_average,
    exists=keeps_a_square,
    is_often_tiny=True,
)


def derive_square(working: WorkedUpdate, cell: Cell) -> Derivation:
    keeps = working.method.optimizer.square_keeps
    last, gradient = LAST_SQUARE.beside(cell), GRADIENT.beside(cell)
    square_symbol, last_symbol, gradient_symbol = (
        working.weight_symbol(quantity, cell) for quantity in (SQUARE, LAST_SQUARE, GRADIENT)
    )
    pull = working.number(gradient)
    return Derivation(
        f"{square_symbol} = {keeps:g} {last_symbol} + {1 - keeps:g} ({gradient_symbol})²",
        f"{keeps:g} * {working.name_at(last)} + {1 - keeps:g} * {working.name_at(gradient)} ** 2",
        [
            product("last", Number(keeps), working.number(last)),
            product("this update's, squared", Number(1 - keeps), pull, pull),
        ],
        "Its root is how hard this weight has lately been pulled, either way.",
    )


SQUARE: Quantity = Quantity(
    "square",
    title=lambda working, k: "mean square",
    heading="Mean square pull on",
    axes=Axes.SENDERS_BY_UNITS,
    value=lambda working, k: square_in(working, working.step.new_memories, k),
    derive=derive_square,
    exists=keeps_a_square,
    phase=while_changing,
    is_given_to_guessers=lambda working: True,
    is_often_tiny=True,
)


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
    exists=lambda working, k: working.method.optimizer is not ADAM,
    is_often_tiny=True,
)


def rate(working: WorkedUpdate) -> tuple[Number, str, str]:
    """η as a number, in a formula and in code. A gradient that points uphill needs −η."""
    eta = float(working.method.eta)
    if working.notation.sign == DOWNHILL:
        return Number(eta), "η", "eta"
    return Number(-eta), "−η", "-eta"


def plus_momentum(working: WorkedUpdate, cell: Cell, step: Derivation) -> Derivation:
    last = LAST_CHANGE.beside(cell)
    momentum = product("momentum", Number(float(working.method.alpha)), working.number(last))
    return step._replace(
        formula=f"{step.formula} + α {working.weight_symbol(LAST_CHANGE, cell)}",
        code=f"{step.code} + alpha * {working.name_at(last)}",
        terms=[*step.terms, momentum],
        sources=None if step.sources is None else [*step.sources, last],
    )


def momentum_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    eta, eta_symbol, eta_code = rate(working)
    pull = pulls(working, cell, [eta])
    formula, code = pull.formula, pull.code
    if working.method.conventions.has_penalty:
        formula, code = f"({formula})", f"({code})"
    step = pull._replace(
        formula=f"{eta_symbol} {formula}",
        code=f"{eta_code} * {code}",
        sources=[*(pull.sources or []), GRADIENT.beside(cell)],
    )
    change = plus_momentum(working, cell, step)
    gradient_term, momentum_term = sum(term.value for term in step.terms), change.terms[-1].value
    note = f"Gradient term {number(gradient_term)}, momentum term {number(momentum_term)}."
    return change._replace(note=f"{note} {pull.note}")


def rmsprop_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    eta, eta_symbol, eta_code = rate(working)
    gradient, square = GRADIENT.beside(cell), SQUARE.beside(cell)
    parts: list[Part] = [eta, " × ", working.number(gradient), " / (√", working.number(square)]
    parts.append(f" + {number(EPSILON)})")
    term = Term.of("evened out", parts, lambda eta, g, s: eta * g / (np.sqrt(s) + EPSILON))
    step = Derivation(
        f"{eta_symbol} ({working.weight_symbol(GRADIENT, cell)}) / "
        f"(√{working.weight_symbol(SQUARE, cell)} + ε)",
        f"{eta_code} * {working.name_at(gradient)} / "
        f"(np.sqrt({working.name_at(square)}) + {EPSILON})",
        [term],
        "Dividing by the root mean square gives every weight steps of much the same length.",
    )
    return plus_momentum(working, cell, step)


def adam_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    eta, eta_symbol, eta_code = rate(working)
    mean, square = MEAN.beside(cell), SQUARE.beside(cell)
    t, keeps = working.step.new_memories[0].updates, ADAM.square_keeps
    mean_share, square_share = 1 - float(working.method.alpha) ** t, 1 - keeps**t

    def work(eta: float, m: float, m_share: float, s: float, s_share: float) -> float:
        return float(eta * (m / m_share) / (np.sqrt(s / s_share) + EPSILON))

    parts: list[Part] = [eta, " × (", working.number(mean), " / ", Number(mean_share), ") / (√("]
    parts += [working.number(square), " / ", Number(square_share), f") + {number(EPSILON)})"]
    return Derivation(
        f"{eta_symbol} ({working.weight_symbol(MEAN, cell)} / (1 − αᵗ)) / "
        f"(√({working.weight_symbol(SQUARE, cell)} / (1 − {keeps}ᵗ)) + ε)",
        f"{eta_code} * ({working.name_at(mean)} / (1 - alpha**{t})) / "
        f"(np.sqrt({working.name_at(square)} / (1 - {keeps}**{t})) + {EPSILON})",
        [Term.of("the average pull, over its usual size", parts, work)],
        f"This is update t = {t:,}. Both averages began at 0, and the divisors make up for that.",
    )


CHANGES = {MOMENTUM: momentum_change, RMSPROP: rmsprop_change, ADAM: adam_change}


def derive_true_change(working: WorkedUpdate, cell: Cell) -> Derivation:
    change = CHANGES[working.method.optimizer](working, cell)
    return change._replace(formula=f"{working.weight_symbol(CHANGE, cell)} = {change.formula}")


def true_change(working: WorkedUpdate, k: int) -> Matrix:
    step, method = working.step, working.method
    memory = method.optimizer.update(step.gradients[k], step.memories[k], method.eta, method.alpha)
    return memory.change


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
    if optimizer is ADAM:
        return "Each weight moves by η × its average pull, divided by the pull's usual size."
    if optimizer is RMSPROP:
        return (
            "Each weight moves by η × its pull, divided by the pull's usual size, plus α × its "
            "last change."
        )
    gathered = "averaged" if conventions.takes_mean else "added"
    pull = f"the activity going in × the delta coming back, {gathered} over the patterns"
    if not working.shows_changes:
        return f"Each weight's gradient is {pull}."
    _, eta_symbol, _ = rate(working)
    return f"Each weight's change is {eta_symbol} × {pull}, plus α × its last change."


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

    gradient, (eta, _, _) = GRADIENT.beside(cell), rate(working)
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
