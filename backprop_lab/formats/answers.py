"""A network's answers for a table of new rows, as CSV."""

import math
from typing import NamedTuple

import numpy as np

from ..data.questions import Doubt
from ..data.table import Table
from ..engine.columns import Column
from ..engine.display import count, listed
from ..engine.encoding import Encoding, blocks, encoded, unit_names_of
from ..engine.matrices import Flags, Matrix
from ..engine.network import Network
from ..engine.scores import classes_of
from .spreadsheet import to_csv

BLOCK = 10_000  # rows at a time, so that a wide network needs little memory
Cells = list[object]


class Answers(NamedTuple):
    csv: str
    summary: str


def new_rows(content: bytes, name: str, encoding: Encoding, sheet: str | None = None) -> Table:
    """Where the file leaves a doubt, it is taken to be like the one that the network learnt."""
    header, decimal = None, None
    while True:
        try:
            return Table.parse(content, name, header, decimal, sheet)
        except Doubt as doubt:
            if doubt.question.option == "header":
                header = encoding.named
            else:
                decimal = encoding.decimal


def answers_for(network: Network, table: Table, *, has_classes: bool) -> Answers:
    """The table's own columns, and then the answers. A row with a gap says so, and has none."""
    encoding = network.encoding
    places = encoding.places([column.name for column in table.columns])
    columns = [table.columns[k].with_missing(encoding.missing) for k in places]
    patterns = encoded(encoding.inputs, columns, table.lines)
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
    sheet = [(column.name, as_given(column)) for column in (*table.row_names, *table.columns)]
    for head, cells in answer_columns(outputs, encoding, has_classes):
        sheet.append((head, spread_over(cells, is_whole)))
    summary = f"Answered {count(len(whole), 'row')}."
    if not is_whole.all():
        notes = [f"missing: {', '.join(names[row])}" for row in gaps[~is_whole]]
        sheet.append(("no answer", spread_over(list(notes), ~is_whole)))
        summary += f" No answer for {len(notes):,} more, with missing cells in {lacking}."
    heads, by_column = zip(*sheet)
    return Answers(to_csv([heads, *zip(*by_column)]), summary)


def answer_heads(encoding: Encoding, has_classes: bool) -> list[str]:
    """For classes, the answer comes before the outputs that it was chosen from."""
    outputs = encoding.classes or unit_names_of(encoding.targets)
    if not has_classes:
        return [f"predicted {name}" for name in outputs]
    target = encoding.targets[0].name if len(encoding.targets) == 1 else "class"
    return [f"predicted {target}", *(f"output for {name}" for name in outputs)]


def answer_columns(
    outputs: Matrix, encoding: Encoding, has_classes: bool
) -> list[tuple[str, Cells]]:
    columns: list[Cells] = outputs.T.tolist()
    if has_classes:
        names = as_given(Column.of("", encoding.class_names, "."))
        columns.insert(0, [names[k] for k in classes_of(outputs).tolist()])
    return list(zip(answer_heads(encoding, has_classes), columns))


def as_given(column: Column) -> Cells:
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
