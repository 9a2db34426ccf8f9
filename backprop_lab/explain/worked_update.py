"""One update as a worked example: its matrices are labelled, and each number has an address.

Start with Quantity, which is one kind of matrix, and WorkedUpdate, which holds them all. A Block is
a matrix as one book's notation writes it, and a Cell is the address of one number. Addresses always
use the engine's layout, with a row for each example or sending unit, and the biases last.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..engine.dataset import Dataset
from ..engine.matrices import Matrix, is_binary
from ..engine.network import unit_names, weight_label
from ..engine.step import Step, layer_input_name, layer_name
from .explanation import (
    Cell,
    Derivation,
    Explanation,
    Number,
    digits_for,
    product,
    with_enough_digits,
)
from .notation import DOWNHILL, Bias, Notation

MOST_BITS = 6  # in a truth table with up to this many inputs, an example is labelled like "0 1"


class Axes(Enum):
    """What a matrix's rows and columns stand for."""

    EXAMPLES_BY_SENDERS = auto()  # the senders are the units that feed a layer, with the bias unit
    EXAMPLES_BY_UNITS = auto()
    SENDERS_BY_UNITS = auto()  # the shape of the weights


class Phase(NamedTuple):
    """One stage of an update, such as the hidden deltas. The Step button can go phase by phase."""

    kind: str  # the kind of the Quantity that this phase computes
    layer: int | None  # None for all layers at once


def while_changing(layer: int) -> Phase:
    return Phase("change", None)


@dataclass(frozen=True, eq=False)
class Quantity:
    """One kind of matrix, such as the net inputs. Each Notation has a name for it.

    An `int` that one of its functions takes is a layer, counted from 0.
    """

    kind: str  # identifies the quantity in a Cell and in a Notation
    title: Callable[[WorkedUpdate, int], str]  # names the matrix in plain words
    heading: str  # names one of its numbers in plain words
    axes: Axes
    value: Callable[[WorkedUpdate, int], Matrix]  # in the engine's layout, with the notation's sign
    derive: Callable[[WorkedUpdate, Cell], Derivation]  # explains one of its numbers
    bias_title: str = ""  # replaces the title for biases that are written apart
    downhill_heading: str = ""  # replaces the heading where the negative gradient is shown
    exists: Callable[[WorkedUpdate, int], bool] = lambda working, layer: True
    phase: Callable[[int], Phase | None] = lambda layer: None  # None if no phase computes it
    sentence: Callable[[WorkedUpdate, int], str] | None = None  # describes its phase
    # The app can hide a phase's result while students predict it. This keeps a matrix on show.
    is_shown_before_reveal: Callable[[WorkedUpdate], bool] = lambda working: False
    is_often_tiny: bool = False  # if so, its colours are scaled to its own largest number

    @property
    def per_example(self) -> bool:
        """Whether the matrix has a row for each example."""
        return self.axes is not Axes.SENDERS_BY_UNITS

    def at(self, layer: int, row: int, column: int) -> Cell:
        return Cell(self.kind, layer, row, column)

    def beside(self, cell: Cell) -> Cell:
        """This quantity's cell with the same layer, row and column as `cell`."""
        return cell._replace(kind=self.kind)


class Block(NamedTuple):
    """A matrix as a notation writes it: some rows and columns of a Quantity, maybe transposed."""

    quantity: Quantity
    layer: int
    name: str
    title: str
    rows: Sequence[int]  # in the engine's layout, which every Cell keeps
    columns: Sequence[int]
    turned: bool  # whether the block is transposed

    @property
    def shape(self) -> tuple[int, int]:
        if self.turned:
            return len(self.columns), len(self.rows)
        return len(self.rows), len(self.columns)

    def transposed(self, name: str) -> Block:
        return self._replace(
            name=f"{name}.T", title=f"{self.title}, turned", turned=not self.turned
        )

    def holds(self, cell: Cell) -> bool:
        is_ours = (cell.kind, cell.layer) == (self.quantity.kind, self.layer)
        return is_ours and cell.row in self.rows and cell.column in self.columns

    def cell(self, row: int, column: int) -> Cell:
        """The cell that is written in this row and column."""
        if self.turned:
            row, column = column, row
        return self.quantity.at(self.layer, self.rows[row], self.columns[column])


