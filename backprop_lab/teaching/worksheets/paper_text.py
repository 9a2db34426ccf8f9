"""What a paper says, on the screen and in print: its rules, its given numbers and its parts."""

import re
from collections.abc import Sequence
from typing import TypedDict

from ...engine.activations import LINEAR, RELU, SIGMOID, SOFTMAX, TANH, Activation
from ...engine.formatting import number
from ...engine.optimizers import EPSILON, MOMENTUM
from ...engine.step import Method
from ...explain.backward_pass import DELTA, LOSS_DERIVATIVE, TARGET, compared
from ...explain.explanation import Cell
from ...explain.forward_pass import LAYER_INPUT, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.notation import DOWNHILL
from ...explain.weight_update import CHANGE, quantities_of
from ...explain.worked_update import Block, WorkedUpdate
from .paper import Paper, Question

PARTS = {
    "Forward": ("net", "activation"),
    "Backward": ("error", "slope", "delta"),
    "The weights": ("change", "gradient", "new"),
}


class GivenState(TypedDict):
    title: str
    columns: Sequence[str]
    rows: list[list[str]]  # each begins with its name


class QuestionState(TypedDict):
    key: str
    label: str
    is_asked: bool


class PartState(TypedDict):
    title: str
    formulas: list[str]
    steps: list[QuestionState]  # asked, or only shown in the solution


def exact(value: float) -> str:
    return number(value, 12)


def rules(paper: Paper) -> str:
    """All that the answers depend on, since the formulas may not be shown."""
    working, method = paper.working, paper.working.method
    conventions, (*hidden, output) = method.conventions, method.activation_functions
    kinds = [f"The output units are {unit_in_full(output)}"]
    if hidden:
        kinds.insert(0, f"The hidden units are {unit_in_full(hidden[0])}")
    if all(unit is output for unit in hidden):
        kinds = [f"All units are {unit_in_full(output)}"]
    first, second = (quantity.title(working, working.top) for quantity in compared(working))
    minus = "minus " if working.notation.sign == DOWNHILL else ""
    sentences = [
        *kinds,
        f"The loss is {loss_in_full(method)}",
        f"The error is {first} − {second}, and a delta is {minus}the slope of one pattern's loss "
        "against the unit's net input",
    ]
    if not conventions.biases_learn:
        sentences.append("The biases are fixed" if working.has_biases else "There are no biases")
    if len(working.step.error) > 1:
        sentences.append(f"The {len(working.step.error)} patterns make one batch")
    if method.optimizer is MOMENTUM:
        sentences.append("There is no momentum")
    else:
        sentences.append(f"It is {method.optimizer.label}'s first update, with its averages at 0")
        for average in method.optimizer.averages:
            formula = average.formula.text.format(
                last="its last value", gradient="gradient", alpha="α"
            )
            sentences.append(f"The {average.title} becomes {formula}")
    return ". ".join([*sentences, f"Give each answer to {paper.rounding.places} decimal places."])


def unit_in_full(unit: Activation) -> str:
    """With the formula, if books do not all mean the same by its name."""
    name = unit.name.replace("_", " ")
    if unit not in (SIGMOID, TANH, RELU, LINEAR, SOFTMAX):
        return f"{name}: {unit.formula.text.format(net='net')}"
    if unit.is_softmax:
        return f"{name} (taking the largest net input, m, off them all changes nothing)"
    return name


def loss_in_full(method: Method) -> str:
    conventions, loss = method.conventions, method.loss.title.replace("SSE", "Σ error²")
    if conventions.takes_mean:
        loss += ", averaged over the patterns"
    if conventions.weight_decay:
        loss += ", plus ½ λ Σ w²"
    if conventions.l1:
        loss += ", plus λ₁ Σ |w|"
    return loss


def givens(paper: Paper) -> list[GivenState]:
    """Each matrix is laid out as the notation has it."""
    working, method = paper.working, paper.working.method
    (inputs,), (targets,) = working.blocks(LAYER_INPUT, 0), working.blocks(TARGET, working.top)
    inputs = inputs._replace(columns=range(working.sizes[0]))
    tables = [table("Inputs", inputs, working), table("Targets", targets, working)]
    for k in range(working.depth):
        units = ", ".join(working.unit_names[k + 1])
        weights, *biases = working.blocks(WEIGHT, k)
        tables.append(table(f"Weights into {units}", weights, working))
        tables += [table("Biases", block, working) for block in biases]
    constants = {"η": method.eta, "λ": method.conventions.weight_decay, "λ₁": method.conventions.l1}
    if method.optimizer is not MOMENTUM:
        constants |= {"α": method.alpha if method.optimizer.averages_use_alpha else 0, "ε": EPSILON}
    rows = [[name, exact(float(x))] for name, x in constants.items() if x or name == "η"]
    return [*tables, GivenState(title="Learning", columns=[], rows=rows)]


def table(title: str, block: Block, working: WorkedUpdate) -> GivenState:
    rows, columns = working.labels(block)
    if block.quantity.by_pattern:
        patterns = [f"#{p + 1}" if len(block.rows) > 1 else "" for p in block.rows]
        rows, columns = (rows, patterns) if block.turned else (patterns, columns)
    cells = [[name, *map(exact, row)] for name, row in zip(rows, working.values(block).tolist())]
    return GivenState(title=title, columns=columns if any(columns) else [], rows=cells)


def parts(paper: Paper) -> list[PartState]:
    """As far as the last answer that is asked for."""
    needed = paper.steps[: paper.steps.index(paper.questions[-1]) + 1]
    found = []
    for n, (title, kinds) in enumerate(PARTS.items(), 1):
        steps = [step for step in needed if step.kind in kinds]
        shown = formulas(paper.working, steps) if paper.sheet.formulas else []
        states = [QuestionState(key=s.key, label=s.label, is_asked=s.is_asked) for s in steps]
        if steps:
            found.append(PartState(title=f"{n}. {title}", formulas=shown, steps=states))
    return found


def formulas(working: WorkedUpdate, steps: Sequence[Question]) -> list[str]:
    """The workbench's own. Where layers differ, each says which units it is for."""
    optimizer = working.method.optimizer
    cells: list[Cell] = []
    for step in steps:
        if step.kind == CHANGE.kind and optimizer is not MOMENTUM:
            averages = [quantities_of(average).renewed for average in optimizer.averages]
            cells += [quantity.beside(step.cell) for quantity in (GRADIENT, *averages)]
        if step.kind == DELTA.kind and LOSS_DERIVATIVE.exists(working, step.cell.layer):
            cells.append(LOSS_DERIVATIVE.beside(step.cell))
        cells.append(step.cell)
    layers: dict[tuple[str, str], set[int]] = {}
    for cell in cells:
        formula = working.quantities[cell.kind].derive(working, cell).formula
        layers.setdefault((cell.kind, simplified(formula, working)), set()).add(cell.layer)
    lines = []
    for (kind, formula), where in layers.items():
        if len(where) == working.depth or kind in ("error", LOSS_DERIVATIVE.kind):
            lines.append(formula)
        else:
            lines.append(f"{'output' if working.top in where else 'hidden'}: {formula}")
    return lines


def simplified(formula: str, working: WorkedUpdate) -> str:
    """Without what a first update or a single pattern has no need of."""
    formula = re.sub(r" \+ α Δ\S+ \(last\)", "", formula)
    if len(working.step.error) > 1:
        return formula
    formula = re.sub(r"Σ_p | / n\b", "", formula)
    return re.sub(r"_(\w?)p(\w?)", r"_\1\2", formula)
