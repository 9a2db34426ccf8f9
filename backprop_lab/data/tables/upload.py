"""A table on its way into the app: the files, and how the user wants them read."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...engine import validation
from ...engine.dataset import Dataset
from .column_roles import CATEGORIES, NUMBER, ROLES, Doubt
from .read_table import Coding
from .table import Table

MOST_BYTES = 5_500_000
TARGET = "target"
MENUS = {"header": "the Header menu", "decimal": "the Decimal mark menu"}


class File(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Upload:
    """Each method gives a new one. A fault is kept in it, to be shown beside its cause."""

    files: tuple[File, ...] = ()
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    coding: Coding | None = None
    last_coding: Coding | None = None  # it keeps the user's choices while the file cannot be read
    data: Dataset | None = None
    fault: str = ""

    def read(self) -> Upload:
        """Of two files, the narrower holds the targets."""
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
                table = table.beside(others[0])
        except Doubt as doubt:
            return replace(unread, fault=doubt.question.asked(lambda option, _: MENUS[option]))
        except ValueError as error:
            return replace(unread, fault=str(error))
        if earlier and has_same_columns(earlier.table, table):
            return self.coded(moved_to(table, earlier))
        return self.coded(Coding(table, list(range(first_target, len(table.columns)))))

    def coded(self, coding: Coding) -> Upload:
        try:
            data = coding.dataset() if coding.targets else None
        except ValueError as error:
            return replace(self, coding=coding, data=None, fault=str(error))
        return replace(self, coding=coding, data=data, fault="")


def has_same_columns(one: Table, other: Table) -> bool:
    """True of one table that is read in two ways, and of two sheets with the same header."""
    names = [[column.name for column in table.columns] for table in (one, other)]
    return one.sheets[:1] == other.sheets[:1] or names[0] == names[1]


def moved_to(table: Table, coding: Coding) -> Coding:
    """The same choices, for the table as it is now read. It may have gained or lost row names."""
    moved = {
        k: table.places.index(place)
        for k, place in enumerate(coding.table.places)
        if place in table.places
    }
    targets = [moved[k] for k in coding.targets if k in moved]
    chosen = {moved[k]: role for k, role in coding.chosen.items() if k in moved}
    return replace(coding, table=table, targets=targets, chosen=chosen)


def with_use(coding: Coding, column: int, use: str) -> Coding:
    """A role, or being the target."""
    validation.whole(column, "column", 0, len(coding.columns) - 1)
    targets = [k for k in coding.targets if k != column]
    chosen = {k: role for k, role in coding.chosen.items() if k != column}
    if use == TARGET:
        return replace(coding, targets=sorted([*targets, column]), chosen=chosen)
    chosen[column] = validation.choice(use, "use", ROLES)
    return replace(coding, targets=targets, chosen=chosen)


def with_answer(coding: Coding, option: str, codes: list[str], yes: bool) -> Coding:
    if option == "classes":
        role = CATEGORIES if yes else NUMBER
        return replace(coding, chosen={**coding.chosen, **dict.fromkeys(coding.targets, role)})
    was = coding.missing if option == "missing" else coding.not_missing
    now = [*was, *codes] if yes else [code for code in was if code not in codes]
    if option == "missing":
        return replace(coding, missing=now)
    return replace(coding, not_missing=now)
