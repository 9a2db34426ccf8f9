"""How an uploaded table has been read, and what is still open about it.

Commands for one's own data: an uploaded file, pasted text, a typed table or clicked points.

The experiment changes only when the data are used. Those commands answer with what is wrong, or
with nothing, so that the dialog can show a fault beside its cause.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...data.suggested_settings import in_words, is_truth_table, plain, suggest
from ...data.tables.read_table import GAPS, Coding
from ...data.tables.upload import MOST_BYTES, TARGET, File, Upload, with_answer, with_use
from ...engine import validation
from ...engine.dataset import Dataset
from ...engine.formatting import FRACTION, count
from ...engine.inputs.columns import Column
from ...experiment.caching import cached_per_object
from ...experiment.default_settings import is_correction
from ...experiment.plan import whole
from ...experiment.settings.declarations import SETTINGS
from ...experiment.settings.parsing import read_number, write_value
from ..shared.commands import command
from ..shared.view_state import Remark, Viewer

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


class TablePreview(TypedDict):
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
    preview: TablePreview | None
    ready: bool
    header: str
    decimal: str


@cached_per_object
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


def preview(coding: Coding, data: Dataset | None) -> TablePreview:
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
    return TablePreview(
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


MOST_TYPED_ROWS, MOST_TYPED_COLUMNS = 64, 20
LONGEST_NOTES = 180  # letters; more would crowd the pictures
DRAWING = "Your points"
Point = tuple[float, float, int]  # its place, and its colour


class TypedTable(TypedDict):
    inputs: int  # how many of the columns
    rows: list[list[str]]


@command
def add_file(viewer: Viewer, name: str, number: int, of: int) -> None:
    """The inbox holds the first file of one or two, or the second."""
    file = File(name, viewer.inbox.take())
    if len(file.content) > MOST_BYTES:
        raise ValueError(f"{name} is too large: the limit is {MOST_BYTES / 1e6:g} MB.")
    earlier = viewer.view.upload.files[:1] if number > 0 else ()
    upload = Upload(files=(*earlier, file))
    _show(viewer, upload.read() if number == of - 1 else upload)


@command
def set_header(viewer: Viewer, choice: str) -> None:
    header = {"yes": True, "no": False}.get(choice)
    _show(viewer, replace(viewer.view.upload, header=header).read())


@command
def set_decimal(viewer: Viewer, mark: str) -> None:
    _show(viewer, replace(viewer.view.upload, decimal=mark or None).read())


@command
def set_sheet(viewer: Viewer, sheet: str) -> None:
    _show(viewer, replace(viewer.view.upload, header=None, decimal=None, sheet=sheet).read())


@command
def forget_upload(viewer: Viewer) -> None:
    """Another file has been chosen. Should that be refused, this one must not pass for it."""
    _show(viewer, Upload())


@command
def set_role(viewer: Viewer, column: int, use: str) -> None:
    _recode(viewer, lambda coding: with_use(coding, column, use))


@command
def set_answer(viewer: Viewer, option: str, answer: list[str], yes: bool) -> None:
    _recode(viewer, lambda coding: with_answer(coding, option, answer, yes))


@command
def set_gaps(viewer: Viewer, way: str) -> None:
    _recode(
        viewer, lambda coding: replace(coding, gaps=validation.choice(way, "way with gaps", GAPS))
    )


def _recode(viewer: Viewer, changed: Callable[[Coding], Coding]) -> None:
    upload = viewer.view.upload
    if upload.coding:
        _show(viewer, upload.coded(changed(upload.coding)))


def _show(viewer: Viewer, upload: Upload) -> None:
    viewer.view = replace(viewer.view, upload=upload)


@command
def use_upload(viewer: Viewer) -> str:
    data = viewer.view.upload.data
    if data is None:
        return "Choose the target first."
    return _use(viewer, data.copy(), correction=is_correction(_present(viewer), data))


@command
def typed_table(viewer: Viewer) -> TypedTable | None:
    """The present data, if they are few enough to edit by hand."""
    data = _present(viewer)
    columns = len(data.input_names) + len(data.target_names)
    if len(data) > MOST_TYPED_ROWS or columns > MOST_TYPED_COLUMNS:
        return None
    rows = np.hstack([data.patterns, data.targets]).tolist()
    texts = [[write_value(value) for value in row] for row in rows]
    return TypedTable(inputs=len(data.input_names), rows=texts)


@command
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
    old = _present(viewer)
    correction = typed_table(viewer) is not None
    same_shape = inputs == len(old.input_names) and len(data.target_names) == len(old.target_names)
    if correction and same_shape:
        data = Dataset(
            patterns,
            targets,
            name=DRAWING if old.name == DRAWING else data.name,  # so that it can still be drawn on
            input_names=old.input_names,
            target_names=old.target_names,
            classes=old.classes,
            test=old.test,
            encoding=old.encoding,
        )
    elif isinstance(viewer.snapshot.plan.source, str):
        correction = False  # a table of another shape has nothing to do with that problem
    return _use(viewer, data, correction=correction, as_typed=True)


@command
def drawn_points(viewer: Viewer) -> list[Point] | None:
    """The present data, if they were drawn."""
    data = _present(viewer)
    if data.name != DRAWING or len(data.input_names) != 2 or data.labels is None:
        return None
    return [(x, y, label) for (x, y), label in zip(data.patterns.tolist(), data.labels.tolist())]


@command
def use_points(viewer: Viewer, points: list[Point]) -> str:
    places, colours = [(x, y) for x, y, _ in points], [colour for _, _, colour in points]
    if len(set(colours)) < 2:
        return "Place points of at least two colours."
    # A class's colour comes from its number, so green needs a third class even if one is empty.
    if max(colours) == 1:
        data = Dataset(places, colours, name=DRAWING)
    else:
        data = Dataset(places, np.eye(3)[colours], name=DRAWING, classes=["A", "B", "C"])
    return _use(viewer, data, correction=drawn_points(viewer) is not None)


def _present(viewer: Viewer) -> Dataset:
    """Held-out rows and all."""
    return whole(viewer.snapshot.plan.source, viewer.snapshot.settings)


def _use(viewer: Viewer, data: Dataset, *, correction: bool, as_typed: bool = False) -> str:
    """New data get settings that suit them. A correction keeps those that there are."""
    before = viewer.snapshot.settings
    # Typed numbers are there to be followed through the matrices, so they are not scaled or split.
    data.settings = plain(data) if as_typed and not is_truth_table(data) else suggest(data)
    try:
        if correction:
            viewer.experiment.revise(data)
        else:
            viewer.experiment.open(data, {})
    except ValueError as error:
        return str(error)
    after = viewer.snapshot.settings
    changed = [after.in_words(name) for name in SETTINGS if name in after.differences(before)]
    if not correction:
        note = in_words(data.settings)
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
