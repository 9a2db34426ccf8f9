"""The dialog for the user's own data: a file, pasted text, a typed table or clicked points.

`upload_state` previews how a table has been read. The experiment changes only with the `use_`
commands, which return what is wrong or an empty string, so that the dialog can show a fault beside
its cause.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...data.suggested_settings import describe_settings, is_truth_table, suggest, unscaled_settings
from ...data.tables.read_table import GAP_STRATEGIES, ColumnChoices
from ...data.tables.upload import (
    MAX_UPLOAD_BYTES,
    TARGET,
    Upload,
    UploadedFile,
    with_answer,
    with_use,
)
from ...engine import validation
from ...engine.dataset import Dataset
from ...engine.formatting import FRACTION, count
from ...engine.inputs.columns import Column
from ...experiment.caching import cached_per_object
from ...experiment.course import DRAWN_DATA
from ...experiment.default_settings import is_correction
from ...experiment.plan import unprepared_data
from ...experiment.settings.declarations import SETTINGS
from ...experiment.settings.parsing import read_number, write_value
from ..shared.commands import Commands, Request
from ..shared.view_state import Remark, Viewer

SHOWN_ROWS, LONGEST_CELL = 5, 24  # in the preview
MOST_TYPED_ROWS, MOST_TYPED_COLUMNS = 64, 20
LONGEST_NOTES = 180  # characters; longer notes would crowd the pictures
Point = tuple[float, float, int]  # x, y and the class, which the browser shows as a colour
COMMANDS = Commands[Viewer]()


class ColumnPreview(TypedDict):
    name: str
    use: str  # "target", or else how the column is read, such as numbers or categories
    reason: str
    cells: list[str]


class TableQuestion(TypedDict):
    text: str
    request: Request  # the browser adds True or False
    yes: bool
    is_open: bool  # whether the answer may well be yes, and has not been given


class TablePreview(TypedDict):
    title: str
    sheets: list[str]  # the sheets of a spreadsheet file
    gaps: str | None  # how missing values are handled, if there are any
    columns: list[ColumnPreview]
    questions: list[TableQuestion]
    notes: list[str]


class UploadState(TypedDict):
    limit: int  # the size of the largest file, in bytes
    fault: str
    has_file: bool
    preview: TablePreview | None
    ready: bool
    header: str  # whether the first row has names: "yes", "no", or "" to detect it
    decimal: str  # the decimal mark, or "" to detect it


@cached_per_object
def upload_state(upload: Upload) -> UploadState:
    return UploadState(
        limit=MAX_UPLOAD_BYTES,
        fault=upload.fault,
        has_file=bool(upload.files),
        preview=preview(upload.coding, upload.data) if upload.coding else None,
        ready=upload.data is not None,
        header={None: "", True: "yes", False: "no"}[upload.header],
        decimal=upload.decimal or "",
    )


def preview(coding: ColumnChoices, data: Dataset | None) -> TablePreview:
    """Describe the table and `coding`, which says how each column is used. `data` is the result."""
    table = coding.table
    notes = list(table.notes)
    if data:
        notes = [size_in_words(data), *data.notes, describe_settings(suggest(data))]
    elif not coding.targets:
        notes.append("Choose the target: the column that the network should learn.")
    questions = []
    for question in coding.questions():
        request = [set_answer.__name__, question.option, *question.answers]
        yes, is_open = coding.says_yes(question), coding.is_open(question)
        state = TableQuestion(text=question.text, request=request, yes=yes, is_open=is_open)
        questions.append(state)
    rows, columns = count(len(table.lines), "row"), count(len(table.columns), "column")
    return TablePreview(
        title=f"{table.name}: {rows}, {columns}",
        sheets=table.sheets,
        gaps=coding.gaps if any(column.missing.any() for column in coding.columns) else None,
        columns=[column_preview(k, coding) for k in range(len(coding.columns))],
        questions=questions,
        notes=notes,
    )


def size_in_words(data: Dataset) -> str:
    outputs = count(data.targets.shape[1], "output")
    if data.classes:
        outputs = f"{len(data.classes)} classes"
    return f"{count(len(data), 'pattern')}, {count(data.patterns.shape[1], 'input')}, {outputs}."


def column_preview(k: int, coding: ColumnChoices) -> ColumnPreview:
    column, role = coding.columns[k], coding.roles[k]
    use = TARGET if k in coding.targets else role.name
    cells = [cell_text(column, row) for row in range(min(SHOWN_ROWS, len(column.cells)))]
    return ColumnPreview(name=column.name, use=use, reason=role.reason, cells=cells)


def cell_text(column: Column, row: int) -> str:
    if column.missing[row]:
        return "(missing)"
    if np.isnan(column.numbers[row]):
        return column.cells[row][:LONGEST_CELL]
    unit = "" if column.unit == FRACTION else column.unit
    return f"{column.numbers[row]:.10g} {unit}".rstrip()


class TypedTable(TypedDict):
    inputs: int  # how many of the columns are inputs
    rows: list[list[str]]


@COMMANDS.add
def add_file(viewer: Viewer, name: str, number: int, total: int) -> None:
    """Take the file in the inbox. It is file `number`, from 0, of a `total` of one or two."""
    file = UploadedFile(name, viewer.inbox.take())
    if len(file.content) > MAX_UPLOAD_BYTES:
        raise ValueError(f"{name} is too large: the limit is {MAX_UPLOAD_BYTES / 1e6:g} MB.")
    earlier = viewer.view.upload.files[:1] if number > 0 else ()
    upload = Upload(files=(*earlier, file))
    _set_upload(viewer, upload.read() if number == total - 1 else upload)


@COMMANDS.add
def set_header(viewer: Viewer, choice: str) -> None:
    header = {"yes": True, "no": False}.get(choice)
    _set_upload(viewer, replace(viewer.view.upload, header=header).read())


@COMMANDS.add
def set_decimal(viewer: Viewer, mark: str) -> None:
    _set_upload(viewer, replace(viewer.view.upload, decimal=mark or None).read())


@COMMANDS.add
def set_sheet(viewer: Viewer, sheet: str) -> None:
    _set_upload(viewer, replace(viewer.view.upload, header=None, decimal=None, sheet=sheet).read())


@COMMANDS.add
def forget_upload(viewer: Viewer) -> None:
    """Drop the last file, so that it cannot pass for a new one that is then refused."""
    _set_upload(viewer, Upload())


@COMMANDS.add
def set_role(viewer: Viewer, column: int, use: str) -> None:
    _recode(viewer, lambda coding: with_use(coding, column, use))


@COMMANDS.add
def set_answer(viewer: Viewer, option: str, answer: list[str] | bool, yes: bool) -> None:
    """Answer a question about the table. If `answer` is a list, it has the codes asked about."""
    codes = answer if isinstance(answer, list) else []
    _recode(viewer, lambda coding: with_answer(coding, option, codes, yes))


@COMMANDS.add
def set_gaps(viewer: Viewer, way: str) -> None:
    gaps = validation.choice(way, "way with gaps", GAP_STRATEGIES)
    _recode(viewer, lambda coding: replace(coding, gaps=gaps))


def _recode(viewer: Viewer, changed: Callable[[ColumnChoices], ColumnChoices]) -> None:
    upload = viewer.view.upload
    if upload.coding:
        _set_upload(viewer, upload.coded(changed(upload.coding)))


def _set_upload(viewer: Viewer, upload: Upload) -> None:
    viewer.view = replace(viewer.view, upload=upload)


@COMMANDS.add
def use_upload(viewer: Viewer) -> str:
    data = viewer.view.upload.data
    if data is None:
        return "Choose the target first."
    return _use(viewer, data.copy(), correction=is_correction(_whole_data(viewer), data))


@COMMANDS.add
def typed_table(viewer: Viewer) -> TypedTable | None:
    """Return the present data, if they are few enough to edit by hand."""
    data = _whole_data(viewer)
    columns = len(data.input_names) + len(data.target_names)
    if len(data) > MOST_TYPED_ROWS or columns > MOST_TYPED_COLUMNS:
        return None
    rows = np.hstack([data.patterns, data.targets]).tolist()
    texts = [[write_value(value) for value in row] for row in rows]
    return TypedTable(inputs=len(data.input_names), rows=texts)


@COMMANDS.add
def use_typed(viewer: Viewer, rows: list[list[str]], inputs: int) -> str:
    numbers = []
    for k, row in enumerate(rows, 1):
        try:
            numbers.append([read_number(cell) for cell in row])
        except ValueError as error:
            return f"Row {k}: {error}"
    patterns, targets = [row[:inputs] for row in numbers], [row[inputs:] for row in numbers]
    try:
        data = Dataset(patterns, targets, name="Your table")
    except ValueError as error:
        return str(error)
    old = _whole_data(viewer)
    correction = typed_table(viewer) is not None  # the table began as the present data
    same_shape = inputs == len(old.input_names) and len(data.target_names) == len(old.target_names)
    if correction and same_shape:
        # A drawing keeps its name, so that it can still be drawn on.
        data = Dataset(
            patterns,
            targets,
            name=DRAWN_DATA if old.name == DRAWN_DATA else data.name,
            input_names=old.input_names,
            target_names=old.target_names,
            classes=old.classes,
            test=old.test,
            encoding=old.encoding,
        )
    elif isinstance(viewer.snapshot.plan.source, str):
        correction = False  # the present problem is built in, and this table is unrelated to it
    return _use(viewer, data, correction=correction, as_typed=True)


@COMMANDS.add
def drawn_points(viewer: Viewer) -> list[Point] | None:
    """Return the present data, if they were drawn."""
    data = _whole_data(viewer)
    if data.name != DRAWN_DATA or len(data.input_names) != 2 or data.labels is None:
        return None
    return [(x, y, label) for (x, y), label in zip(data.patterns.tolist(), data.labels.tolist())]


@COMMANDS.add
def use_points(viewer: Viewer, points: list[Point]) -> str:
    places, colours = [(x, y) for x, y, _ in points], [colour for _, _, colour in points]
    if len(set(colours)) < 2:
        return "Place points of at least two colours."
    # A class's index gives its colour, so the third colour needs three classes, even empty ones.
    if max(colours) == 1:
        data = Dataset(places, colours, name=DRAWN_DATA)
    else:
        data = Dataset(places, np.eye(3)[colours], name=DRAWN_DATA, classes=["A", "B", "C"])
    return _use(viewer, data, correction=drawn_points(viewer) is not None)


def _whole_data(viewer: Viewer) -> Dataset:
    """Return the present data, before any split into training and test sets."""
    return unprepared_data(viewer.snapshot.plan.source, viewer.snapshot.settings)


def _use(viewer: Viewer, data: Dataset, *, correction: bool, as_typed: bool = False) -> str:
    """Open the data. A correction of the present data keeps the settings; new data do not."""
    before = viewer.snapshot.settings
    # Typed numbers are meant to be followed through the matrices, so they are not scaled or split.
    stays_unscaled = as_typed and not is_truth_table(data)
    data.settings = unscaled_settings(data) if stays_unscaled else suggest(data)
    try:
        if correction:
            viewer.experiment.correct_data(data)
        else:
            viewer.experiment.open(data, {})
    except ValueError as error:
        return str(error)
    after = viewer.snapshot.settings
    changed = [after.in_words(name) for name in SETTINGS if name in after.differences(before)]
    if not correction:
        note = describe_settings(data.settings)
    elif changed:
        note = f"To suit the new data: {', '.join(changed)}. The rest is as it was."
    else:
        note = "Your settings and starting weights are as they were."
    reading = " ".join(data.notes)
    if len(reading) > LONGEST_NOTES:
        reading = f"The preview, under Problem, has {count(len(data.notes), 'note')} on them."
    remark = Remark(f"{reading} {note}".strip(), viewer.snapshot.plan)
    viewer.view = replace(viewer.view.for_another_problem(), remark=remark)
    return ""
