"""The matrix panel shows one update: its main matrices in a row, one equation, or all of them.

A Cell is the address of a number, and a Block is a matrix as the chosen notation writes it. A
pattern is one example. The user can walk through the update one phase (stage) at a time.
"""

from dataclasses import replace
from typing import TypedDict

from ...engine.matrices import Matrix, flattened, is_binary
from ...experiment.caching import cached_per_object
from ...experiment.plan import Plan
from ...experiment.snapshot import Snapshot
from ...explain.backward_pass import DELTA, TARGET
from ...explain.equations import (
    Equation,
    EquationWriter,
    Sign,
    phase_of,
    phases,
    result_of,
    results_in,
)
from ...explain.explanation import Cell
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.weight_update import CHANGE
from ...explain.worked_update import Block, Quantity
from ..shared.commands import Commands
from ..shared.layout import current_explanation, matrix_layout_of
from ..shared.view_state import MatrixLayout, View, Viewer

# A table with more rows or columns than these becomes a heat map, or in the row, is cut short.
LARGEST_TABLES = {MatrixLayout.ROW: (9, 8), MatrixLayout.ONE: (17, 17), MatrixLayout.ALL: (9, 7)}
ROUNDING = 1e-12  # numbers smaller than this get no colour
COMMANDS = Commands[Viewer]()


class SignState(TypedDict):
    sign: str
    under: str  # small text under the sign
    hint: str  # its tooltip


class MatrixState(TypedDict):
    """One matrix. Its rows are examples or sending units, even if it is written transposed."""

    kind: str
    layer: int
    name: str
    title: str
    shape: str
    rows: list[int]  # the rows that are sent
    columns: list[int]
    row_labels: list[str] | None  # None if the rows are examples
    column_labels: list[str]
    size: tuple[int, int]  # the size of the whole matrix
    offset: int  # where its values begin in `MatricesState.numbers`
    turned: bool  # whether it is written transposed
    heat: bool  # whether it is drawn as a heat map
    narrow: bool  # whether its values are always 0 or 1
    least_scale: float  # values are coloured against the largest, or against this if it is larger
    veiled: bool  # whether it is hidden until the walk through the update reaches it
    lit: bool  # whether it is highlighted
    rank: int  # where room is short, the highest ranks are left out


class Band(TypedDict):
    """A titled group of equations. An equation is a list of matrices and signs."""

    title: str
    equations: list[list[MatrixState | SignState]]


class PatternPage(TypedDict):
    """The examples of the batch that are sent: from `first` up to, but not including, `last`."""

    first: int
    last: int
    total: int
    present: int  # the example that is selected
    longest_label: int  # in characters


class MatricesState(TypedDict):
    layout: str
    bands: list[Band]
    page: PatternPage
    patterns: list[str]  # the labels of the examples that are sent
    numbers: bytes
    decimals: int | None
    chosen: Cell | None  # the number that is being explained
    sources: list[Cell]  # the numbers that it was computed from


def matrices(snapshot: Snapshot, view: View) -> MatricesState:
    layout, explanation = matrix_layout_of(snapshot, view), current_explanation(snapshot, view)
    describer = MatrixDescriber(snapshot, layout)
    if layout is MatrixLayout.ROW:
        bands = [describer.main_row()]
    elif layout is MatrixLayout.ONE:
        bands = [describer.one_phase()]
    else:
        bands = describer.all_bands()
    patterns = [snapshot.working.example_label(row) for row in describer.page]
    return MatricesState(
        layout=layout,
        bands=bands,
        page=PatternPage(
            first=describer.page.start,
            last=describer.page.stop,
            total=len(snapshot.step.error),
            present=snapshot.pattern,
            longest_label=len(snapshot.working.label_in_data(len(snapshot.data) - 1)),
        ),
        patterns=patterns,
        numbers=flattened(describer.numbers).astype("<f8").tobytes(),
        decimals=snapshot.settings.decimals,
        chosen=explanation.cell if explanation else None,
        sources=explanation.sources if explanation else [],
    )


def page_of(snapshot: Snapshot) -> range:
    """Choose the rows of a long batch to send, so that its length does not slow the frame."""
    total = len(snapshot.step.error)
    is_short = total <= 8 or len(snapshot.data) <= 10  # a rule of thumb
    size = total if is_short else 5
    first = snapshot.pattern // size * size
    return range(first, min(first + size, total))


