"""This form takes a worked example from a textbook, and uses every number as it is typed.

The browser keeps the text of each field and cell under a key, such as "eta" or "x:0:1". The
commands at the end of this file lay out the form, paste a block of numbers into it, and open the
worked example. A pattern is one training example, and a sender is a unit that feeds a layer.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from ...data.problems.catalogue import BOOKS, PROBLEMS
from ...data.problems.problem_data import BOOK_SETTINGS
from ...data.suggested_settings import unscaled_settings
from ...engine import validation
from ...engine.conventions import Conventions
from ...engine.dataset import Dataset
from ...engine.formatting import dashed
from ...engine.matrices import Layers, Matrix
from ...engine.network import unit_names
from ...experiment.course import EXAMPLE_DATA, Page
from ...experiment.default_settings import usual_settings
from ...experiment.plan import Plan, Source, unprepared_data
from ...experiment.settings.declarations import SETTINGS, Settings
from ...experiment.settings.parsing import NUMBER, read_count, read_layers, read_number, write_value
from ...explain.notation import NOTATIONS, Bias
from ..shared.commands import Commands
from ..shared.settings_menu import FieldState, field
from ..shared.view_state import Viewer

MOST_PATTERNS, MOST_LAYERS, MOST_UNITS = 64, 5, 12
# The form asks for the settings on which textbooks differ.
ASKED_SETTINGS = (
    *("eta", "alpha", "activation", "output", "biases"),
    *("loss", "half", "reduction", "batch_size", "notation"),
)
Texts = Mapping[str, str]  # the text of each field or cell, by its key
MOST_PASTED = 50_000  # characters
# A corrected example keeps these settings, though the form does not ask for them.
KEPT_SETTINGS = {
    *("optimizer", "weight_decay", "l1", "goal", "max_epochs", "patience", "speed"),
    *("seed", "weight_range", "scale", "held_out", "data_seed"),
}
SHAPING = {"biases", "notation"}  # these settings change the layout of the form
LAYERS = FieldState(
    name="layers", label="Layers", hint="Inputs first, as in 3-2-1", value="", options=None
)
PATTERNS = FieldState(name="patterns", label="Patterns", hint="How many", value="", options=None)
COMMANDS = Commands[Viewer]()


def transposed(block: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*block)]


class FormMatrix(NamedTuple):
    """One matrix of the form. A cell's key names its place in the network, whatever the layout."""

    title: str
    rows: list[str]
    columns: list[str]
    keys: list[list[str]]
    patterns_along: str = ""  # whether the patterns are the "rows" or "columns"; "" for weights

    def transposed(self) -> FormMatrix:
        along = "columns" if self.patterns_along else ""
        return FormMatrix(self.title, self.columns, self.rows, transposed(self.keys), along)


