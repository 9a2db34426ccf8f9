"""Work out what each answer on a paper should be, given the student's own earlier answers.

A Cell is the address of one number in the weight update, and `working` holds the exact numbers.
Each cell is a sum of terms, which is computed here again with the student's numbers put in.

A student may carry on from a written answer, or from the longer number in the calculator. So an
earlier answer stands for every number that rounds to it, and each result is an interval.
"""

from collections.abc import Callable
from enum import Enum, auto
from itertools import product

import numpy as np

from ...explain.backward_pass import DERIVATIVE
from ...explain.explanation import Cell, Number, Term
from ...explain.forward_pass import ACTIVATION, NET
from .paper import Paper
from .rounding import Interval

# Given a cell, this returns what a mistaken student uses in its place, or None for no mistake.
type Substitution = Callable[[Cell], Interval | None]


class DerivativeSource(Enum):
    """What a student computes a derivative from. The choice matters after a wrong activation."""

    ACTIVATION = auto()
    CLIPPED_ACTIVATION = auto()  # for example, a ReLU with a negative activation counts as off
    NET_INPUT = auto()


def no_substitution(cell: Cell) -> None:
    return None


class FollowThrough:
    """One student's answers so far, and the numbers that follow from them."""

    def __init__(
        self, paper: Paper, derivative_source: DerivativeSource = DerivativeSource.ACTIVATION
    ) -> None:
        self.paper, self.working = paper, paper.working
        self._derivative_source = derivative_source
        self._step_kinds = {step.kind for step in paper.steps}
        self._values: dict[Cell, Interval] = {}

    def write(self, cell: Cell, values: Interval) -> None:
        self._values[cell] = values

    def value(self, cell: Cell) -> Interval:
        """Return the student's answer for a cell, or the expected value if there is no answer."""
        if cell not in self._values:
            if self._is_given(cell):
                self._values[cell] = Interval.around([self.working.value(cell)])
            else:
                # The student may have rounded a step that the paper does not ask for.
                slack = self.paper.rounding.last_place / 2 if cell.kind in self._step_kinds else 0
                self._values[cell] = self.expected(cell).plus(Interval(-slack, slack))
        return self._values[cell]

    def expected(self, cell: Cell, substitute: Substitution = no_substitution) -> Interval:
        """Compute a cell from the student's earlier answers, ignoring any answer of its own."""
        activation_function = self.working.method.activation_functions[cell.layer]
        if cell.kind == DERIVATIVE.kind:
            return self._expected_derivative(cell)
        if cell.kind == ACTIVATION.kind and activation_function.is_softmax:
            units = range(self.working.sizes[-1])
            nets = [self.value(NET.at(cell.layer, cell.row, j)) for j in units]
            combinations = np.array(list(product(*nets)))  # of the two ends of each interval
            outputs = activation_function.activate(combinations)
            return Interval.around(outputs[:, cell.column].tolist())
        total = Interval(0.0, 0.0)
        for term in self.paper.terms_of(cell):
            total = total.plus(self._evaluate(term, substitute))
        return total

    def _expected_derivative(self, cell: Cell) -> Interval:
        function = self.working.method.activation_functions[cell.layer]
        net, activation = self.value(NET.beside(cell)), self.value(ACTIVATION.beside(cell))
        if self._derivative_source is DerivativeSource.NET_INPUT:
            activation = net.map(function.activate)
        elif self._derivative_source is DerivativeSource.CLIPPED_ACTIVATION:
            activation = Interval(*np.clip(activation, *function.output_range).tolist())
        if not function.saturates:
            # A ReLU's derivative jumps at 0, so an interval around 0 would allow any answer at all.
            activation = Interval.around([activation.middle])
        nets, activations = np.array(list(product(net, activation))).T  # each pair of ends
        return Interval.around(function.derivative(nets, activations).tolist())

    def _evaluate(self, term: Term, substitute: Substitution) -> Interval:
        """Evaluate a term for every combination of the ends of its numbers' intervals."""
        numbers = [part for part in term.parts if isinstance(part, Number)]
        cells = [number.cell for number in numbers if number.cell]
        ends = {cell: set(substitute(cell) or self.value(cell)) for cell in cells}
        results = []
        for combination in product(*ends.values()):
            chosen = dict(zip(ends, combination))
            # A number with no cell is a constant, such as the learning rate.
            operands = [chosen[number.cell] if number.cell else number.value for number in numbers]
            results.append(term.work(*operands))
        return Interval.around(results)

    def _is_given(self, cell: Cell) -> bool:
        """Say whether a cell's number is computed from no other cell."""
        parts = (part for term in self.paper.terms_of(cell) for part in term.parts)
        return not any(isinstance(part, Number) and part.cell for part in parts)
