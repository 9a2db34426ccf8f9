"""The matrices of the update on show: the main ones in a row, one equation, or all of them."""

from dataclasses import replace
from typing import TypedDict

from ...engine.matrices import Matrix, flattened, is_binary
from ...experiment.caching import cached_per_object
from ...experiment.course import Numbers
from ...experiment.plan import Plan
from ...experiment.snapshot import Snapshot
from ...explain.backward_pass import DELTA, TARGET
from ...explain.equations import Board, Equation, Sign, phase_of, phases, result_of, results_in
from ...explain.explanation import Cell
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, WEIGHT
from ...explain.gradients import GRADIENT
from ...explain.weight_update import CHANGE
from ...explain.worked_update import Block, Quantity
from ..shared.commands import Address, command
from ..shared.layout import featured, numbers_on_show
from ..shared.view_state import View, Viewer

# Beyond so many rows and columns a table becomes a heat map; or in the row, is cut short.
LARGEST_TABLES = {Numbers.ROW: (9, 8), Numbers.ONE: (17, 17), Numbers.ALL: (9, 7)}
ROUNDING = 1e-12  # numbers smaller than this get no colour


class SignState(TypedDict):
    sign: str
    under: str
    hint: str


class MatrixState(TypedDict):
    """Its rows and columns are a Cell's, even if it is written turned."""

    kind: str
    layer: int
    name: str
    title: str
    shape: str
    rows: list[int]  # those that are sent
    columns: list[int]
    row_labels: list[str] | None  # none if its rows are the patterns
    column_labels: list[str]
    size: tuple[int, int]  # of the whole
    offset: int  # where its numbers begin
    turned: bool
    heat: bool
    narrow: bool  # its numbers are all 0 or 1, and will stay so
    least_scale: float  # numbers are coloured against the largest, or against this
    veiled: bool
    lit: bool
    rank: int  # where room is short, the highest ranks are left out


class Band(TypedDict):
    title: str
    equations: list[list[MatrixState | SignState]]


class PatternPage(TypedDict):
    first: int
    last: int
    total: int
    present: int
    longest_label: int


class MatricesState(TypedDict):
    layout: str
    bands: list[Band]
    page: PatternPage
    patterns: list[str]  # the labels of those on the page
    numbers: bytes
    decimals: int | None
    chosen: Cell | None
    sources: list[Cell]


def matrices(now: Snapshot, view: View) -> MatricesState:
    layout, found = numbers_on_show(now, view), featured(now, view)
    sheet = MatrixDescriber(now, layout)
    if layout is Numbers.ROW:
        bands = [sheet.main_row()]
    elif layout is Numbers.ONE:
        bands = [sheet.one_phase()]
    else:
        bands = sheet.all_bands()
    patterns = [now.working.pattern_label(row) for row in sheet.page]
    return MatricesState(
        layout=layout,
        bands=bands,
        page=PatternPage(
            first=sheet.page.start,
            last=sheet.page.stop,
            total=len(now.step.error),
            present=now.pattern,
            longest_label=len(now.working.label_in_data(len(now.data) - 1)),
        ),
        patterns=patterns,
        numbers=flattened(sheet.numbers).astype("<f8").tobytes(),
        decimals=now.settings.decimals,
        chosen=found.cell if found else None,
        sources=found.sources if found else [],
    )


def page_of(now: Snapshot) -> range:
    """Only these rows of a long batch are sent, so its length does not slow the frame."""
    total = len(now.step.error)
    size = total if total <= 8 or len(now.data) <= 10 else 5
    first = now.pattern // size * size
    return range(first, min(first + size, total))


