"""A user's table: its columns, with their names."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..engine import checks
from ..engine.columns import Column, decimal_mark, tidy
from ..engine.display import FRACTION, count, listed
from .cells import MOST_COLUMNS, Cells, Rows, read_cells
from .layout import check_size, find_table
from .questions import Doubt, Question

ROW_NAME_HEADS = ("", "unnamed: 0", "rownames", "row.names")
Choice = str | int | Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: list[Column]
    lines: list[int]  # each row's number in the file
    notes: list[str]
    has_header: bool
    decimal: str
    sheets: list[str]  # of a workbook, with this one first
    row_names: list[Column]  # one column, or none
    places: list[int]  # each column's position in the file, which is the same with any header
    hides_percentages: bool  # the file may show 30% where 0.3 was read

    @classmethod
    def parse(
        cls,
        content: bytes,
        name: str,
        header: bool | None = None,
        decimal: str | None = None,
        sheet: str | None = None,
        categories: Collection[str] = (),
    ) -> Table:
        file = read_cells(content, sheet)
        if sheet is not None and file.sheets:
            checks.choice(sheet, "sheet", file.sheets)
        names, body, notes = _names_and_body(file, header, categories)
        if len(file.sheets) > 1:
            notes.insert(
                0, f"Read the sheet “{file.sheets[0]}”, and not {listed(file.sheets[1:])}."
            )
        decimal = decimal or _decimal(body, file.delimiter)
        decimal = checks.choice(decimal, "decimal mark", (".", ","))
        cells = np.array([row for _, row in body], dtype=object).T.tolist()
        heads = names or [""] * len(cells)
        places = [k for k, head in enumerate(heads) if head or "".join(cells[k]).strip()]
        row_names, first = [], places[0]
        if names and heads[first].lower() in ROW_NAME_HEADS and len(set(cells[first])) == len(body):
            row_names.append(Column.of(heads[first], cells[first], decimal))
            notes.append("The first column holds row names, so it is not used.")
            del places[0]
        columns = []
        for k, place in enumerate(places):
            column = Column.of(heads[place] or f"column {k}", cells[place], decimal)
            if place in (file.nominal_columns or ()):
                column = column.as_nominal()
            elif place in (file.percent_columns or ()) and not column.unit:
                column = replace(column, unit=FRACTION)
            columns.append(column)
        return cls(
            name,
            columns,
            lines=[line for line, _ in body],
            notes=notes,
            has_header=names is not None,
            decimal=decimal,
            sheets=list(file.sheets),
            row_names=row_names,
            places=places,
            hides_percentages=file.percent_columns is None,
        )

    def beside(self, other: Table) -> Table:
        """With the columns of a file of targets added on the right."""
        if len(self.lines) != len(other.lines):
            raise ValueError(
                f"{self.name} has {count(len(self.lines), 'row')} but {other.name} has "
                f"{len(other.lines):,}. Each pattern needs one row in both."
            )
        added = [
            replace(each, name=each.name.replace("column", "target")) for each in other.columns
        ]
        return replace(
            self,
            columns=self.columns + added,
            notes=self.notes + other.notes,
            places=self.places + [MOST_COLUMNS + place for place in other.places],
        )

    def listing(self) -> str:
        names = [f"{k}: {column.name[:40]}" for k, column in enumerate(self.columns)]
        return ", ".join(names if len(names) <= 40 else [*names[:30], "…", *names[-5:]])

    def find(self, choice: Choice) -> list[int]:
        """Columns by name, in any letter case, or by position from 0."""
        if isinstance(choice, Iterable) and not isinstance(choice, str):
            positions = [k for one in choice for k in self.find(one)]
            return list(dict.fromkeys(positions))  # each once, in order
        text, n = tidy(str(choice)), len(self.columns)
        found = self._called(text) if isinstance(choice, str) else []
        if len(found) > 1:
            raise ValueError(f"Columns {found} are all called “{text}”. Choose one by position.")
        if found:
            return found
        if re.fullmatch(r"-?\d{1,9}", text) and -n <= int(text) < n:
            return [int(text) % n]
        raise ValueError(f"There is no column “{text[:40]}”. The columns are {self.listing()}.")

    def _called(self, name: str) -> list[int]:
        """Letter case is ignored only if no column has just that spelling."""
        names = [column.name for column in self.columns]
        if name in names:
            return [k for k, other in enumerate(names) if other == name]
        return [k for k, other in enumerate(names) if other.casefold() == name.casefold()]


def _names_and_body(
    file: Cells, header: bool | None, categories: Collection[str]
) -> tuple[list[str] | None, Rows, list[str]]:
    if file.nominal_columns is None:
        return find_table(file.rows, header, categories)
    (_, names), *body = file.rows  # the file has declared its columns, so nothing is guessed
    check_size(len(body), len(names))
    return [tidy(name) for name in names], body, []


def _decimal(body: Rows, delimiter: str) -> str:
    """If no cell settles it, the delimiter may: semicolons go with decimal commas."""
    sample = body[:: 1 + len(body) * len(body[0][1]) // 5000]
    mark, doubtful = decimal_mark(cell for _, row in sample for cell in row)
    if mark or not doubtful or delimiter == "," or ("." in doubtful and delimiter != ";"):
        return mark or "."
    if "," in doubtful and delimiter == ";":
        return ","
    text = f"“{doubtful}” could be a fraction or a number of thousands. Which is the decimal mark?"
    raise Doubt(Question(text, "decimal", (".", ",")))
