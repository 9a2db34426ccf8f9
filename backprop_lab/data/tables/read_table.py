"""From a table, and what the user has said of its columns, to a Dataset.

`read_table`: from a file to a Dataset.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ...engine import validation
from ...engine.dataset import Dataset
from ...engine.formatting import count, listed, printable
from ...engine.inputs.columns import AmbiguousDates, Column, Dates, dates_in
from ...engine.inputs.encoding import GAP, Encoding, Field, told_apart, unit_names_of
from ...engine.matrices import Flags, is_binary
from ..file_io import read_bytes
from . import column_roles
from .cells import MOST_CELLS, MOST_COLUMNS
from .column_roles import (
    CATEGORIES,
    LEFT_OUT,
    MOST_CATEGORIES,
    NUMBER,
    ROLES,
    OpenQuestion,
    Role,
    Spelling,
    categories_of,
    in_python,
    questions_about,
)
from .table import Choice, Table

GAPS = ("auto", "drop", "fill")
CHOSEN = "you chose it"
MOST_NAMED = 5  # of the odd cells in one column


@dataclass(frozen=True, eq=False)
class Coding:
    """Columns go by their positions."""

    table: Table
    targets: Sequence[int] = ()
    inputs: Sequence[int] | None = None  # if just these are wanted
    chosen: Mapping[int, str] = field(default_factory=dict)  # roles, in place of those proposed
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()
    gaps: str = GAPS[0]

    @cached_property
    def columns(self) -> list[Column]:
        return [each.with_missing(self.missing, self.not_missing) for each in self.table.columns]

    @cached_property
    def _has_target(self) -> Flags:
        gaps = np.zeros(len(self.table.lines), bool)
        for k in self.targets:
            gaps |= self.columns[k].missing
        return ~gaps

    @cached_property
    def roles(self) -> list[Role]:
        found = [self._role(k, column) for k, column in enumerate(self.columns)]
        others = [k for k in range(len(found)) if k not in self.targets]
        if all(found[k].name == LEFT_OUT for k in others):
            for k in others:
                if found[k].reason != CHOSEN:
                    found[k] = self._last_resort(k, found[k])
        room = min(MOST_COLUMNS, MOST_CELLS // len(self.table.lines))
        for k in sorted(others, key=lambda k: -found[k].width):
            if found[k].width > 1 and sum(r.width for r in found if r.name != LEFT_OUT) > room:
                found[k] = Role(LEFT_OUT, f"there is no room for its {found[k].width} categories")
        return found

    def _last_resort(self, k: int, proposed: Role) -> Role:
        """With no other input, a counter or a date is the horizontal axis of a curve."""
        try:
            if proposed.reason in (column_roles.COUNTS, column_roles.CODES) or dates_in(
                self.columns[k]
            ):
                return Role(NUMBER, "there is nothing else to learn from")
        except AmbiguousDates as error:
            return Role(LEFT_OUT, str(error))
        return proposed

    def _dates(self, k: int) -> Dates | None:
        try:
            return dates_in(self.columns[k])
        except AmbiguousDates as error:
            raise ValueError(f"“{self.columns[k].name}” cannot be read: {error}.") from None

    @cached_property
    def _number_fields(self) -> dict[int, Field]:
        """For each column that is used as numbers, how its cells become those numbers."""
        return {
            k: Field(self.columns[k].name, unit=self.columns[k].unit, dates=self._dates(k))
            for k in self.used
            if self.roles[k].name == NUMBER
        }

    def _role(self, k: int, column: Column) -> Role:
        if k in self.chosen:
            return Role(self.chosen[k], CHOSEN)
        if k in self.targets:
            return column_roles.role_of_target(column, self.table.lines, len(self.targets) == 1)
        if self.inputs is not None and k not in self.inputs:
            return Role(LEFT_OUT, CHOSEN)
        role = column_roles.role_of_input(column, self.table.lines)
        gaps = column.missing[self._has_target]
        if 2 * gaps.sum() > len(gaps):
            role = Role(LEFT_OUT, f"{gaps.sum():,} of its {len(gaps):,} cells are missing")
        if self.inputs is not None and role.name == LEFT_OUT:
            if column.is_mostly_numbers:
                return Role(NUMBER, CHOSEN)
            return Role(NUMBER if self._last_resort(k, role).name == NUMBER else CATEGORIES, CHOSEN)
        return role

    @property
    def used(self) -> list[int]:
        """The inputs, and then the targets."""
        wanted = [*(self.inputs or ()), *range(len(self.columns))]
        inputs = [k for k in wanted if self.roles[k].name != LEFT_OUT and k not in self.targets]
        return [*dict.fromkeys(inputs), *self.targets]

    def dataset(self) -> Dataset:
        self._check()
        names = told_apart([column.name for column in self.columns])
        notes = [*self.table.notes, *self._notes_on_roles(), *self._notes_on_numbers()]
        rows, filled = self._rows(notes)
        fields = [self._field(k, names[k], rows, k in filled) for k in self.used]
        if len(unit_names_of(fields)) > min(MOST_COLUMNS, MOST_CELLS / rows.sum()):
            widest = max(fields, key=lambda field: len(field.categories))
            raise ValueError(
                f"With a column for each category the table passes the limit of {MOST_COLUMNS:,} "
                f"columns or {MOST_CELLS:,} cells. Leave out some inputs, such as “{widest.name}”."
            )
        parts = [field.encoded(self.columns[k])[rows] for field, k in zip(fields, self.used)]
        n, table = len(fields) - len(self.targets), self.table
        inputs, targets = tuple(fields[:n]), tuple(fields[n:])
        codes = tuple(self.missing)
        encoding = Encoding(inputs, targets, tuple(names), table.has_header, table.decimal, codes)
        if encoding.classes and len(encoding.classes) == 1:
            only = encoding.classes[0]
            raise ValueError(f"The target is “{only}” in every row: there is nothing to learn.")
        return Dataset(
            np.hstack(parts[:n]),
            np.hstack(parts[n:]),
            name=table.name,
            input_names=unit_names_of(inputs),
            target_names=unit_names_of(targets),
            classes=encoding.classes,
            notes=notes,
            encoding=encoding,
        )

    def _notes_on_roles(self) -> Iterator[str]:
        """For those that a glance at the table would not have led one to expect."""
        for column, (role, reason, _) in zip(self.columns, self.roles):
            if reason != CHOSEN and role == LEFT_OUT:
                yield f"“{column.name}” is left out: {reason}."
            elif (
                reason not in (CHOSEN, column_roles.DECLARED)
                and role == CATEGORIES
                and column.is_mostly_numbers
            ):
                yield f"“{column.name}” is taken as categories: {reason}."

    def _notes_on_numbers(self) -> Iterator[str]:
        """They name the dates that became days, and the typos and errors that became gaps."""
        for k, number_field in self._number_fields.items():
            column, lines = self.columns[k], self.table.lines
            if number_field.dates:
                yield f"“{column.name}” is used as the days since {number_field.dates.text(0)}."
                continue
            odd = [
                f"“{column.cells[row][:40]}” in row {lines[row]}"
                for row in np.flatnonzero(np.isnan(column.numbers)).tolist()
                if not column.missing[row] or column.cells[row].startswith("#")
            ]
            if len(odd) > MOST_NAMED:
                odd[MOST_NAMED:] = [f"and {len(odd) - MOST_NAMED:,} more"]
            if odd:
                yield f"Taken as missing among the numbers of “{column.name}”: {', '.join(odd)}."

    def _check(self) -> None:
        columns = f"The columns are {self.table.listing()}."
        if not self.targets:
            raise ValueError(f"Choose the target: the column to be learnt. {columns}")
        for k in self.targets:
            column, role = self.columns[k], self.roles[k].name
            if k in (self.inputs or ()):
                raise ValueError(f"“{column.name}” cannot be both an input and the target.")
            if role == LEFT_OUT:
                raise ValueError(f"“{column.name}” cannot be both left out and the target.")
            if role == NUMBER and len(column.words):
                row = column.words[0]
                raise ValueError(
                    f"Row {self.table.lines[row]} of the target “{column.name}” has "
                    f"“{column.cells[row][:40]}”, which is not a number. Correct it, or empty it."
                )
        if len(self.used) == len(self.targets):
            others = [k for k in range(len(self.columns)) if k not in self.targets][:5]
            why = [f"“{self.columns[k].name}” is left out: {self.roles[k].reason}." for k in others]
            raise ValueError(" ".join(["No column is left to be an input.", *why]))

    def _gaps_in(self, k: int) -> Flags:
        column = self.columns[k]
        if k in self._number_fields and not self._number_fields[k].dates:
            return np.isnan(column.numbers)
        return column.missing

    def _rows(self, notes: list[str]) -> tuple[Flags, list[int]]:
        """The rows to keep, and the inputs whose gaps are filled so that enough are kept."""
        has_target = self._has_target
        gaps = {k: self._gaps_in(k) & (has_target | (k in self.targets)) for k in self.used}
        holed = [k for k in gaps if k not in self.targets and gaps[k].any()]
        holed.sort(key=lambda k: -gaps[k].sum())
        groups = [np.ones_like(has_target)]  # each of which must keep three quarters of its rows
        target = self.columns[self.targets[0]]
        if self.roles[self.targets[0]].name == CATEGORIES or is_binary(target.numbers[has_target]):
            _, which = target.spellings
            groups += [which == k for k in np.unique(which[has_target])[:MOST_CATEGORIES]]
        holes = np.sum([gaps[k] for k in holed], axis=0)  # in each row
        filled: list[int] = []
        for k in holed if self.gaps != "drop" else ():
            rows = has_target & (holes == 0)
            if self.gaps == "auto" and all(rows[group].mean() >= 0.75 for group in groups):
                break
            filled.append(k)
            holes -= gaps[k]
        rows = has_target & (holes == 0)
        if filled:
            names = listed([self.columns[k].name for k in filled])
            notes.append(f"Filled the gaps in {names}, with the median or a category of their own.")
        if not rows.all():
            worst = max(gaps.keys() - filled, key=lambda k: gaps[k].sum())
            left_out = f"{(~rows).sum():,} of {count(len(rows), 'row')} with missing cells"
            notes.append(f"Left out {left_out} (most in “{self.columns[worst].name}”).")
        if not rows.any():
            raise ValueError(f"No row is complete. {notes[-1]}")
        return rows, filled

    def _field(self, k: int, name: str, rows: Flags, is_filled: bool) -> Field:
        column, present = self.columns[k], rows & ~self._gaps_in(k)
        if not present.any():
            raise ValueError(f"“{name}” has no {self.roles[k].name} in any row that is used.")
        if k in self._number_fields:
            found = self._number_fields[k]._replace(name=name)
            if is_filled:
                return found._replace(fill=float(np.median(found.numbers_in(column)[present])))
            return found
        categories = categories_of(column, present)
        if len(categories) > MOST_CATEGORIES:
            raise ValueError(
                f"“{name}” has {len(categories):,} different values, and the limit for "
                f"classes or categories is {MOST_CATEGORIES}."
            )
        return Field(name, (*categories, GAP) if is_filled else tuple(categories))

    def questions(self) -> list[OpenQuestion]:
        """Each comes from the table as it was read, so it stays when it has been answered."""
        found: dict[str, OpenQuestion] = {}  # each once, by its answer
        for k in reversed(self.used):
            for question in questions_about(self.table.columns[k], [k] == list(self.targets)):
                found.setdefault(f"{question.option}{question.answers}", question)
        return list(found.values())

    def says_yes(self, question: OpenQuestion) -> bool:
        (answer,) = question.answers
        if isinstance(answer, list):
            return answer[0] in getattr(self, question.option)
        return self.roles[self.targets[0]].name == CATEGORIES

    def is_open(self, question: OpenQuestion) -> bool:
        is_settled = question.option == "classes" and self.targets[0] in self.chosen
        return question.is_likely and not is_settled and not self.says_yes(question)


MOST_BYTES = 25_000_000
Codes = str | float | Sequence[str | float]


def read_table(
    path: str | Path,
    *,
    target: Choice | None = None,
    inputs: Choice | None = None,
    roles: Mapping[str, str] | Mapping[int, str] | None = None,
    classes: bool | None = None,
    target_file: str | Path | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Codes = (),
    not_missing: Codes = (),
    gaps: str = GAPS[0],
    spelt: Spelling = in_python,
) -> Dataset:
    """A Dataset, unscaled, from a CSV, TSV, whitespace, ARFF or Excel file. See its `.notes`.

    Columns go by name or by position from 0. `roles={"deck": "categories"}` overrules what is
    proposed for a column: "number", "categories" or "left out". docs/data.md has the rest.
    """

    def parsed(file: str | Path) -> Table:
        content = read_bytes(file, MOST_BYTES)
        return Table.parse(content, printable(Path(file).name), header, decimal, sheet)

    table = parsed(path)
    targets = []
    if target_file is not None:
        first_target, table = len(table.columns), table.beside(parsed(target_file))
        targets = list(range(first_target, len(table.columns)))
    if target is not None:
        targets = table.find(target)
    chosen = {}
    if classes is not None:  # text can only be classes
        numeric = [k for k in targets if table.columns[k].is_mostly_numbers]
        chosen = dict.fromkeys(numeric, CATEGORIES if classes else NUMBER)
    for column, role in (roles or {}).items():
        chosen |= dict.fromkeys(table.find(column), validation.choice(role, "role", ROLES))
    wanted = None if inputs is None else table.find(inputs)
    gaps = validation.choice(gaps, "way with gaps", GAPS)
    coding = Coding(table, targets, wanted, chosen, texts(missing), texts(not_missing), gaps)
    data = coding.dataset()
    data.notes += tuple(each.asked(spelt) for each in coding.questions() if coding.is_open(each))
    return data


def texts(codes: Codes) -> list[str]:
    return [str(code) for code in ([codes] if isinstance(codes, str | int | float) else codes)]
