"""Collecting the quantities of an update, and looking up their matrices by name.

A quantity is one kind of matrix, such as the deltas. A Block is one such matrix as a book's
notation writes it, and a Cell is the address of one number. RAIZADA is the default notation.
"""

import numpy as np

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.step import Step
from .backward_pass import DELTA, DERIVATIVE, ERROR, LOSS_DERIVATIVE, TARGET
from .explanation import Cell
from .forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT
from .gradients import GRADIENT
from .notation import RAIZADA, Notation
from .weight_update import CHANGE, LAST_CHANGE, NEW_WEIGHT, TRUE_CHANGE, quantities_of
from .worked_update import Block, WorkedUpdate


def work_out(
    step: Step, data: Dataset, notation: Notation = RAIZADA, decimals: int | None = None
) -> WorkedUpdate:
    """Label the matrices of one update, so that each of their numbers can be explained."""
    quantities = [LAYER_INPUT, WEIGHT, NET, ACTIVATION]
    quantities += [TARGET, ERROR, LOSS_DERIVATIVE, DERIVATIVE, DELTA, GRADIENT]
    for average in step.method.optimizer.averages:
        quantities += quantities_of(average)
    quantities += [LAST_CHANGE, TRUE_CHANGE, CHANGE, NEW_WEIGHT]
    return WorkedUpdate(step, data, quantities, notation, decimals)


def by_name(working: WorkedUpdate) -> dict[str, Block]:
    """Every matrix by its name in numpy. A name that two quantities share means the earlier one."""
    blocks: dict[str, Block] = {}
    for layer in range(working.depth):
        for quantity in working.quantities.values():
            if quantity.exists(working, layer):
                for block in working.blocks(quantity, layer):
                    blocks.setdefault(block.name, block)
    return blocks


def variables(working: WorkedUpdate) -> dict[str, object]:
    """The variables that the explanations' lines of numpy need."""
    method = working.method
    matrices = {name: working.values(block) for name, block in by_name(working).items()}
    return {
        **matrices,
        "eta": float(method.eta),
        "alpha": float(method.alpha),
        "decay": method.conventions.weight_decay,
        "l1": method.conventions.l1,
        "np": np,
    }


def find_cell(working: WorkedUpdate, name: str, row: int | str, column: int | str) -> Cell:
    """Find a cell from a matrix's name, and a row and column by position (from 0) or by label.

    The default notation's names, with its layout, work under every notation.
    """
    named = by_name(working) | by_name(work_out(working.step, working.data, RAIZADA))
    block = named[validation.choice(name, "matrix", named)]
    rows, columns = working.labels(block)
    return block.cell(_position(row, "row", rows), _position(column, "column", columns))


def _position(given: int | str, axis: str, labels: list[str]) -> int:
    if isinstance(given, str):
        return labels.index(validation.choice(given, axis, labels))
    return validation.whole_number(given, axis, 0, len(labels) - 1)
