"""How an uploaded table has been read, and what is still open about it."""

from typing import TypedDict

import numpy as np

from ...data.advice import in_words, suggest
from ...data.coding import Coding
from ...data.upload import MOST_BYTES, TARGET, Upload
from ...engine.columns import Column
from ...engine.dataset import Dataset
from ...engine.display import FRACTION, count
from ...experiment.remembering import remembered

SHOWN_ROWS = 5


class ColumnPreview(TypedDict):
    name: str
    use: str  # its role, unless it is a target
    reason: str
    cells: list[str]


class TableQuestion(TypedDict):
    text: str
    request: list[object]  # yes or no is added
    yes: bool
    is_open: bool  # the answer may well be yes, and it has not been given


class Preview(TypedDict):
    title: str
    sheets: list[str]
    gaps: str | None  # if there are any
    columns: list[ColumnPreview]
    questions: list[TableQuestion]
    notes: list[str]


class UploadState(TypedDict):
    limit: int
    fault: str
    has_file: bool
    preview: Preview | None
    ready: bool
    header: str
    decimal: str


@remembered
def upload_state(upload: Upload) -> UploadState:
    return UploadState(
        limit=MOST_BYTES,
        fault=upload.fault,
        has_file=bool(upload.files),
        preview=preview(upload.coding, upload.data) if upload.coding else None,
        ready=upload.data is not None,
        header={None: "", True: "yes", False: "no"}[upload.header],
        decimal=upload.decimal or "",
    )


def preview(coding: Coding, data: Dataset | None) -> Preview:
    table = coding.table
    notes = list(table.notes)
    if data:
        notes = [sizes(data), *data.notes, in_words(suggest(data))]
    elif not coding.targets:
        notes.append("Choose the target: the column that the network should learn.")
    questions = []
    for question in coding.questions():
        request, yes = ["set_answer", question.option, *question.answers], coding.says_yes(question)
        is_open = coding.is_open(question)
        questions.append(
            TableQuestion(text=question.text, request=request, yes=yes, is_open=is_open)
        )
    rows, columns = count(len(table.lines), "row"), count(len(table.columns), "column")
    return Preview(
        title=f"{table.name}: {rows}, {columns}",
        sheets=table.sheets,
        gaps=coding.gaps if any(column.missing.any() for column in coding.columns) else None,
        columns=[column_preview(k, coding) for k in range(len(coding.columns))],
        questions=questions,
        notes=notes,
    )


def sizes(data: Dataset) -> str:
    answers = count(data.targets.shape[1], "output")
    if data.classes:
        answers = f"{len(data.classes)} classes"
    return f"{count(len(data), 'pattern')}, {count(data.patterns.shape[1], 'input')}, {answers}."


def column_preview(k: int, coding: Coding) -> ColumnPreview:
    column, role = coding.columns[k], coding.roles[k]
    use = TARGET if k in coding.targets else role.name
    cells = [as_read(column, row) for row in range(min(SHOWN_ROWS, len(column.cells)))]
    return ColumnPreview(name=column.name, use=use, reason=role.reason, cells=cells)


def as_read(column: Column, row: int) -> str:
    if column.missing[row]:
        return "(missing)"
    if np.isnan(column.numbers[row]):
        return column.cells[row][:24]
    unit = "" if column.unit == FRACTION else column.unit
    return f"{column.numbers[row]:.10g} {unit}".rstrip()
