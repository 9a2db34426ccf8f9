"""Dividing an update into phases, and arranging each phase's matrices as equations.

A phase is one stage, such as a layer's deltas. An Equation is a list of Blocks (matrices as one
book's notation writes them) and Signs. `working` holds the update, a Quantity is one kind of
matrix, a Cell is the address of one number, and k is a layer. Start at `EquationWriter`.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ..engine.conventions import DEFAULT_CONVENTIONS
from ..engine.formatting import number
from ..engine.formulas import Formula
from .backward_pass import (
    DELTA,
    DERIVATIVE,
    ERROR,
    error_operands,
    transposed_weights,
    upstream_of_outputs,
)
from .explanation import Cell, in_symbols
from .forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT
from .gradients import GRADIENT
from .weight_update import (
    CHANGE,
    LAST_CHANGE,
    NEW_WEIGHT,
    TRUE_CHANGE,
    constants,
    matrices_of_average,
    matrices_of_change,
    quantities_of,
)
from .worked_update import Block, Phase, Quantity, WorkedUpdate


@cache
def phases(depth: int) -> tuple[Phase, ...]:
    """List the phases of an update in order, for a network with `depth` layers of weights."""
    order = []
    for k in range(depth):
        order += [Phase(NET.kind, k), Phase(ACTIVATION.kind, k)]
    order.append(Phase(ERROR.kind, depth - 1))
    for k in reversed(range(depth)):
        order.append(Phase(DELTA.kind, k))
    return (*order, Phase(CHANGE.kind, None), Phase(NEW_WEIGHT.kind, None))


def phase_of(quantity: Quantity, layer: int, depth: int) -> int | None:
    """The number of the phase that computes a matrix, or None if it is there from the start."""
    phase = quantity.phase(layer)
    return None if phase is None else phases(depth).index(phase)


def sentence(working: WorkedUpdate, phase: Phase) -> str:
    quantity = working.quantities[phase.kind]
    assert quantity.sentence, "every quantity that has a phase has a sentence"
    return quantity.sentence(working, phase.layer or 0)


def short_title(working: WorkedUpdate, phase: Phase) -> str:
    is_output = phase.layer == working.top
    titles = {
        NET.kind: "Net input",
        ACTIVATION.kind: "Output" if is_output else "Hidden",
        ERROR.kind: "Error",
        DELTA.kind: "Output deltas" if is_output else "Hidden deltas",
        CHANGE.kind: "Changes" if working.shows_changes else "Gradients",
        NEW_WEIGHT.kind: "Update",
    }
    return titles[phase.kind]


class Sign(NamedTuple):
    """An operator between two matrices, with optional small text under it and a tooltip."""

    text: str
    under: str = ""
    hint: str = ""


Equation = list[Block | Sign]  # an equation ends with its result
BlockOf = Callable[[Quantity], Block]  # gives a quantity's block for one layer's weights or biases

TIMES = Sign("×", hint="Matrix product")
ELEMENT_WISE = Sign("⊙", "each", "Multiply each number by the one in the same place")
EQUALS, MINUS, PLUS = Sign("="), Sign("−"), Sign("+")
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-14  # within these, a learner's changes agree


class EquationPlace(NamedTuple):
    phase: int = 0  # an index into `phases`
    number: int | None = None  # among the equations of the phase; None for its main one


FIRST_EQUATION = EquationPlace()


def blocks_in(equation: Equation) -> list[Block]:
    return [item for item in equation if isinstance(item, Block)]


def result_of(equation: Equation) -> Block:
    return blocks_in(equation)[-1]


def results_in(equation: Equation) -> list[Block]:
    """List an equation's results. A chain of equations on one line has several."""
    return [
        item
        for before, item in zip(equation, equation[1:])
        if isinstance(item, Block) and isinstance(before, Sign) and before.text in "=≠→"
    ]


def holds(equation: Equation, cell: Cell) -> bool:
    return any(block.holds(cell) for block in blocks_in(equation))


