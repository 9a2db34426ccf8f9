"""One update, taken apart into the moves that a teacher would make at the board.

The matrices of an update, arranged as the equations that they belong to.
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
from .backward_pass import DELTA, DERIVATIVE, ERROR, compared, upstream_of_outputs, weights_turned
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
    order = []
    for k in range(depth):
        order += [Phase(NET.kind, k), Phase(ACTIVATION.kind, k)]
    order.append(Phase(ERROR.kind, depth - 1))
    for k in reversed(range(depth)):
        order.append(Phase(DELTA.kind, k))
    return (*order, Phase(CHANGE.kind, None), Phase(NEW_WEIGHT.kind, None))


def phase_of(quantity: Quantity, layer: int, depth: int) -> int | None:
    """The number of the phase by which a matrix is known; None if it is there from the start."""
    phase = quantity.phase(layer)
    return None if phase is None else phases(depth).index(phase)


def sentence(working: WorkedUpdate, phase: Phase) -> str:
    quantity = working.quantities[phase.kind]
    assert quantity.sentence, "every quantity that has a phase has a sentence"
    return quantity.sentence(working, phase.layer or 0)


def short_title(working: WorkedUpdate, phase: Phase) -> str:
    """A word or two."""
    at_the_top = phase.layer == working.top
    titles = {
        NET.kind: "Net input",
        ACTIVATION.kind: "Output" if at_the_top else "Hidden",
        ERROR.kind: "Error",
        DELTA.kind: "Output deltas" if at_the_top else "Hidden deltas",
        CHANGE.kind: "Changes" if working.shows_changes else "Gradients",
        NEW_WEIGHT.kind: "Update",
    }
    return titles[phase.kind]


class Sign(NamedTuple):
    text: str
    under: str = ""
    hint: str = ""


Equation = list[Block | Sign]  # it ends with its result
Blocks = Callable[[Quantity], Block]  # those of one layer's weights, or of its biases

TIMES = Sign("×", hint="Matrix product")
EACH = Sign("⊙", "each", "Multiply each number by the one in the same place")
EQUALS, MINUS, PLUS = Sign("="), Sign("−"), Sign("+")


class EquationPlace(NamedTuple):
    phase: int = 0
    number: int | None = None  # among those of the phase; None for its main one


FIRST_EQUATION = EquationPlace()


def blocks_in(equation: Equation) -> list[Block]:
    return [item for item in equation if isinstance(item, Block)]


def result_of(equation: Equation) -> Block:
    return blocks_in(equation)[-1]


def results_in(equation: Equation) -> list[Block]:
    """Equations that are run together have several."""
    return [
        item
        for before, item in zip(equation, equation[1:])
        if isinstance(item, Block) and isinstance(before, Sign) and before.text in "=≠→"
    ]


def holds(equation: Equation, cell: Cell) -> bool:
    return any(block.holds(cell) for block in blocks_in(equation))


class Board:
    """Writes out the equations, as a teacher would."""

    def __init__(self, working: WorkedUpdate) -> None:
        self.working = working
        self.eta, self.alpha = (
            number(float(working.method.eta)),
            number(float(working.method.alpha)),
        )

    # One phase at a time

    def of_phase(self, phase: Phase) -> list[Equation]:
        kind, k = phase
        if k is None:
            write = self.changing if kind == CHANGE.kind else self.updating
            return [equation for blocks in self.parts() for equation in write(blocks)]
        one_layer = {
            NET.kind: self.net,
            ACTIVATION.kind: self.activity,
            ERROR.kind: self.error,
            DELTA.kind: self.deltas,
        }
        return [one_layer[kind](k)]

    def at(self, place: EquationPlace) -> Equation:
        phase = phases(self.working.depth)[place.phase]
        equations = self.of_phase(phase)
        if place.number is not None and place.number < len(equations):
            return equations[place.number]
        main = [each for each in equations if result_of(each).quantity.kind == phase.kind]
        return (main or equations)[0]

    def place_of(self, cell: Cell) -> EquationPlace:
        """Where a number is worked out; or for one that is given, where it is first used."""
        used_in = []
        for index, phase in enumerate(phases(self.working.depth)):
            for n, equation in enumerate(self.of_phase(phase)):
                if result_of(equation).holds(cell):
                    return EquationPlace(index, n)
                if holds(equation, cell):
                    used_in.append(EquationPlace(index, n))
        return used_in[0] if used_in else FIRST_EQUATION

    def nearest_place(self, cell: Cell, present: EquationPlace) -> EquationPlace:
        """A number that is on show already is explained where it stands."""
        if holds(self.at(present), cell):
            return present
        kind = result_of(self.at(present)).quantity
        equations = self.of_phase(phases(self.working.depth)[present.phase])
        for n, equation in enumerate(equations):
            if result_of(equation).quantity is kind and holds(equation, cell):
                return EquationPlace(present.phase, n)
        return self.place_of(cell)

    # All at once, with each matrix written as few times as can be

    def bands(self) -> dict[str, list[Equation]]:
        layers = range(self.working.depth)
        return {
            "Forward": [[*self.net(k), *self.activity(k)[1:]] for k in layers],
            "Backward": [self.error(self.working.top), *map(self.deltas, reversed(layers))],
            "Update": [equation for blocks in self.parts() for equation in self.whole(blocks)],
        }

    def whole(self, block: Blocks) -> list[Equation]:
        if not self.working.shows_changes:
            return self.updating(block)
        adding = Sign("→", f"+ {block(WEIGHT).name}")
        return [*self.averages(block), [*self.change(block), adding, block(NEW_WEIGHT)]]

    # The equations

    def net(self, k: int) -> Equation:
        weights, *biases = self.working.blocks(WEIGHT, k)
        equation = self.product(self.block(LAYER_INPUT, k), weights)
        for block in biases:
            equation += [PLUS, block]
        return [*equation, EQUALS, self.block(NET, k)]

    def activity(self, k: int) -> Equation:
        squash = Sign("→", self.working.method.activation_functions[k].name.replace("_", " "))
        return [self.block(NET, k), squash, self.block(ACTIVATION, k)]

    def error(self, k: int) -> Equation:
        first, second = (self.block(each, k) for each in compared(self.working))
        return [first, MINUS, second, EQUALS, self.block(ERROR, k)]

    def deltas(self, k: int) -> Equation:
        working, method = self.working, self.working.method
        if k < working.top:
            blame = self.product(self.block(DELTA, k + 1), weights_turned(working, k + 1))
        else:
            upstream, factor = upstream_of_outputs(working)
            blame = [Sign(factor.formula.strip())] if factor.formula else []
            blame.append(self.block(upstream, k))
        if DERIVATIVE.exists(working, k):
            blame += [EACH, self.block(DERIVATIVE, k), EQUALS]
        elif method.loss.cancels_derivative:
            blame.append(EQUALS)
        else:
            blame.append(Sign("→", f"{method.activation_functions[k].name} slope"))
        return [*blame, self.block(DELTA, k)]

    def changing(self, block: Blocks) -> list[Equation]:
        if not self.working.shows_changes:
            return [self.gradient(block)]
        return [self.gradient(block), *self.averages(block), self.change(block)]

    def gradient(self, block: Blocks) -> Equation:
        gradient = block(GRADIENT)
        deltas, sending = self.block(DELTA, gradient.layer), self.block(LAYER_INPUT, gradient.layer)
        if self.working.stands_apart(gradient.cell(0, 0)):
            equation: Equation = [Sign("Σ", "over patterns"), deltas]
        else:
            equation = self.product(sending.turned_round(sending.name), deltas)
        is_usual = self.working.method.conventions is DEFAULT_CONVENTIONS
        return [*equation, EQUALS if is_usual else Sign("→"), gradient]

    def averages(self, block: Blocks) -> list[Equation]:
        equations: list[Equation] = []
        for average in self.working.method.optimizer.averages:
            left_side = self.from_formula(average.formula, matrices_of_average(average), block)
            equations.append([*left_side, EQUALS, block(quantities_of(average).renewed)])
        return equations

    def from_formula(
        self, formula: Formula, matrices: Mapping[str, Quantity], block: Blocks
    ) -> Equation:
        """Lay out an optimiser's formula. The text between two matrices becomes one sign."""
        symbols = {name: constant.symbol for name, constant in constants(self.working).items()}
        equation: Equation = []
        # With a group in the pattern, `split` gives text and variables in turn.
        pieces = re.split(rf"\{{({'|'.join(matrices)})\}}", formula.text)
        for text, variable in zip_longest(pieces[::2], pieces[1::2]):
            if text:
                under = ""
                if "{rate}" in text:
                    under = self.eta
                elif "{alpha}" in text:
                    under = self.alpha
                equation.append(Sign(in_symbols(text, symbols).strip(), under))
            if variable:
                equation.append(block(matrices[variable]))
        return equation

    def change(self, block: Blocks) -> Equation:
        working, k = self.working, block(CHANGE).layer
        formula = working.method.optimizer.formula
        equation = [*self.from_formula(formula, matrices_of_change(working), block), EQUALS]
        if TRUE_CHANGE.exists(working, k):
            true, theirs = working.values(block(TRUE_CHANGE)), working.values(block(CHANGE))
            agrees = np.allclose(true, theirs, rtol=1e-6, atol=1e-14)
            verdict = Sign("=", "agrees") if agrees else Sign("≠", "differs")
            equation += [block(TRUE_CHANGE), verdict]
        return [*equation, block(CHANGE)]

    def updating(self, block: Blocks) -> list[Equation]:
        equation: Equation = [block(WEIGHT)]
        if self.working.shows_changes:
            equation += [PLUS, block(CHANGE)]
        else:
            equation += [Sign("− η", self.eta), block(GRADIENT)]
            if self.working.method.alpha != 0:
                equation += [Sign("+ α", self.alpha), block(LAST_CHANGE)]
        return [[*equation, EQUALS, block(NEW_WEIGHT)]]

    # Their parts

    def parts(self) -> list[Blocks]:
        """For each layer's weights; and then again for its biases, where they stand apart."""
        return [
            partial(self.block, layer=k, part=part)
            for k in range(self.working.depth)
            for part in range(len(self.working.blocks(WEIGHT, k)))
        ]

    def block(self, quantity: Quantity, layer: int, part: int = 0) -> Block:
        return self.working.blocks(quantity, layer)[part]

    def product(self, by_pattern: Block, weights: Block) -> Equation:
        first, second = self.working.notation.in_order(by_pattern, weights)
        return [first, TIMES, second]
