"""The text of one student's worksheet, for the screen and for print.

`rules` states the conventions, `given_tables` lists the given numbers, and `parts` groups the
questions. The classes named …State are what the page receives. `working` holds every number of the
weight update, and `working.top` is the output layer.
"""

import re
from collections.abc import Sequence
from typing import TypedDict

from ...engine.activations import LINEAR, RELU, SIGMOID, SOFTMAX, TANH, Activation
from ...engine.formatting import number
from ...engine.optimizers import EPSILON
from ...engine.step import Method
from ...explain.backward_pass import DELTA, ERROR, LOSS_DERIVATIVE, TARGET, error_operands
from ...explain.explanation import Cell
from ...explain.forward_pass import LAYER_INPUT, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.notation import DOWNHILL
from ...explain.weight_update import CHANGE, quantities_of
from ...explain.worked_update import Block, WorkedUpdate
from .paper import Paper, Question

# Each part of a paper has a title, and holds these kinds of number.
KINDS_BY_PART = {
    "Forward": ("net", "activation"),
    "Backward": ("error", "slope", "delta"),
    "The weights": ("change", "gradient", "new"),
}
WELL_KNOWN = (SIGMOID, TANH, RELU, LINEAR, SOFTMAX)  # every book means the same by these names


class GivenState(TypedDict):
    title: str
    columns: Sequence[str]
    rows: list[list[str]]  # each row begins with its label


class QuestionState(TypedDict):
    key: str
    label: str
    is_asked: bool


class PartState(TypedDict):
    title: str
    formulas: list[str]
    steps: list[QuestionState]


def unrounded(value: float) -> str:
    return number(value, 12)  # enough digits for any given number, without floating-point noise


def rules(paper: Paper) -> str:
    """State every convention that the answers depend on, as the formulas may be hidden."""
    working, method = paper.working, paper.working.method
    conventions = method.conventions
    *hidden, output = method.activation_functions
    units = [f"The output units are {describe_activation(output)}"]
    if hidden:
        units.insert(0, f"The hidden units are {describe_activation(hidden[0])}")
    if all(function is output for function in hidden):
        units = [f"All units are {describe_activation(output)}"]
    first, second = (quantity.title(working, working.top) for quantity in error_operands(working))
    minus = "minus " if working.notation.sign == DOWNHILL else ""  # δ is a negative gradient
    sentences = [
        *units,
        f"The loss is {describe_loss(method)}",
        f"The error is {first} − {second}, and a delta is {minus}the slope of one pattern's loss "
        "against the unit's net input",
    ]
    if not conventions.biases_learn:
        sentences.append("The biases are fixed" if working.has_biases else "There are no biases")
    if len(working.step.error) > 1:
        sentences.append(f"The {len(working.step.error)} patterns make one batch")
    if method.optimizer.is_plain_momentum:
        sentences.append("There is no momentum")
    else:
        sentences.append(f"This is {method.optimizer.label}'s first update")
        for average in method.optimizer.averages:
            formula = average.formula.text.format(
                last="its last value", gradient="gradient", alpha="α", epsilon="ε"
            )
            sentences.append(f"Each weight's {average.title} starts at 0, and becomes {formula}")
    return ". ".join([*sentences, f"Give each answer to {paper.rounding.places} decimal places."])


def describe_activation(function: Activation) -> str:
    name = function.name.replace("_", " ")
    if function not in WELL_KNOWN:
        return f"{name}: {function.formula.text.format(net='net')}"
    if function.is_softmax:
        return f"{name} (taking the largest net input, m, off them all changes nothing)"
    return name


def describe_loss(method: Method) -> str:
    conventions, loss = method.conventions, method.loss.title.replace("SSE", "Σ error²")
    if conventions.takes_mean:
        loss += ", averaged over the patterns"
    if conventions.weight_decay:
        loss += ", plus ½ λ Σ w²"
    if conventions.l1:
        loss += ", plus λ₁ Σ |w|"
    return loss