class MatrixDescriber:
    """Describes matrices, and collects their values so that they can be sent in one buffer."""

    def __init__(self, snapshot: Snapshot, layout: MatrixLayout) -> None:
        self.snapshot, self.working, self.layout = snapshot, snapshot.working, layout
        self.page = page_of(snapshot)
        self.numbers: list[Matrix] = []
        self._offset = 0

    def main_row(self) -> Band:
        """Describe the main matrices. A deep network shows only its first and last layers."""
        working, top = self.working, self.working.top  # `top` is the last layer of weights
        activations = [*self.main(ACTIVATION, top, rank=0), *self.main(TARGET, top, rank=0)]
        deltas = self.main(DELTA, top, rank=1)
        if top > 0:
            activations = self.main(ACTIVATION, 0, rank=3) + activations
            deltas += self.main(DELTA, 0, rank=1)
        change_quantity = CHANGE if working.shows_changes else GRADIENT
        weights, changes = [], []
        for k in sorted({0, top}):
            weights += self.main(WEIGHT, k, rank=0)
            changes += self.main(change_quantity, k, rank=2)
        return Band(title="The next update", equations=[weights, activations, deltas, changes])

    def main(self, quantity: Quantity, layer: int, rank: int) -> list[MatrixState | SignState]:
        """Describe one quantity in one layer. A notation may give its biases a second matrix."""
        states: list[MatrixState | SignState] = []
        for part, block in enumerate(self.working.blocks(quantity, layer)):
            is_bias_change = part > 0 and quantity is not WEIGHT
            state = self.matrix(block, 3 if is_bias_change else rank)
            if is_bias_change:
                state["title"] = "for biases"
            if not quantity.per_example and self.working.depth > 1:
                state["title"] += " out" if layer else " in"
            states.append(state)
        return states

    def one_phase(self) -> Band:
        """The current equation gets room first, and then the same quantity's in other layers."""
        phase = phases(self.working.depth)[self.snapshot.equation_place.phase]
        wanted = result_of(self.snapshot.equation)
        equations = []
        for equation in EquationWriter(self.working).of_phase(phase):
            result = result_of(equation)
            rank = 1 if result.quantity is wanted.quantity else 2
            equations.append(self.equation(equation, 0 if result == wanted else rank))
        return Band(title="This phase", equations=equations)

    def all_bands(self) -> list[Band]:
        return [
            Band(title=title, equations=[self.equation(equation, 0) for equation in equations])
            for title, equations in EquationWriter(self.working).bands().items()
        ]

    def equation(self, equation: Equation, rank: int) -> list[MatrixState | SignState]:
        states: list[MatrixState | SignState] = []
        for item in equation:
            if isinstance(item, Sign):
                states.append(SignState(sign=item.text, under=item.under, hint=item.hint))
            else:
                state = self.matrix(item, rank)
                state["lit"] = self.is_lit(item, equation)
                states.append(state)
        return states

    def is_lit(self, block: Block, equation: Equation) -> bool:
        """Say whether the walk through the update has just computed this matrix."""
        phase, working = self.snapshot.focus.phase, self.working
        if phase is None or phase_of(block.quantity, block.layer, working.depth) != phase:
            return False
        if block.quantity is GRADIENT and not working.shows_changes:
            return True  # when all the equations are shown, none has the gradient as its result
        return block in results_in(equation)

    def matrix(self, block: Block, rank: int) -> MatrixState:
        quantity, (most_rows, most_columns) = block.quantity, LARGEST_TABLES[self.layout]
        sent = block._replace(rows=self.page if quantity.per_example else block.rows, turned=False)
        if self.layout is MatrixLayout.ROW:
            sent = sent._replace(columns=sent.columns[:most_columns])
            if not quantity.per_example:
                sent = sent._replace(rows=sent.rows[:most_rows])
        has_many_rows = len(sent.rows) > most_rows and not quantity.per_example
        senders = self.working.senders(block.layer)
        units = self.working.column_labels(quantity, block.layer)
        values, offset = self.working.values(sent), self._offset
        self.numbers.append(values)
        self._offset += values.size
        return MatrixState(
            kind=quantity.kind,
            layer=block.layer,
            name=block.name,
            title=block.title,
            shape="×".join(map(str, block.shape)),
            rows=list(sent.rows),
            columns=list(sent.columns),
            row_labels=None if quantity.per_example else [senders[row] for row in sent.rows],
            column_labels=[units[column] for column in sent.columns],
            size=(len(block.rows), len(block.columns)),
            offset=offset,
            turned=block.turned,
            heat=has_many_rows or len(sent.columns) > most_columns,
            narrow=(quantity, block.layer) in binary_data(self.snapshot.plan),
            least_scale=ROUNDING if quantity.is_often_tiny else 1,
            veiled=self.snapshot.is_hidden(quantity, block.layer),
            lit=False,
            rank=rank,
        )


@cached_per_object
def binary_data(plan: Plan) -> list[tuple[Quantity, int]]:
    """Find which of the inputs and the targets are all 0 or 1, whatever the batch."""
    binary = []
    if is_binary(plan.schedule.inputs):
        binary.append((LAYER_INPUT, 0))
    if is_binary(plan.schedule.targets):
        binary.append((TARGET, len(plan.start.weights) - 1))
    return binary


@COMMANDS.add
def choose_phase(viewer: Viewer, phase: int) -> None:
    viewer.experiment.show_phase(phase)
    if matrix_layout_of(viewer.snapshot, viewer.view) is MatrixLayout.ALL:
        viewer.view = replace(viewer.view, matrix_layout=MatrixLayout.ONE)


@COMMANDS.add
def unveil(viewer: Viewer) -> None:
    """End the walk through the update, so that every number is shown."""
    viewer.experiment.go_to(viewer.snapshot.state.updates)


@COMMANDS.add
def select(viewer: Viewer, cell: Cell | None) -> None:
    viewer.experiment.select(cell)


@COMMANDS.add
def show_pattern(viewer: Viewer, row: int) -> None:
    viewer.experiment.show_pattern(row)


@COMMANDS.add
def set_show_all(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, matrix_layout=MatrixLayout.ALL if on else MatrixLayout.ONE)