class EquationWriter:
    def __init__(self, working: WorkedUpdate) -> None:
        self.working = working
        self.eta_text = number(float(working.method.eta))
        self.alpha_text = number(float(working.method.alpha))

    # One phase at a time

    def of_phase(self, phase: Phase) -> list[Equation]:
        kind, k = phase
        if k is None:  # the last two phases cover all the layers at once
            write = self.change_equations if kind == CHANGE.kind else self.new_weight_equations
            return [equation for block in self.weight_groups() for equation in write(block)]
        one_layer = {
            NET.kind: self.net,
            ACTIVATION.kind: self.activation,
            ERROR.kind: self.error,
            DELTA.kind: self.deltas,
        }
        return [one_layer[kind](k)]

    def at(self, place: EquationPlace) -> Equation:
        """Look up an equation. A phase's main one is the first that computes the phase's matrix."""
        phase = phases(self.working.depth)[place.phase]
        equations = self.of_phase(phase)
        if place.number is not None and place.number < len(equations):
            return equations[place.number]
        main = [option for option in equations if result_of(option).quantity.kind == phase.kind]
        return (main or equations)[0]

    def place_of(self, cell: Cell) -> EquationPlace:
        """Find the equation that computes a number or, if none does, the first that uses it."""
        used_in = []
        for index, phase in enumerate(phases(self.working.depth)):
            for n, equation in enumerate(self.of_phase(phase)):
                if result_of(equation).holds(cell):
                    return EquationPlace(index, n)
                if holds(equation, cell):
                    used_in.append(EquationPlace(index, n))
        return used_in[0] if used_in else FIRST_EQUATION

    def nearest_place(self, cell: Cell, present: EquationPlace) -> EquationPlace:
        """Find an equation that shows a number, as near as possible to the `present` one."""
        if holds(self.at(present), cell):
            return present
        quantity = result_of(self.at(present)).quantity
        equations = self.of_phase(phases(self.working.depth)[present.phase])
        for n, equation in enumerate(equations):
            if result_of(equation).quantity is quantity and holds(equation, cell):
                return EquationPlace(present.phase, n)
        return self.place_of(cell)

    # All the phases at once

    def bands(self) -> dict[str, list[Equation]]:
        """Write all the equations in three groups, repeating each matrix as little as possible."""
        layers = range(self.working.depth)
        # The activation's equation begins with the net inputs, with which the one before it ends.
        forward = [self.net(k) + self.activation(k)[1:] for k in layers]
        backward = [self.error(self.working.top), *map(self.deltas, reversed(layers))]
        update = []
        for block in self.weight_groups():
            update += self.whole_update(block)
        return {"Forward": forward, "Backward": backward, "Update": update}

    def whole_update(self, block: BlockOf) -> list[Equation]:
        if not self.working.shows_changes:
            return self.new_weight_equations(block)
        adding = Sign("→", f"+ {block(WEIGHT).name}")
        return [*self.averages(block), [*self.change(block), adding, block(NEW_WEIGHT)]]

    # The equations

    def net(self, k: int) -> Equation:
        weights, *biases = self.working.blocks(WEIGHT, k)
        equation = self.product(self.block(LAYER_INPUT, k), weights)
        for block in biases:
            equation += [PLUS, block]
        return [*equation, EQUALS, self.block(NET, k)]

    def activation(self, k: int) -> Equation:
        arrow = Sign("→", self.working.method.activation_functions[k].name.replace("_", " "))
        return [self.block(NET, k), arrow, self.block(ACTIVATION, k)]

    def error(self, k: int) -> Equation:
        first, second = (self.block(operand, k) for operand in error_operands(self.working))
        return [first, MINUS, second, EQUALS, self.block(ERROR, k)]

    def deltas(self, k: int) -> Equation:
        working, method = self.working, self.working.method
        if k < working.top:
            left_side = self.product(self.block(DELTA, k + 1), transposed_weights(working, k + 1))
        else:
            upstream, factor = upstream_of_outputs(working)
            left_side = [Sign(factor.formula.strip())] if factor.formula else []
            left_side.append(self.block(upstream, k))
        if DERIVATIVE.exists(working, k):
            left_side += [ELEMENT_WISE, self.block(DERIVATIVE, k), EQUALS]
        elif method.loss.cancels_derivative:
            left_side.append(EQUALS)
        else:  # softmax has no single derivative to multiply by
            left_side.append(Sign("→", f"{method.activation_functions[k].name} slope"))
        return [*left_side, self.block(DELTA, k)]

    def change_equations(self, block: BlockOf) -> list[Equation]:
        """Write the equations that lead from the deltas to one weight matrix's changes."""
        if not self.working.shows_changes:
            return [self.gradient(block)]
        return [self.gradient(block), *self.averages(block), self.change(block)]

    def gradient(self, block: BlockOf) -> Equation:
        gradient = block(GRADIENT)
        deltas = self.block(DELTA, gradient.layer)
        layer_input = self.block(LAYER_INPUT, gradient.layer)
        if self.working.is_separate_bias(gradient.cell(0, 0)):
            equation: Equation = [Sign("Σ", "over patterns"), deltas]
        else:
            equation = self.product(layer_input.transposed(layer_input.name), deltas)
        # A mean, a penalty or fixed biases would make an equals sign untrue.
        is_usual = self.working.method.conventions is DEFAULT_CONVENTIONS
        return [*equation, EQUALS if is_usual else Sign("→"), gradient]

    def averages(self, block: BlockOf) -> list[Equation]:
        equations: list[Equation] = []
        for average in self.working.method.optimizer.averages:
            left_side = self.from_formula(average.formula, matrices_of_average(average), block)
            equations.append([*left_side, EQUALS, block(quantities_of(average).renewed)])
        return equations

    def from_formula(
        self, formula: Formula, matrices: Mapping[str, Quantity], block: BlockOf
    ) -> Equation:
        """Lay out an optimiser's formula. The text between two matrices becomes one sign."""
        symbols = {name: constant.symbol for name, constant in constants(self.working).items()}
        equation: Equation = []
        # Split at each {name} of a matrix. The pieces are text and names in turn.
        any_name = "|".join(matrices)
        pieces = re.split(rf"\{{({any_name})\}}", formula.text)
        for text, variable in zip_longest(pieces[::2], pieces[1::2]):
            if text:
                under = ""
                if "{rate}" in text:
                    under = self.eta_text
                elif "{alpha}" in text:
                    under = self.alpha_text
                equation.append(Sign(in_symbols(text, symbols).strip(), under))
            if variable:
                equation.append(block(matrices[variable]))
        return equation

    def change(self, block: BlockOf) -> Equation:
        working, k = self.working, block(CHANGE).layer
        formula = working.method.optimizer.formula
        equation = [*self.from_formula(formula, matrices_of_change(working), block), EQUALS]
        if TRUE_CHANGE.exists(working, k):  # a learner's own rule made the changes
            true, learners = working.values(block(TRUE_CHANGE)), working.values(block(CHANGE))
            agrees = np.allclose(true, learners, rtol=RELATIVE_TOLERANCE, atol=ABSOLUTE_TOLERANCE)
            verdict = Sign("=", "agrees") if agrees else Sign("≠", "differs")
            equation += [block(TRUE_CHANGE), verdict]
        return [*equation, block(CHANGE)]

    def new_weight_equations(self, block: BlockOf) -> list[Equation]:
        equation: Equation = [block(WEIGHT)]
        if self.working.shows_changes:
            equation += [PLUS, block(CHANGE)]
        else:
            equation += [Sign("− η", self.eta_text), block(GRADIENT)]
            if self.working.method.alpha != 0:
                equation += [Sign("+ α", self.alpha_text), block(LAST_CHANGE)]
        return [[*equation, EQUALS, block(NEW_WEIGHT)]]

    # The parts of the equations

    def weight_groups(self) -> list[BlockOf]:
        """List each layer's weights, and then its biases if the notation writes them apart."""
        return [
            partial(self.block, layer=k, part=part)
            for k in range(self.working.depth)
            for part in range(len(self.working.blocks(WEIGHT, k)))
        ]

    def block(self, quantity: Quantity, layer: int, part: int = 0) -> Block:
        """Part 0 is the main matrix, and part 1 is the biases if they are written apart."""
        return self.working.blocks(quantity, layer)[part]

    def product(self, per_example: Block, weights: Block) -> Equation:
        first, second = self.working.notation.in_order(per_example, weights)
        return [first, TIMES, second]