class MatrixDescriber:
    """Describes matrices, and gathers the numbers of each that it is asked for."""

    def __init__(self, now: Snapshot, layout: Numbers) -> None:
        self.now, self.working, self.layout = now, now.working, layout
        self.page = page_of(now)
        self.numbers: list[Matrix] = []
        self._offset = 0

    def main_row(self) -> Band:
        """Of a deep network, only the first layer and the last."""
        working, top = self.working, self.working.top
        activities = [*self.main(ACTIVATION, top, rank=0), *self.main(TARGET, top, rank=0)]
        deltas = self.main(DELTA, top, rank=1)
        if top > 0:
            activities = self.main(ACTIVATION, 0, rank=3) + activities
            deltas += self.main(DELTA, 0, rank=1)
        moves = CHANGE if working.shows_changes else GRADIENT
        weights, changes = [], []
        for k in sorted({0, top}):
            weights += self.main(WEIGHT, k, rank=0)
            changes += self.main(moves, k, rank=2)
        return Band(title="The next update", equations=[weights, activities, deltas, changes])

    def main(self, quantity: Quantity, layer: int, rank: int) -> list[MatrixState | SignState]:
        states: list[MatrixState | SignState] = []
        for part, block in enumerate(self.working.blocks(quantity, layer)):
            is_bias_move = part > 0 and quantity is not WEIGHT
            state = self.matrix(block, 3 if is_bias_move else rank)
            if is_bias_move:
                state["title"] = "for biases"
            if not quantity.by_pattern and self.working.depth > 1:
                state["title"] += " out" if layer else " in"
            states.append(state)
        return states

    def one_phase(self) -> Band:
        """The equation on show comes first for room; then those like it, for other layers."""
        phase = phases(self.working.depth)[self.now.equation_place.phase]
        wanted = result_of(self.now.equation)
        equations = []
        for equation in Board(self.working).of_phase(phase):
            result = result_of(equation)
            rank = 1 if result.quantity is wanted.quantity else 2
            equations.append(self.equation(equation, 0 if result == wanted else rank))
        return Band(title="This phase", equations=equations)

    def all_bands(self) -> list[Band]:
        return [
            Band(title=title, equations=[self.equation(each, 0) for each in equations])
            for title, equations in Board(self.working).bands().items()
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
        """Is it what the walk through the update has just worked out?"""
        phase, working = self.now.focus.phase, self.working
        if phase is None or phase_of(block.quantity, block.layer, working.depth) != phase:
            return False
        if block.quantity is GRADIENT and not working.shows_changes:
            return True  # with all on show, no equation gives it
        return block in results_in(equation)

    def matrix(self, block: Block, rank: int) -> MatrixState:
        quantity, (most_rows, most_columns) = block.quantity, LARGEST_TABLES[self.layout]
        sent = block._replace(rows=self.page if quantity.by_pattern else block.rows, turned=False)
        if self.layout is Numbers.ROW:
            sent = sent._replace(columns=sent.columns[:most_columns])
            if not quantity.by_pattern:
                sent = sent._replace(rows=sent.rows[:most_rows])
        has_many_rows = len(sent.rows) > most_rows and not quantity.by_pattern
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
            row_labels=None if quantity.by_pattern else [senders[row] for row in sent.rows],
            column_labels=[units[column] for column in sent.columns],
            size=(len(block.rows), len(block.columns)),
            offset=offset,
            turned=block.turned,
            heat=has_many_rows or len(sent.columns) > most_columns,
            narrow=(quantity, block.layer) in binary_data(self.now.plan),
            least_scale=ROUNDING if quantity.is_often_tiny else 1,
            veiled=self.now.is_veiled(quantity, block.layer),
            lit=False,
            rank=rank,
        )


@cached_per_object
def binary_data(plan: Plan) -> list[tuple[Quantity, int]]:
    """Which of the inputs and the targets are all 0 or 1, whatever the batch."""
    found = []
    if is_binary(plan.schedule.inputs):
        found.append((LAYER_INPUT, 0))
    if is_binary(plan.schedule.targets):
        found.append((TARGET, len(plan.start.weights) - 1))
    return found


@command
def choose_phase(viewer: Viewer, phase: int) -> None:
    viewer.experiment.show_phase(phase)
    if numbers_on_show(viewer.snapshot, viewer.view) is Numbers.ALL:
        viewer.view = replace(viewer.view, numbers=Numbers.ONE)


@command
def unveil(viewer: Viewer) -> None:
    viewer.experiment.go_to(viewer.snapshot.state.updates)


@command
def select(viewer: Viewer, address: Address | None) -> None:
    viewer.experiment.select(Cell(*address) if address else None)


@command
def show_pattern(viewer: Viewer, row: int) -> None:
    viewer.experiment.show_pattern(row)


@command
def set_show_all(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, numbers=Numbers.ALL if on else Numbers.ONE)
