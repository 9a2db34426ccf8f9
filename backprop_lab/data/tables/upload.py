"""Holds a table that is being uploaded to the app, with the user's choices of how to read it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...engine import validation
from ...engine.dataset import Dataset
from .column_roles import CATEGORIES, NUMBER, ROLES, AmbiguousTable
from .read_table import ColumnChoices
from .table import Table

MAX_UPLOAD_BYTES = 5_500_000
TARGET = "target"
# A message names the menu in which the user can answer each question.
MENUS = {"header": "the Header menu", "decimal": "the Decimal mark menu"}


class UploadedFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Upload:
    """Each method returns a new Upload. `coding` is the user's choice of a use for each column."""

    files: tuple[UploadedFile, ...] = ()
    header: bool | None = None  # For this and the next two, None means that it is detected.
    decimal: str | None = None
    sheet: str | None = None
    coding: ColumnChoices | None = None
    last_coding: ColumnChoices | None = None  # The choices wait here if the file is unreadable.
    data: Dataset | None = None  # It is None until a target is chosen, and after an error.
    fault: str = ""  # The dialog shows this error message.

    def read(self) -> Upload:
        """Parse the files. If there are two, the one with fewer columns holds the targets."""
        earlier = self.coding or self.last_coding
        unread = replace(self, coding=None, last_coding=earlier, data=None)
        try:
            tables = [
                Table.parse(content, name, self.header, self.decimal, self.sheet)
                for name, content in self.files
            ]
            table, *others = sorted(tables, key=lambda table: -len(table.columns))
            first_target = len(table.columns)
            if others:
                table = table.with_targets(others[0])
        except AmbiguousTable as ambiguity:
            question = ambiguity.question.with_instructions(lambda option, _: MENUS[option])
            return replace(unread, fault=question)
        except ValueError as error:
            return replace(unread, fault=str(error))
        if earlier and has_same_columns(earlier.table, table):
            return self.coded(carry_choices_to(table, earlier))
        targets = list(range(first_target, len(table.columns)))
        return self.coded(ColumnChoices(table, targets))

    def coded(self, coding: ColumnChoices) -> Upload:
        """Store these choices, and make the dataset from them."""
        try:
            data = coding.dataset() if coding.targets else None
        except ValueError as error:
            return replace(self, coding=coding, data=None, fault=str(error))
        return replace(self, coding=coding, data=data, fault="")


def has_same_columns(one: Table, other: Table) -> bool:
    """Whether the tables are one sheet read in two ways, or two sheets with the same header."""
    is_same_sheet = one.sheets[:1] == other.sheets[:1]  # The sheet that was read is listed first.
    return is_same_sheet or [c.name for c in one.columns] == [c.name for c in other.columns]


def carry_choices_to(table: Table, coding: ColumnChoices) -> ColumnChoices:
    """Apply the choices to a table that was read again, and may have gained or lost row names."""
    new_position = {
        k: table.file_positions.index(position)
        for k, position in enumerate(coding.table.file_positions)
        if position in table.file_positions
    }
    targets = [new_position[k] for k in coding.targets if k in new_position]
    chosen = {new_position[k]: role for k, role in coding.chosen.items() if k in new_position}
    return replace(coding, table=table, targets=targets, chosen=chosen)


def with_use(coding: ColumnChoices, column: int, use: str) -> ColumnChoices:
    """Make a column a target, or give it one of the roles."""
    validation.whole_number(column, "column", 0, len(coding.columns) - 1)
    targets = [k for k in coding.targets if k != column]
    chosen = {k: role for k, role in coding.chosen.items() if k != column}
    if use == TARGET:
        return replace(coding, targets=sorted([*targets, column]), chosen=chosen)
    chosen[column] = validation.choice(use, "use", ROLES)
    return replace(coding, targets=targets, chosen=chosen)


def with_answer(coding: ColumnChoices, option: str, codes: list[str], yes: bool) -> ColumnChoices:
    """Record the answer to a question about "classes", or "missing" or "not_missing" codes."""
    if option == "classes":
        role = CATEGORIES if yes else NUMBER
        return replace(coding, chosen={**coding.chosen, **dict.fromkeys(coding.targets, role)})
    before = coding.missing if option == "missing" else coding.not_missing
    after = [*before, *codes] if yes else [code for code in before if code not in codes]
    if option == "missing":
        return replace(coding, missing=after)
    return replace(coding, not_missing=after)