class FormFault(ValueError):
    """An error that names the field or the cell that the user must correct."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


@contextmanager
def blamed_on(key: str, prefix: str = "") -> Iterator[None]:
    """Report a ValueError as a fault in the field or the cell with this key."""
    try:
        yield
    except ValueError as error:
        raise FormFault(f"{prefix}{error}", key) from None


def key_of(matrix: str, row: int | str, column: int) -> str:
    return f"{matrix}:{row}:{column}"


def weight_key(layer: int, row: int, column: int, senders: int) -> str:
    """The bias is the row after the `senders`. Its key stays the same when that layer grows."""
    return key_of(f"w{layer}", "bias" if row == senders else row, column)


@dataclass(frozen=True)
class FormShape:
    """The fields that decide which matrices the form has, and their sizes."""

    sizes: list[int]  # the units in each layer, inputs first
    patterns: int  # how many
    notation: str
    has_biases: bool

    @classmethod
    def of(cls, texts: Texts) -> FormShape:
        sizes = read_layers(texts["layers"])
        if not isinstance(sizes, list) or not 2 <= len(sizes) <= MOST_LAYERS:
            wanted = f"from 2 to {MOST_LAYERS} layers, inputs first, as in 3-2-1"
            raise FormFault(f"Give the number of units in each of {wanted}.", "layers")
        with blamed_on("layers"):
            units = [
                validation.whole_number(n, "number of units in a layer", 1, MOST_UNITS)
                for n in sizes
            ]
        with blamed_on("patterns"):
            rows = read_count(texts["patterns"])
            examples = validation.whole_number(rows, "number of patterns", 1, MOST_PATTERNS)
        notation = validation.choice(texts["notation"], "notation", NOTATIONS)
        return cls(units, examples, notation, Conventions(biases=texts["biases"]).has_biases)

    def grids(self) -> list[FormMatrix]:
        """Lay out the matrices in the chosen notation, which is how the book prints them."""
        names = unit_names(self.sizes)
        grids = [
            self._by_pattern("Inputs", "x", names[0]),
            self._by_pattern("Targets", "t", names[-1]),
        ]
        notation = NOTATIONS[self.notation]
        for k, senders in enumerate(self.sizes[:-1]):
            into = "the output" if k == len(self.sizes) - 2 else f"hidden layer {k + 1}"
            order = notation.senders(senders, self.has_biases)
            grids.append(self._weights(f"Weights into {into}", k, order))
            if self.has_biases and notation.bias is Bias.APART:
                grids.append(self._weights(f"Biases of {into}", k, [senders]))
        if notation.in_columns:
            return [grid.transposed() for grid in grids]
        return grids

    def _by_pattern(self, title: str, matrix: str, units: list[str]) -> FormMatrix:
        keys = [[key_of(matrix, p, j) for j in range(len(units))] for p in range(self.patterns)]
        return FormMatrix(title, [f"#{p + 1}" for p in range(self.patterns)], units, keys, "rows")

    def _weights(self, title: str, k: int, order: Sequence[int]) -> FormMatrix:
        """Lay out the weights of layer `k`, with their rows in this order."""
        sending, receiving = unit_names(self.sizes)[k : k + 2]
        keys = [[weight_key(k, i, j, len(sending)) for j in range(len(receiving))] for i in order]
        senders = [f"from {name}" for name in sending] + ["bias"]
        columns = [f"to {name}" for name in receiving]
        return FormMatrix(title, [senders[i] for i in order], columns, keys)


def is_worked_example(source: Source) -> bool:
    if isinstance(source, Dataset):
        return source.name == EXAMPLE_DATA
    return PROBLEMS[source].group == BOOKS


def empty_form(notation: str) -> dict[str, str]:
    settings = Settings().changed(eta=0.5, alpha=0, notation=notation)
    texts = {name: settings.text(name) for name in ASKED_SETTINGS}
    return {"layers": "2-2-1", "patterns": "1"} | texts


def form_of(plan: Plan) -> dict[str, str]:
    """Fill in the form from a problem and its settings, or return {} if they are too large."""
    data, settings = unprepared_data(plan.source, plan.settings), plan.settings
    sizes = [len(data.input_names), *settings.layers, len(data.target_names)]
    if len(data) > MOST_PATTERNS or len(sizes) > MOST_LAYERS or max(sizes) > MOST_UNITS:
        return {}
    texts = {"layers": dashed(sizes), "patterns": str(len(data))}
    texts |= {name: settings.text(name) for name in ASKED_SETTINGS}
    for name, matrix in (("x", data.patterns), ("t", data.targets)):
        for (p, j), value in np.ndenumerate(matrix):
            texts[key_of(name, p, j)] = write_value(float(value))
    if settings.weights is None or settings.extras:  # the form has no place for extra inputs
        return texts
    for k, w in enumerate(settings.weights):
        for (i, j), value in np.ndenumerate(w):
            texts[weight_key(k, i, j, sizes[k])] = write_value(float(value))
    return texts


def read_example(texts: Texts) -> tuple[Dataset, dict[str, object]]:
    """Return the data and their settings. If no weight is typed, the weights are random."""
    shape = FormShape.of(texts)
    given: dict[str, object] = {"hidden": shape.sizes[1:-1], "shuffle": False}
    for name in ASKED_SETTINGS:
        with blamed_on(name):
            given[name] = SETTINGS[name].check(SETTINGS[name].read(texts[name]))

    inputs, targets, *weight_grids = shape.grids()
    numbers = _numbers_in([inputs, targets], texts)
    data = Dataset(
        _matrix(numbers, "x", shape.patterns, shape.sizes[0]),
        _matrix(numbers, "t", shape.patterns, shape.sizes[-1]),
        name=EXAMPLE_DATA,
    )
    data.settings = {**unscaled_settings(data), **BOOK_SETTINGS}
    keys = [key for grid in weight_grids for row in grid.keys for key in row]
    if any(texts.get(key, "").strip() for key in keys):
        given["weights"] = _weights(_numbers_in(weight_grids, texts), shape.sizes)
    return data, given


def _numbers_in(grids: list[FormMatrix], texts: Texts) -> dict[str, float]:
    numbers = {}
    for grid in grids:
        for row, keys in zip(grid.rows, grid.keys):
            for column, key in zip(grid.columns, keys):
                place, text = f"{grid.title}, {row}, {column}", texts.get(key, "").strip()
                if not text:
                    raise FormFault(f"{place}: this cell is empty.", key)
                with blamed_on(key, f"{place}: "):
                    numbers[key] = validation.number(read_number(text), "cell", -validation.LARGEST)
    return numbers


def _matrix(numbers: Mapping[str, float], name: str, rows: int, columns: int) -> Matrix:
    return np.array([[numbers[key_of(name, p, j)] for j in range(columns)] for p in range(rows)])


def _weights(numbers: Mapping[str, float], sizes: list[int]) -> Layers:
    """Build the weight matrices. Biases that the form has no cells for are 0."""
    weights = []
    for k, (senders, receivers) in enumerate(zip(sizes, sizes[1:])):
        w = np.zeros((senders + 1, receivers))
        for i, j in np.ndindex(senders + 1, receivers):
            w[i, j] = numbers.get(weight_key(k, i, j, senders), 0.0)
        weights.append(w)
    return weights


def pasted_at(texts: Texts, key: str, text: str) -> dict[str, str]:
    """Return the changes to the form when a block is pasted with its top left corner at a cell."""
    grid, top, left = place_of(key, texts)
    block = read_block(text, len(grid.columns))
    is_a_line = len(block) == 1 or len(block[0]) == 1
    flipped = transposed(block)
    if is_a_line and not fits(block, grid, top, left) and fits(flipped, grid, top, left):
        block = flipped  # books write a vector as either a row or a column

    changes = {}
    ends = {"rows": top + len(block), "columns": left + len(block[0])}
    # A block with more patterns than the form has makes the form grow.
    if ends.get(grid.patterns_along, 0) > FormShape.of(texts).patterns:
        changes["patterns"] = str(ends[grid.patterns_along])
        grid, _, _ = place_of(key, {**texts, **changes})
    if not fits(block, grid, top, left):
        room = f"{len(grid.rows) - top}×{len(grid.columns) - left}"
        raise ValueError(
            f"That block is {len(block)}×{len(block[0])}, but from this cell there is room for "
            f"{room}. Check the layers; or if your book has it the other way round, the notation."
        )
    for keys, cells in zip(grid.keys[top:], block):
        changes |= dict(zip(keys[left:], cells))
    return changes


def place_of(key: str, texts: Texts) -> tuple[FormMatrix, int, int]:
    for grid in FormShape.of(texts).grids():
        for row, keys in enumerate(grid.keys):
            if key in keys:
                return grid, row, keys.index(key)
    raise ValueError("That cell is no longer in the form.")


def fits(block: list[list[str]], grid: FormMatrix, top: int, left: int) -> bool:
    return top + len(block) <= len(grid.rows) and left + len(block[0]) <= len(grid.columns)


def read_block(text: str, width: int) -> list[list[str]]:
    """Read a block of numbers copied from a spreadsheet, a PDF, MATLAB or Python.

    `width` is the number of columns in the matrix that the block is meant for.
    """
    if len(text) > MOST_PASTED:
        raise ValueError("That is too much for this form. Open it as a table instead.")
    if NUMBER.fullmatch(text.strip()):
        return [[text.strip()]]
    # Drop any code around the numbers, such as `w = np.array(`.
    text = re.sub(r"^\s*\w+\s*=|\b[A-Za-z][\w.]{0,20}\(", "", text)
    # A mark after the last bracket, such as ' or .T, transposes the block.
    text, transposes = re.subn(r"\]\s*(['′ᵀ]|\.T)[\s;]*$", "]", text)
    # In MATLAB a semicolon ends a row, but in a spreadsheet it separates cells.
    looks_like_code = "[" in text or re.search(r"\d,? +[-−.\d]", text)  # spaces between numbers
    if looks_like_code:
        text = re.sub(r"\]\s*,?\s*\[|;", "\n", text)
    lines = [line.strip(" ,[]()") for line in text.splitlines()]
    rows = [cells_of(line, width) for line in lines if line.strip()]
    for cell in (cell for row in rows for cell in row):
        if cell:
            read_number(cell)  # this raises an error if the cell is not a number
    if len({len(row) for row in rows}) != 1:
        raise ValueError("The rows of that block differ in length, or it has none.")
    if transposes:
        return transposed(rows)
    return rows


def cells_of(line: str, width: int) -> list[str]:
    """Split a line. A comma separates cells only if nothing else does; it may be a decimal mark."""
    line = re.sub(r"(?<![\d.])([-−–]) +", r"\1", line)  # a PDF may set a minus sign apart
    for separator in (r"\t", r";", r",?\s+"):
        if re.search(separator, line):
            return [cell.strip() for cell in re.split(separator, line)]
    if width == 1 and line.count(",") == 1 and "." not in line:
        return [line]
    return line.split(",")


class GridState(TypedDict):
    title: str
    rows: list[str]
    columns: list[str]
    keys: list[list[str]]


class Answer(TypedDict):
    fault: str  # what is wrong, or "" if nothing is
    key: NotRequired[str]  # the key of the field or the cell that is at fault
    grids: NotRequired[list[GridState]]
    texts: NotRequired[dict[str, str]]  # texts to put into the form


class Form(TypedDict):
    shape: list[FieldState]  # the fields that decide the layout
    settings: list[FieldState]
    empty: dict[str, str]
    present: dict[str, str]  # the texts of the present problem, if it is a worked example


@COMMANDS.add
def example_form(viewer: Viewer) -> Form:
    snapshot = viewer.snapshot
    fields = [field(name, snapshot.settings) for name in ASKED_SETTINGS]
    return Form(
        shape=[LAYERS, PATTERNS, *(state for state in fields if state["name"] in SHAPING)],
        settings=[state for state in fields if state["name"] not in SHAPING],
        empty=empty_form(snapshot.settings.notation),
        present=form_of(snapshot.plan) if is_worked_example(snapshot.plan.source) else {},
    )


@COMMANDS.add
def lay_out_example(viewer: Viewer, texts: Texts) -> Answer:
    try:
        grids = FormShape.of(texts).grids()
    except FormFault as fault:
        return Answer(fault=str(fault), key=fault.key)
    states = [GridState(title=g.title, rows=g.rows, columns=g.columns, keys=g.keys) for g in grids]
    return Answer(fault="", grids=states)


@COMMANDS.add
def paste_into_example(viewer: Viewer, texts: Texts, key: str, pasted: str) -> Answer:
    try:
        changes = pasted_at(texts, key, pasted)
    except ValueError as error:
        return Answer(fault=f"Nothing was pasted. {error}", key=key)
    answer = lay_out_example(viewer, {**texts, **changes})  # pasting may have added examples
    answer["texts"] = changes
    return answer


@COMMANDS.add
def use_example(viewer: Viewer, texts: Texts) -> Answer:
    snapshot = viewer.snapshot
    try:
        data, given = read_example(texts)
        if is_worked_example(snapshot.plan.source):
            chosen = snapshot.settings.differences(usual_settings(snapshot.plan.source))
            given = snapshot.settings.only(chosen & KEPT_SETTINGS) | given
            given["inputs_off"] = [n for n in snapshot.settings.inputs_off if n in data.input_names]
        viewer.experiment.open(data, given)
    except FormFault as fault:
        return Answer(fault=str(fault), key=fault.key)
    except ValueError as error:
        return Answer(fault=str(error))
    # Configuring the notation makes it the user's preference for other problems too.
    viewer.experiment.configure({"notation": given["notation"]})
    prompt = "This is your example's first update. Press Step, or click a number."
    viewer.view = replace(viewer.view.for_another_problem(prompt), page=Page.WORK_IT_OUT)
    return Answer(fault="")
