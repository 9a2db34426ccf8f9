"""Your own data: a typed table, clicked points, pasted text or an uploaded file."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.advice import in_words, suggest
from ..data.table import Table
from ..engine.dataset import Dataset
from ..engine.display import count
from ..model.text import read_number, to_text
from .inbox import Inbox

if TYPE_CHECKING:
    from .bench import Bench

MOST_UPLOAD = 5_500_000  # bytes
SHOWN_ROWS = 5


class OwnData:
    """Faults are shown in the dialog, beside their cause. The experiment changes only at `use`."""

    def __init__(self, bench: "Bench") -> None:
        self.bench, self.lab = bench, bench.lab
        self.inbox = Inbox(MOST_UPLOAD)
        self.files: list[tuple[bytes, str]] = []
        self.table: Table | None = None
        self.roles: list[str] = []  # for each column: input, target or unused
        self.reading: dict[str, Any] = {"header": None, "decimal": None}
        self.classes = False
        self.data: Dataset | None = None
        self.preview: dict[str, Any] = {}
        self.fault = ""
        steps = self.received, self.read_as, self.set_role, self.set_classes
        steps += self.use_table, self.use_typed, self.use_points  # type: ignore[assignment]
        self.actions = {step.__name__: self._showing_faults(step) for step in steps}
        self.actions |= {"piece": self.inbox.piece, "typed_table": self.typed_table}

    def _showing_faults(self, step: Callable[..., None]) -> Callable[..., Any]:
        def attempt(*values: Any) -> bool:
            self.fault = ""
            try:
                step(*values)
            except ValueError as error:
                self.fault = str(error)
            return not self.fault

        return attempt

    def received(self, name: str, number: int, of: int) -> None:
        """Two files are the inputs and then the targets."""
        self.files = [*self.files[: min(number, 1)], (self.inbox.take(), name)]
        if number == of - 1:
            self.reading, self.classes = {"header": None, "decimal": None}, False
            self._parse()

    def read_as(self, what: str, choice: str) -> None:
        self.reading[what] = {"": None, "yes": True, "no": False}.get(choice, choice)
        self._parse()

    def _parse(self) -> None:
        self.table, self.data, self.preview = None, None, {}
        tables = [Table.parse(content, name, **self.reading) for content, name in self.files]
        table, *targets = sorted(tables, key=lambda t: -len(t.columns))
        self.roles = ["unused" if table.unfit(k) else "input" for k in range(len(table.columns))]
        for other in targets:
            table, self.roles = table.beside(other), self.roles + ["target"] * len(other.columns)
        self.table = table
        self._choose()

    def set_role(self, column: int, role: str) -> None:
        self.roles[column] = role
        self._choose()

    def set_classes(self, classes: bool) -> None:
        self.classes = bool(classes)
        self._choose()

    def _choose(self) -> None:
        if not (table := self.table):
            return
        targets, inputs = (
            [k for k, r in enumerate(self.roles) if r == role] for role in ("target", "input")
        )
        self.data = None
        self.preview = {
            "title": (
                f"{table.name}: {count(len(table.lines), 'row')}, "
                f"{count(len(table.columns), 'column')}"
            ),
            "columns": [
                {"name": c.name, "kind": "numbers" if c.numeric else "text", "role": role}
                | {"cells": [_as_read(c, row) for row in range(min(SHOWN_ROWS, len(c.cells)))]}
                for c, role in zip(table.columns, self.roles)
            ],
            "numeric_target": len(targets) == 1 and table.columns[targets[0]].numeric,
            "notes": [*table.notes, "Choose the target: the column that the network should learn."],
        }
        if targets:
            self.preview["notes"] = table.notes
            data = table.dataset(
                targets, inputs, classes=self.classes and self.preview["numeric_target"]
            )
            answers = (
                f"{len(data.classes)} classes"
                if data.classes
                else count(data.targets.shape[1], "output")
            )
            sizes = (
                f"{count(len(data), 'pattern')}, "
                f"{count(data.patterns.shape[1], 'input')}, {answers}."
            )
            self.preview["notes"] = [*data.notes, sizes, in_words(suggest(data))]
            self.data = data

    def use(self, data: Dataset) -> None:
        data.settings = suggest(data)
        self.lab.open(data)
        self.bench.prompt = " ".join([*data.notes, in_words(data.settings)])

    def use_table(self) -> None:
        if not self.data:
            raise ValueError("Choose the target first.")
        self.use(self.data)

    def typed_table(self) -> dict[str, Any]:
        """The present data to start from, if they are few enough to edit by hand."""
        data = self.lab.data
        rows = np.hstack([data.patterns, data.targets])
        if len(rows) > 32 or rows.shape[1] > 10:
            return {"inputs": 2, "rows": [[a, b, "0"] for a in "01" for b in "01"]}
        return {
            "inputs": data.patterns.shape[1],
            "rows": [[to_text("", v) for v in r] for r in rows.tolist()],
        }

    def use_typed(self, rows: list[list[str]], inputs: int) -> None:
        numbers = []
        for k, row in enumerate(rows, 1):
            try:
                numbers.append([read_number(cell) for cell in row])
            except ValueError as error:
                raise ValueError(f"Row {k}: {error}") from None
        self.use(
            Dataset([r[:inputs] for r in numbers], [r[inputs:] for r in numbers], name="Your table")
        )

    def use_points(self, points: list[list[float]]) -> None:
        kinds, labels = np.unique([point[2] for point in points], return_inverse=True)
        if len(kinds) < 2:
            raise ValueError("Place points of at least two colours.")
        targets, classes = (labels, None) if len(kinds) == 2 else (np.eye(3)[labels], list("ABC"))
        self.use(
            Dataset([point[:2] for point in points], targets, name="Your points", classes=classes)
        )

    def state(self) -> dict[str, Any]:
        reading = {
            k: {None: "", True: "yes", False: "no"}.get(v, v) for k, v in self.reading.items()
        }
        return {
            "limit": MOST_UPLOAD,
            "fault": self.fault,
            "has_file": bool(self.files),
            "preview": self.preview,
            "ready": self.data is not None,
            "classes": self.classes,
            **reading,
        }


def _as_read(column: Any, row: int) -> str:
    if column.missing[row]:
        return "(missing)"
    number = column.numbers[row]
    return column.cells[row][:24] if np.isnan(number) else f"{number:.10g}"