def given_tables(paper: Paper) -> list[GivenState]:
    """Return the tables of given numbers, each laid out as the paper's notation writes it."""
    working, method = paper.working, paper.working.method
    (inputs,), (targets,) = working.blocks(LAYER_INPUT, 0), working.blocks(TARGET, working.top)
    inputs = inputs._replace(columns=range(working.sizes[0]))  # leave out the bias unit
    tables = [given_table("Inputs", inputs, working), given_table("Targets", targets, working)]
    for k in range(working.depth):
        units = ", ".join(working.unit_names[k + 1])
        weights, *biases = working.blocks(WEIGHT, k)  # some notations write the biases separately
        tables.append(given_table(f"Weights into {units}", weights, working))
        tables += [given_table("Biases", block, working) for block in biases]
    constants = {"η": method.eta, "λ": method.conventions.weight_decay, "λ₁": method.conventions.l1}
    if not method.optimizer.is_plain_momentum:
        constants |= {"α": method.alpha if method.optimizer.averages_use_alpha else 0, "ε": EPSILON}
    rows = [[name, unrounded(float(x))] for name, x in constants.items() if x or name == "η"]
    return [*tables, GivenState(title="Learning", columns=[], rows=rows)]


def given_table(title: str, block: Block, working: WorkedUpdate) -> GivenState:
    rows, columns = working.labels(block)
    if block.quantity.per_example:
        examples = [f"#{p + 1}" if len(block.rows) > 1 else "" for p in block.rows]
        if block.turned:  # the notation has the examples in columns
            columns = examples
        else:
            rows = examples
    values = working.values(block).tolist()
    cells = [[name, *map(unrounded, row)] for name, row in zip(rows, values)]
    return GivenState(title=title, columns=columns if any(columns) else [], rows=cells)


def parts(paper: Paper) -> list[PartState]:
    """Group the steps into parts, and stop after the last step that is asked."""
    last_asked = paper.steps.index(paper.questions[-1])
    needed = paper.steps[: last_asked + 1]
    all_parts = []
    for n, (title, kinds) in enumerate(KINDS_BY_PART.items(), 1):
        steps = [step for step in needed if step.kind in kinds]
        shown = formulas(paper.working, steps) if paper.sheet.formulas else []
        states = [QuestionState(key=s.key, label=s.label, is_asked=s.is_asked) for s in steps]
        if steps:
            all_parts.append(PartState(title=f"{n}. {title}", formulas=shown, steps=states))
    return all_parts


def formulas(working: WorkedUpdate, steps: Sequence[Question]) -> list[str]:
    """List the formulas for the steps. A formula that differs by layer says which layer."""
    optimizer = working.method.optimizer
    cells: list[Cell] = []
    for step in steps:
        if step.kind == CHANGE.kind and not optimizer.is_plain_momentum:
            # An optimiser such as Adam computes the change from running averages of the gradient.
            averages = [quantities_of(average).renewed for average in optimizer.averages]
            cells += [quantity.beside(step.cell) for quantity in (GRADIENT, *averages)]
        if step.kind == DELTA.kind and LOSS_DERIVATIVE.exists(working, step.cell.layer):
            cells.append(LOSS_DERIVATIVE.beside(step.cell))
        cells.append(step.cell)
    layers_using: dict[tuple[str, str], set[int]] = {}  # by the kind of number and its formula
    for cell in cells:
        formula = working.quantities[cell.kind].derive(working, cell).formula
        layers_using.setdefault((cell.kind, simplify(formula, working)), set()).add(cell.layer)
    lines = []
    for (kind, formula), layers in layers_using.items():
        if len(layers) == working.depth or kind in (ERROR.kind, LOSS_DERIVATIVE.kind):
            lines.append(formula)
        else:
            lines.append(f"{'output' if working.top in layers else 'hidden'}: {formula}")
    return lines


def simplify(formula: str, working: WorkedUpdate) -> str:
    """Remove the momentum term and, for a single example, the sum over examples p."""
    formula = re.sub(r" \+ α Δ\S+ \(last\)", "", formula)
    if len(working.step.error) > 1:
        return formula
    formula = re.sub(r"Σ_p | / n\b", "", formula)
    return re.sub(r"_(\w?)p(\w?)", r"_\1\2", formula)  # for example, δ_pj becomes δ_j