class WorkedUpdate:
    """A Step in one notation. It gives each matrix's values, layout, names and explanations."""

    def __init__(
        self,
        step: Step,
        data: Dataset,
        quantities: Sequence[Quantity],
        notation: Notation,
        decimals: int | None,
    ) -> None:
        self.step, self.data, self.method = step, data, step.method
        self.quantities = {quantity.kind: quantity for quantity in quantities}
        self.notation = notation
        self.decimals = decimals  # the decimal places to show; None for the usual digits
        self.depth = len(step.weights)
        self.top = self.depth - 1  # the index of the output layer
        self.sizes = [activations.shape[1] for activations in step.activations]
        self.unit_names = unit_names(self.sizes)  # begins with the inputs' names
        self.has_biases = step.method.conventions.has_biases
        self.has_bias_unit = self.has_biases and notation.bias is not Bias.APART
        self._matrices: dict[tuple[Quantity, int], Matrix] = {}

    # The numbers

    def matrix(self, quantity: Quantity, layer: int) -> Matrix:
        if (quantity, layer) not in self._matrices:
            with np.errstate(all="ignore"):
                self._matrices[quantity, layer] = quantity.value(self, layer)
        return self._matrices[quantity, layer]

    def holds(self, cell: Cell) -> bool:
        """Whether this update has such a cell. A saved address may be for another network."""
        quantity = self.quantities.get(cell.kind)
        if quantity is None or not 0 <= cell.layer < self.depth:
            return False
        if not quantity.exists(self, cell.layer):
            return False
        return any(block.holds(cell) for block in self.blocks(quantity, cell.layer))

    def value(self, cell: Cell) -> float:
        matrix = self.matrix(self.quantities[cell.kind], cell.layer)
        return float(matrix[cell.row, cell.column])

    def number(self, cell: Cell) -> Number:
        return Number(self.value(cell), cell)

    @np.errstate(all="ignore")
    def explain(self, cell: Cell) -> Explanation:
        quantity, value = self.quantities[cell.kind], self.value(cell)
        formula, code, terms, note, sources, nudged = quantity.derive(self, cell)
        if sources is None:
            parts = [part for term in terms for part in term.parts]
            sources = [part.cell for part in parts if isinstance(part, Number) and part.cell]
        if code:
            code = f"{self.name_at(cell)} = {code}"
        digits = digits_for(value, self.decimals)
        terms = with_enough_digits(terms, value, digits)
        title = self.title_of(cell)
        return Explanation(cell, title, value, formula, code, terms, note, sources, nudged, digits)

    def given(self, cell: Cell, formula: str, note: str) -> Derivation:
        """Explain a number that is not computed from others."""
        return Derivation(formula, "", [product("given", Number(self.value(cell)))], note)

    # The layout of the matrices

    @property
    def shows_changes(self) -> bool:
        """Whether the changes are shown. Some books go from the gradient to the new weights."""
        is_plain = self.method.optimizer.is_plain_momentum and not self.method.own_rule
        return self.notation.names_changes or not is_plain

    def is_bias(self, cell: Cell) -> bool:
        return not self.quantities[cell.kind].per_example and cell.row == self.sizes[cell.layer]

    def is_separate_bias(self, cell: Cell) -> bool:
        """Whether the cell is a bias that this notation writes in a vector of its own."""
        return self.notation.bias is Bias.APART and self.is_bias(cell)

    def blocks(self, quantity: Quantity, layer: int) -> list[Block]:
        """Lay out a quantity as one block, plus a second if the biases are written apart."""
        examples, units = range(len(self.step.error)), range(self.sizes[layer + 1])
        senders = self.notation.senders(self.sizes[layer], self.has_biases)
        name, title = self.name(quantity, layer), quantity.title(self, layer)
        turned = self.notation.in_columns
        if quantity.axes is Axes.EXAMPLES_BY_SENDERS:
            return [Block(quantity, layer, name, title, examples, senders, turned)]
        if quantity.axes is Axes.EXAMPLES_BY_UNITS:
            return [Block(quantity, layer, name, title, examples, units, turned)]
        blocks = [Block(quantity, layer, name, title, senders, units, turned)]
        if self.has_biases and not self.has_bias_unit:
            name, title = self.name(quantity, layer, of_biases=True), quantity.bias_title or title
            blocks.append(Block(quantity, layer, name, title, [self.sizes[layer]], units, turned))
        return blocks

    def values(self, block: Block) -> Matrix:
        values = self.matrix(block.quantity, block.layer).take(block.rows, 0).take(block.columns, 1)
        return values.T if block.turned else values

    def labels(self, block: Block) -> tuple[list[str], list[str]]:
        """The labels of a block's rows and of its columns, as it is written."""
        rows = [self._row_label(block.quantity, block.layer, row) for row in block.rows]
        names = self.column_labels(block.quantity, block.layer)
        columns = [names[column] for column in block.columns]
        return (columns, rows) if block.turned else (rows, columns)

    # The names of matrices, units and examples

    def name(self, quantity: Quantity, layer: int, *, of_biases: bool = False) -> str:
        """A matrix's name in numpy."""
        name = self.notation.name_of(quantity.kind).code.format(
            n=layer + 1,
            below=layer,
            above=layer + 2,
            units=layer_name(layer, self.depth),
            senders=layer_input_name(layer, self.depth),
            w="b" if of_biases else "W",
        )
        if not self.has_biases and name.endswith("_with_bias"):
            # Without a bias column, a layer's input is simply the previous layer's activations.
            return self.name(self.quantities["activation"], layer - 1)
        return name

    def name_at(self, cell: Cell) -> str:
        """The name of the block in which a cell is written."""
        return self.name(
            self.quantities[cell.kind], cell.layer, of_biases=self.is_separate_bias(cell)
        )

    def symbol(self, quantity: Quantity, subscripts: str) -> str:
        """Write a quantity's symbol with two subscripts, which are given as row and column."""
        at = "".join(self.notation.in_order(subscripts[0], subscripts[1]))
        return self.notation.name_of(quantity.kind).symbol.format(at=at, w="W")

    def weight_symbol(self, quantity: Quantity, cell: Cell) -> str:
        """Write the symbol of a quantity with the weights' shape, for a weight or a bias."""
        if self.is_separate_bias(cell):
            return self.notation.name_of(quantity.kind).symbol.format(at="j", w="b")
        return self.symbol(quantity, "ij")

    def title_of(self, cell: Cell) -> str:
        quantity = self.quantities[cell.kind]
        heading = quantity.heading
        if self.notation.sign == DOWNHILL:
            heading = quantity.downhill_heading or heading
        if not quantity.per_example:
            return f"{heading} {weight_label(self.sizes, cell.layer, cell.row, cell.column)}"
        unit = self.column_labels(quantity, cell.layer)[cell.column]
        return f"{heading} {unit}, {self.example_in_words(cell.row)}"

    def unit_in_words(self, layer: int) -> str:
        if layer == self.top:
            return "output unit"
        if self.depth == 2:
            return "hidden unit"
        return f"unit of hidden layer {layer + 1}"

    def senders(self, layer: int) -> list[str]:
        """The names of the units that feed a layer."""
        return [*self.unit_names[layer], "bias"]

    def example_in_words(self, row: int) -> str:
        """Name an example. An input that the user is trying has no row in the data."""
        return f"pattern {self.example_label(row)}" if len(self.step.batch.rows) else "this input"

    def example_label(self, row: int) -> str:
        return self.label_in_data(self.step.batch.rows[row])

    def label_in_data(self, row: int) -> str:
        """Label a row of the dataset: by its inputs in a truth table, or else by its number."""
        if self._is_truth_table:
            return " ".join(f"{x:g}" for x in self.data.patterns[row])
        return f"#{row + 1}"

    @cached_property
    def _is_truth_table(self) -> bool:
        rows, columns = self.data.patterns.shape
        is_small = rows <= 2**MOST_BITS and columns <= MOST_BITS
        return is_small and is_binary(self.data.patterns)

    def _row_label(self, quantity: Quantity, layer: int, row: int) -> str:
        return self.example_label(row) if quantity.per_example else self.senders(layer)[row]

    def column_labels(self, quantity: Quantity, layer: int) -> list[str]:
        if quantity.axes is Axes.EXAMPLES_BY_SENDERS:
            return self.senders(layer)
        return self.unit_names[layer + 1]
