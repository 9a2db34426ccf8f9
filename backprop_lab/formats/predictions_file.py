"""Read a table of new examples, and write it out again with a network's predictions added.

An `Encoding` says how the training table's columns became numbers, with a `Field` for each column.
A `Snapshot` is a run at one moment, and supplies the network.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.tables.column_roles import AmbiguousTable
from ..data.tables.table import Table
from ..engine.formatting import FRACTION, count, listed
from ..engine.inputs.columns import Column
from ..engine.inputs.encoding import Encoding, Field, encode_columns, split_by_field, unit_names_of
from ..engine.matrices import Flags, Matrix
from ..engine.scores import classes_of
from ..experiment.evaluation import far_out_of_range, is_untrained
from ..experiment.snapshot import Snapshot
from .spreadsheet import to_csv

ROWS_AT_A_TIME = 10_000  # limits the memory that a wide network needs
Cells = list[object]


class Predictions(NamedTuple):
    rows: list[Sequence[object]]  # the first row is the header
    summary: str

    def as_csv(self) -> str:
        return to_csv(self.rows, exact=True)


def read_new_examples(
    content: bytes, name: str, encoding: Encoding, sheet: str | None = None
) -> Table:
    """Read a table. An unclear header or decimal mark is taken to be as in the training data."""
    header, decimal = None, None
    fields = (*encoding.inputs, *encoding.targets)
    categories = [category for field in fields for category in field.categories]
    while True:
        try:
            return Table.parse(content, name, header, decimal, sheet, categories)
        except AmbiguousTable as ambiguity:
            if ambiguity.question.option == "header":
                header = encoding.named  # whether the training table had a header
            else:
                decimal = encoding.decimal


def predict_table(snapshot: Snapshot, table: Table) -> Predictions:
    """Add predictions after the table's own columns. A row with a missing value gets none."""
    network, encoding = snapshot.network, snapshot.network.encoding
    input_positions = encoding.places([column.name for column in table.columns])
    columns = [table.columns[k].with_missing(encoding.missing) for k in input_positions]
    examples = encode_columns(encoding.inputs, columns, table.lines)
    remarks = [*table.notes, *percentage_notes(table, encoding.inputs, columns)]
    # A column may be encoded as several inputs. If its value is missing, the first is NaN.
    first_inputs = [block[:, 0] for block in split_by_field(encoding.inputs, examples)]
    gaps = np.isnan(np.column_stack(first_inputs))  # rows × fields
    is_complete: Flags = gaps.sum(axis=1) == 0
    names = np.array([field.name for field in encoding.inputs], dtype=object)
    gap_columns = listed(names[gaps.any(axis=0)].tolist())
    if not is_complete.any():
        raise ValueError(f"No row can be answered: there are missing cells in {gap_columns}.")

    complete = examples[is_complete]
    starts = range(0, len(complete), ROWS_AT_A_TIME)
    outputs = np.vstack([network.predict(complete[k : k + ROWS_AT_A_TIME]) for k in starts])
    if not np.isfinite(outputs).all():
        raise ValueError("The network's outputs are too big to write: its run has diverged.")
    # Each column of the result is a heading and its cells.
    result: list[tuple[str, Sequence[object]]] = [(c.name, c.cells) for c in table.row_names]
    for k, column in enumerate(table.columns):
        is_input = k in input_positions
        result.append((column.name, cells_as_read(column) if is_input else column.cells))
    has_classes = snapshot.data.labels is not None
    for heading, cells in prediction_columns(outputs, encoding, has_classes):
        result.append((heading, fill_rows(cells, is_complete)))
    remarks.append(f"Answered {count(len(complete), 'row')}.")
    if is_untrained(snapshot):
        remarks.append("The network has not been trained yet, so these answers mean nothing.")
    if not is_complete.all():
        result.append(("no answer", remark_column("missing", names, gaps)))
        unanswered = len(examples) - len(complete)
        remarks.append(f"No answer for {unanswered:,} more, with missing cells in {gap_columns}.")
    is_far = far_out_of_range(examples, snapshot.data) & is_complete[:, None]
    if is_far.any():
        result.append(("warning", remark_column("far outside the training range", names, is_far)))
        rows, inputs = int(is_far.any(axis=1).sum()), names[is_far.any(axis=0)].tolist()
        remarks.append(
            f"In {count(rows, 'row')} the answer is only a guess, because of values far outside "
            f"the training range of {listed(inputs)}."
        )
    headings, by_column = zip(*result)
    return Predictions([headings, *zip(*by_column)], " ".join(remarks))


def percentage_notes(table: Table, fields: Sequence[Field], columns: list[Column]) -> list[str]:
    """A workbook holds 0.3 where it shows 30%, and the network may have learnt either number."""
    notes = []
    for field, column in zip(fields, columns):
        if field.unit == "%" and not column.unit and table.percent_format_unknown:
            raise ValueError(
                f"The network learnt “{field.name}” as percentages, and this kind of workbook does "
                "not tell whether its 0.3 is shown as 30%. Save it as .xlsx or CSV."
            )
        if column.unit == FRACTION and field.unit not in ("%", FRACTION):
            notes.append(f"In “{field.name}”, a cell that shows 30% was read as 0.3.")
    return notes


def remark_column(remark: str, names: NDArray[np.object_], flags: Flags) -> Cells:
    """Give each flagged row the remark, followed by the names of its flagged columns."""
    rows: Flags = flags.sum(axis=1) > 0
    return fill_rows([f"{remark}: {', '.join(names[row])}" for row in flags[rows]], rows)


def prediction_columns(
    outputs: Matrix, encoding: Encoding, has_classes: bool
) -> list[tuple[str, Cells]]:
    """Return headings and cells. A predicted class comes before the outputs that chose it."""
    by_name = zip(encoding.classes or unit_names_of(encoding.targets), outputs.T.tolist())
    if not has_classes:
        return [(f"predicted {name}", cells) for name, cells in by_name]
    target = encoding.targets[0].name if len(encoding.targets) == 1 else "class"
    names = encoding.class_names
    predicted: Cells = [names[k] for k in classes_of(outputs).tolist()]
    columns = [(f"output for {name}", cells) for name, cells in by_name]
    return [(f"predicted {target}", predicted), *columns]


def cells_as_read(column: Column) -> Cells:
    """Convert numbers, so that they are written with a decimal point. A code like 007 stays."""
    cells: Cells = list(column.cells)
    for k, number in enumerate(column.numbers.tolist()):
        if not (column.unit or math.isnan(number) or column.cells[k].isdigit()):
            is_exact_integer = number.is_integer() and abs(number) < 1e15  # a float has 15 digits
            cells[k] = int(number) if is_exact_integer else number
    return cells


def fill_rows(cells: Cells, rows: Flags) -> Cells:
    """Put the cells into the flagged rows of a column, and leave its other rows empty."""
    column = np.full(len(rows), "", dtype=object)
    column[rows] = cells
    return list(column)
