"""What each answer on a paper should be, given the student's own earlier answers.

It is worked out by the terms with which the workbench explains that number, with the student's
numbers put in. A student may carry on from what they wrote, or from the longer number in their
calculator. So an earlier answer stands for every number that rounds to it, and what follows from it
is a range.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import product

import numpy as np

from ...engine.matrices import Matrix
from ...explain.backward_pass import DERIVATIVE
from ...explain.explanation import Cell, Number, Term
from ...explain.forward_pass import ACTIVATION, NET
from .paper import Paper
from .rounding import Range

# From a number's cell to what a mistaken student uses in its place, or None.
Instead = Callable[[Cell], Range | None]


class Derivative(Enum):
    """Where a student takes a unit's derivative from. It matters after a wrong activation."""

    FROM_ACTIVATION = auto()  # by the printed formula
    FROM_POSSIBLE_ACTIVATION = auto()  # a ReLU with a negative activation is taken to be off
    FROM_NET_INPUT = auto()


def as_it_is(cell: Cell) -> None:
    return None


def through(function: Callable[[Matrix], Matrix], values: Range) -> Range:
    return Range.around(function(np.array(values)).tolist())


class Following:
    def __init__(self, paper: Paper, derivative: Derivative) -> None:
        self.working, self.rounding = paper.working, paper.rounding
        self._derivative = derivative
        self._rounded = {step.kind for step in paper.steps}
        self._values: dict[Cell, Range] = {}
        self._terms: dict[Cell, list[Term]] = {}

    def write(self, cell: Cell, values: Range) -> None:
        self._values[cell] = values

    def value(self, cell: Cell) -> Range:
        """What the student has written there; or if nothing, what follows."""
        if cell not in self._values:
            if not self._cells_in(cell):  # it is given
                self._values[cell] = Range.around([self.working.value(cell)])
            else:
                # A step that is not asked for may have been rounded too.
                slack = self.rounding.last_place / 2 if cell.kind in self._rounded else 0
                self._values[cell] = self.follows(cell).plus(Range(-slack, slack))
        return self._values[cell]

    def follows(self, cell: Cell, instead: Instead = as_it_is) -> Range:
        unit = self.working.method.activation_functions[cell.layer]
        if cell.kind == DERIVATIVE.kind:
            return self._derivative_at(cell)
        if cell.kind == ACTIVATION.kind and unit.is_softmax:
            corners = np.array(list(product(*map(self.value, self._cells_in(cell)))))
            return Range.around(unit.activate(corners)[:, cell.column].tolist())
        total = Range(0.0, 0.0)
        for term in self._terms_of(cell):
            total = total.plus(self._worked(term, instead))
        return total

    def _derivative_at(self, cell: Cell) -> Range:
        unit = self.working.method.activation_functions[cell.layer]
        if unit.derivative_formula.uses("net"):
            return through(unit.derivative_from, self.value(NET.beside(cell)))
        activation = self.value(ACTIVATION.beside(cell))
        if self._derivative is Derivative.FROM_NET_INPUT:
            activation = through(unit.activate, self.value(NET.beside(cell)))
        elif self._derivative is Derivative.FROM_POSSIBLE_ACTIVATION:
            activation = Range(*np.clip(activation, *unit.output_range).tolist())
        if not unit.saturates:
            # A ReLU's derivative jumps at 0, so a range around 0 would allow any answer at all.
            activation = Range.around([(activation.low + activation.high) / 2])
        return through(unit.derivative_from, activation)

    def _worked(self, term: Term, instead: Instead) -> Range:
        """From each end of each of its numbers' ranges."""
        numbers = [part for part in term.parts if isinstance(part, Number)]
        ends = {
            each.cell: set(instead(each.cell) or self.value(each.cell))
            for each in numbers
            if each.cell
        }
        results = []
        for corner in product(*ends.values()):
            put_in = dict(zip(ends, corner))
            results.append(term.work(*(put_in[n.cell] if n.cell else n.value for n in numbers)))
        return Range.around(results)

    def _cells_in(self, cell: Cell) -> Sequence[Cell]:
        working = self.working
        if (
            cell.kind == ACTIVATION.kind
            and working.method.activation_functions[cell.layer].is_softmax
        ):
            return [NET.at(cell.layer, cell.row, j) for j in range(working.sizes[-1])]
        parts = (part for term in self._terms_of(cell) for part in term.parts)
        return [part.cell for part in parts if isinstance(part, Number) and part.cell]

    def _terms_of(self, cell: Cell) -> list[Term]:
        if cell not in self._terms:
            self._terms[cell] = self.working.quantities[cell.kind].derive(self.working, cell).terms
        return self._terms[cell]
