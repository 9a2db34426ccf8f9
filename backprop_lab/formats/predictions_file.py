"""A network's answers for a table of new rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.tables.column_roles import Doubt
from ..data.tables.table import Table
from ..engine.formatting import FRACTION, count, listed
from ..engine.inputs.columns import Column
from ..engine.inputs.encoding import Encoding, Field, blocks, encode_columns, unit_names_of
from ..engine.matrices import Flags, Matrix
from ..engine.scores import classes_of
from ..experiment.evaluation import far_out_of_range, is_untrained
from ..experiment.snapshot import Snapshot
from .spreadsheet import to_csv

BLOCK = 10_000  # rows at a time, so that a wide network needs little memory
Cells = list[object]


class Answers(NamedTuple):
    rows: list[Sequence[object]]  # beginning with the header
    summary: str

    def as_csv(self) -> str:
        return to_csv(self.rows, exact=True)


def new_rows(content: bytes, name: str, encoding: Encoding, sheet: str | None = None) -> Table:
    """Where the file leaves a doubt, it is taken to be like the one that the network learnt."""
    header, decimal = None, None
    fields = (*encoding.inputs, *encoding.targets)
    categories = [category for field in fields for category in field.categories]
    while True:
        try:
            return Table.parse(content, name, header, decimal, sheet, categories)
        except Doubt as doubt:
            if doubt.question.option == "header":
                header = encoding.named
            else:
                decimal = encoding.decimal


def answers_for(now: Snapshot, table: Table) -> Answers:
    """The table's own columns, and then the answers. A row with a gap says so, and has none."""
    network, encoding = now.network, now.network.encoding
    places = encoding.places([column.name for column in table.columns])
    columns = [table.columns[k].with_missing(encoding.missing) for k in places]
    patterns = encode_columns(encoding.inputs, columns, table.lines)
    remarks = [*table.notes, *about_percentages(table, encoding.inputs, columns)]
    gaps = np.isnan(np.column_stack([each[:, 0] for each in blocks(encoding.inputs, patterns)]))
    is_whole: Flags = gaps.sum(axis=1) == 0
    names = np.array([field.name for field in encoding.inputs], dtype=object)
    lacking = listed(names[gaps.any(axis=0)].tolist())
    if not is_whole.any():
        raise ValueError(f"No row can be answered: there are missing cells in {lacking}.")

    whole = patterns[is_whole]
    outputs = np.vstack(
        [network.predict(whole[k : k + BLOCK]) for k in range(0, len(whole), BLOCK)]
    )
    if not np.isfinite(outputs).all():
        raise ValueError("The network's outputs are too big to write: its run has diverged.")
    sheet: list[tuple[str, Sequence[object]]] = [(one.name, one.cells) for one in table.row_names]
    for k, column in enumerate(table.columns):
        sheet.append((column.name, as_read(column) if k in places else column.cells))
    for head, cells in answer_columns(outputs, encoding, now.data.labels is not None):
        sheet.append((head, spread_over(cells, is_whole)))
    remarks.append(f"Answered {count(len(whole), 'row')}.")
    if is_untrained(now):
        remarks.append("The network has not been trained yet, so these answers mean nothing.")
    if not is_whole.all():
        sheet.append(("no answer", naming("missing", names, gaps)))
        unanswered = len(patterns) - len(whole)
        remarks.append(f"No answer for {unanswered:,} more, with missing cells in {lacking}.")
    is_far = far_out_of_range(patterns, now.data) & is_whole[:, None]
    if is_far.any():
        sheet.append(("warning", naming("far outside the training range", names, is_far)))
        rows, inputs = int(is_far.any(axis=1).sum()), names[is_far.any(axis=0)].tolist()
        remarks.append(
            f"In {count(rows, 'row')} the answer is only a guess, because of values far outside "
            f"the training range of {listed(inputs)}."
        )
    heads, by_column = zip(*sheet)
    return Answers([heads, *zip(*by_column)], " ".join(remarks))


def about_percentages(table: Table, fields: Sequence[Field], columns: list[Column]) -> list[str]:
    """A workbook holds 0.3 where it shows 30%, and the network may have learnt either number."""
    notes = []
    for field, column in zip(fields, columns):
        if field.unit == "%" and not column.unit and table.hides_percentages:
            raise ValueError(
                f"The network learnt “{field.name}” as percentages, and this kind of workbook does "
                "not tell whether its 0.3 is shown as 30%. Save it as .xlsx or CSV."
            )
        if column.unit == FRACTION and field.unit not in ("%", FRACTION):
            notes.append(f"In “{field.name}”, a cell that shows 30% was read as 0.3.")
    return notes


def naming(remark: str, names: NDArray[np.object_], flags: Flags) -> Cells:
    """For each row, the remark with the names of its flagged columns; or nothing."""
    rows: Flags = flags.sum(axis=1) > 0
    return spread_over([f"{remark}: {', '.join(names[row])}" for row in flags[rows]], rows)


def answer_columns(
    outputs: Matrix, encoding: Encoding, has_classes: bool
) -> list[tuple[str, Cells]]:
    """For classes, the predicted class comes before the outputs that it was chosen from."""
    by_name = zip(encoding.classes or unit_names_of(encoding.targets), outputs.T.tolist())
    if not has_classes:
        return [(f"predicted {name}", cells) for name, cells in by_name]
    target = encoding.targets[0].name if len(encoding.targets) == 1 else "class"
    names = encoding.class_names
    predicted: Cells = [names[k] for k in classes_of(outputs).tolist()]
    columns = [(f"output for {name}", cells) for name, cells in by_name]
    return [(f"predicted {target}", predicted), *columns]


def as_read(column: Column) -> Cells:
    """Numbers are written with a point, whatever the file had. Codes such as 007 stay text."""
    cells: Cells = list(column.cells)
    for k, number in enumerate(column.numbers.tolist()):
        if not (column.unit or math.isnan(number) or column.cells[k].isdigit()):
            cells[k] = int(number) if number.is_integer() and abs(number) < 1e15 else number
    return cells


def spread_over(cells: Cells, rows: Flags) -> Cells:
    spread = np.full(len(rows), "", dtype=object)
    spread[rows] = cells
    return list(spread)
