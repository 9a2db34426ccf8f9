"""Turns a table, and the user's choices about its columns, into a Dataset.

`read_table` is the entry point, and `ColumnChoices` does the work. A gap is a missing cell. A
column's role is "number", "categories" or "left out", and its `Field` encodes it for the network.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ...engine import validation
from ...engine.dataset import Dataset
from ...engine.formatting import count, listed, printable
from ...engine.inputs.columns import AmbiguousDates, Column, detect_dates
from ...engine.inputs.encoding import MISSING_CATEGORY, Encoding, Field, unique_names, unit_names_of
from ...engine.matrices import Flags, is_binary
from ..file_io import read_bytes
from . import column_roles
from .cells import MAX_CELLS, MAX_COLUMNS
from .column_roles import CATEGORIES, LEFT_OUT, MAX_CATEGORIES, NUMBER, ROLES, OpenQuestion, Role
from .table import ColumnSelector, Table

GAP_STRATEGIES = ("auto", "drop", "fill")  # "auto" drops rows, but fills gaps to keep enough rows.
CHOSEN = "you chose it"  # This is the reason for a role that the user gave.
MAX_QUOTED_CELLS = 5  # A note quotes at most this many of a column's bad cells.
MIN_KEPT_SHARE = 0.75  # Gaps are filled if dropping their rows would keep less than this.
MAX_FILE_BYTES = 25_000_000
Codes = str | float | Sequence[str | float]  # These are cell values, such as -999 or "NA".


def read_table(
    path: str | Path,
    *,
    target: ColumnSelector | None = None,
    inputs: ColumnSelector | None = None,
    roles: Mapping[str, str] | Mapping[int, str] | None = None,
    classes: bool | None = None,
    target_file: str | Path | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Codes = (),
    not_missing: Codes = (),
    gaps: str = GAP_STRATEGIES[0],
    format_option: column_roles.OptionFormat = column_roles.as_keyword,
) -> Dataset:
    """Read a CSV, TSV, whitespace-separated, ARFF or Excel file into an unscaled Dataset.

    Give columns by name, or by position from 0. `roles={"deck": "categories"}` overrules the role
    proposed for a column: "number", "categories" or "left out". The Dataset's `.notes` say what
    was left out or guessed. docs/data.md describes the other options.
    """

    def parse(file: str | Path) -> Table:
        content = read_bytes(file, MAX_FILE_BYTES)
        return Table.parse(content, printable(Path(file).name), header, decimal, sheet)

    table = parse(path)
    targets = []
    if target_file is not None:
        first_target = len(table.columns)
        table = table.with_targets(parse(target_file))
        targets = list(range(first_target, len(table.columns)))
    if target is not None:
        targets = table.find(target)
    chosen = {}
    if classes is not None:  # A target of text is always classes.
        numeric = [k for k in targets if table.columns[k].is_mostly_numbers]
        chosen = dict.fromkeys(numeric, CATEGORIES if classes else NUMBER)
    for column, role in (roles or {}).items():
        chosen |= dict.fromkeys(table.find(column), validation.choice(role, "role", ROLES))
    wanted = None if inputs is None else table.find(inputs)
    gaps = validation.choice(gaps, "way with gaps", GAP_STRATEGIES)
    missing, not_missing = _as_texts(missing), _as_texts(not_missing)
    choices = ColumnChoices(table, targets, wanted, chosen, missing, not_missing, gaps)
    data = choices.dataset()
    for question in filter(choices.is_open, choices.questions()):
        data.notes += (question.with_instructions(format_option),)
    return data


def _as_texts(codes: Codes) -> list[str]:
    return [str(code) for code in ([codes] if isinstance(codes, str | int | float) else codes)]


def _total_width(roles: list[Role]) -> int:
    return sum(role.width for role in roles if role.name != LEFT_OUT)


@dataclass(frozen=True, eq=False)
class ColumnChoices:
    """A table and the user's choices, from which `dataset` is made. `k` is a column's position."""

    table: Table
    targets: Sequence[int] = ()
    inputs: Sequence[int] | None = None  # None means every column that is suitable.
    chosen: Mapping[int, str] = field(default_factory=dict)  # These are the user's own roles.
    missing: Sequence[str] = ()  # These codes, such as -999, also mean a gap.
    not_missing: Sequence[str] = ()  # These words, such as NA, do not mean a gap.
    gaps: str = GAP_STRATEGIES[0]

    @cached_property
    def columns(self) -> list[Column]:
        return [raw.with_missing(self.missing, self.not_missing) for raw in self.table.columns]

    @cached_property
    def _has_target(self) -> Flags:
        """For each row, whether all its targets are present."""
        gaps = np.zeros(len(self.table.lines), bool)
        for k in self.targets:
            gaps |= self.columns[k].missing
        return ~gaps

    @cached_property
    def roles(self) -> list[Role]:
        roles = [self._role(k, column) for k, column in enumerate(self.columns)]
        non_targets = [k for k in range(len(roles)) if k not in self.targets]
        if all(roles[k].name == LEFT_OUT for k in non_targets):  # There would be no input at all.
            for k in non_targets:
                if roles[k].reason != CHOSEN:
                    roles[k] = self._role_as_only_input(k, roles[k])
        # If the one-hot inputs would be too many, leave out the columns with the most categories.
        max_width = min(MAX_COLUMNS, MAX_CELLS // len(self.table.lines))
        for k in sorted(non_targets, key=lambda k: -roles[k].width):
            if roles[k].width > 1 and _total_width(roles) > max_width:
                roles[k] = Role(LEFT_OUT, f"there is no room for its {roles[k].width} categories")
        return roles

    def _role_as_only_input(self, k: int, proposed: Role) -> Role:
        """With no other input, a counter or a date is the horizontal axis of a curve."""
        identifies_rows = proposed.reason in (column_roles.IS_COUNTER, column_roles.IS_IDENTIFIER)
        try:
            if identifies_rows or detect_dates(self.columns[k]):
                return Role(NUMBER, "there is nothing else to learn from")
        except AmbiguousDates as error:
            return Role(LEFT_OUT, str(error))
        return proposed

    @cached_property
    def _number_fields(self) -> dict[int, Field]:
        """The encoding of each column that is used as a number."""
        fields = {}
        for k in self.used:
            column = self.columns[k]
            try:
                if self.roles[k].name == NUMBER:
                    fields[k] = Field(column.name, unit=column.unit, dates=detect_dates(column))
            except AmbiguousDates as error:
                raise ValueError(f"“{column.name}” cannot be read: {error}.") from None
        return fields

    def _role(self, k: int, column: Column) -> Role:
        if k in self.chosen:
            return Role(self.chosen[k], CHOSEN)
        if k in self.targets:
            return column_roles.role_of_target(column, self.table.lines, len(self.targets) == 1)
        if self.inputs is not None and k not in self.inputs:
            return Role(LEFT_OUT, CHOSEN)
        role = column_roles.role_of_input(column, self.table.lines)
        gaps = column.missing[self._has_target]
        if gaps.sum() > len(gaps) / 2:
            role = Role(LEFT_OUT, f"{gaps.sum():,} of its {len(gaps):,} cells are missing")
        if self.inputs is not None and role.name == LEFT_OUT:  # The user asked for this input.
            is_number = column.is_mostly_numbers or self._role_as_only_input(k, role).name == NUMBER
            return Role(NUMBER if is_number else CATEGORIES, CHOSEN)
        return role

    @property
    def used(self) -> list[int]:
        """The positions of the inputs, followed by those of the targets."""
        # The inputs that the user listed come first, in that order. `fromkeys` removes repeats.
        order = [*(self.inputs or ()), *range(len(self.columns))]
        inputs = [k for k in order if self.roles[k].name != LEFT_OUT and k not in self.targets]
        return [*dict.fromkeys(inputs), *self.targets]

    def dataset(self) -> Dataset:
        self._check()
        names = unique_names([column.name for column in self.columns])
        notes = [*self.table.notes, *self._notes_on_roles(), *self._notes_on_numbers()]
        rows, filled = self._choose_rows(notes)
        fields = [self._field(k, names[k], rows, k in filled) for k in self.used]
        if len(unit_names_of(fields)) > min(MAX_COLUMNS, MAX_CELLS / rows.sum()):
            widest = max(fields, key=lambda field: len(field.categories))
            raise ValueError(
                f"With a column for each category the table passes the limit of {MAX_COLUMNS:,} "
                f"columns or {MAX_CELLS:,} cells. Leave out some inputs, such as “{widest.name}”."
            )
        parts = [field.encode(self.columns[k])[rows] for field, k in zip(fields, self.used)]
        n_inputs, table = len(fields) - len(self.targets), self.table
        inputs, targets = tuple(fields[:n_inputs]), tuple(fields[n_inputs:])
        codes = tuple(self.missing)
        encoding = Encoding(inputs, targets, tuple(names), table.has_header, table.decimal, codes)
        if encoding.classes and len(encoding.classes) == 1:
            only = encoding.classes[0]
            raise ValueError(f"The target is “{only}” in every row: there is nothing to learn.")
        return Dataset(
            np.hstack(parts[:n_inputs]),
            np.hstack(parts[n_inputs:]),
            name=table.name,
            input_names=unit_names_of(inputs),
            target_names=unit_names_of(targets),
            classes=encoding.classes,
            notes=notes,
            encoding=encoding,
        )

    def _notes_on_roles(self) -> Iterator[str]:
        """Explain each role that the user may not expect."""
        for column, (role, reason, _) in zip(self.columns, self.roles):
            is_proposed = reason not in (CHOSEN, column_roles.IS_DECLARED)
            if is_proposed and role == LEFT_OUT:
                yield f"“{column.name}” is left out: {reason}."
            elif is_proposed and role == CATEGORIES and column.is_mostly_numbers:
                yield f"“{column.name}” is taken as categories: {reason}."

    def _notes_on_numbers(self) -> Iterator[str]:
        """Point out the dates that became days, and the typos and errors that became gaps."""
        for k, number_field in self._number_fields.items():
            column, lines = self.columns[k], self.table.lines
            if number_field.dates:
                yield f"“{column.name}” is used as the days since {number_field.dates.text(0)}."
                continue
            bad_cells = [
                f"“{column.cells[row][:40]}” in row {lines[row]}"
                for row in np.flatnonzero(np.isnan(column.numbers)).tolist()
                if not column.missing[row] or column.cells[row].startswith("#")  # such as #DIV/0!
            ]
            if len(bad_cells) > MAX_QUOTED_CELLS:
                bad_cells[MAX_QUOTED_CELLS:] = [f"and {len(bad_cells) - MAX_QUOTED_CELLS:,} more"]
            if bad_cells:
                quoted = ", ".join(bad_cells)
                yield f"Taken as missing among the numbers of “{column.name}”: {quoted}."

    def _check(self) -> None:
        if not self.targets:
            columns = f"The columns are {self.table.listing()}."
            raise ValueError(f"Choose the target: the column to be learnt. {columns}")
        for k in self.targets:
            column, role = self.columns[k], self.roles[k].name
            if k in (self.inputs or ()):
                raise ValueError(f"“{column.name}” cannot be both an input and the target.")
            if role == LEFT_OUT:
                raise ValueError(f"“{column.name}” cannot be both left out and the target.")
            if role == NUMBER and len(column.word_rows):
                row = column.word_rows[0]
                raise ValueError(
                    f"Row {self.table.lines[row]} of the target “{column.name}” has "
                    f"“{column.cells[row][:40]}”, which is not a number. Correct it, or empty it."
                )
        if len(self.used) == len(self.targets):
            quoted = [k for k in range(len(self.columns)) if k not in self.targets][:5]
            why = [f"“{self.columns[k].name}” is left out: {self.roles[k].reason}." for k in quoted]
            raise ValueError(" ".join(["No column is left to be an input.", *why]))

    def _gaps_in(self, k: int) -> Flags:
        column = self.columns[k]
        if k in self._number_fields and not self._number_fields[k].dates:
            return np.isnan(column.numbers)
        return column.missing

    def _choose_rows(self, notes: list[str]) -> tuple[Flags, list[int]]:
        """Return the rows to keep and the inputs whose gaps are filled, and add to `notes`.

        The inputs are filled one by one, starting with the most gaps, until enough rows are whole.
        """
        has_target = self._has_target
        # A row with no target is dropped anyway, so the gaps in its inputs do not count.
        gaps = {k: self._gaps_in(k) & (has_target | (k in self.targets)) for k in self.used}
        with_gaps = [k for k in gaps if k not in self.targets and gaps[k].any()]
        with_gaps.sort(key=lambda k: -gaps[k].sum())
        groups = [np.ones_like(has_target)]  # The table, and each class, must keep enough rows.
        target = self.columns[self.targets[0]]
        if self.roles[self.targets[0]].name == CATEGORIES or is_binary(target.numbers[has_target]):
            _, labels = target.as_categories
            groups += [labels == label for label in np.unique(labels[has_target])[:MAX_CATEGORIES]]
        gaps_per_row = np.sum([gaps[k] for k in with_gaps], axis=0)
        filled: list[int] = []
        fillable = [] if self.gaps == "drop" else with_gaps
        for k in fillable:
            rows = has_target & (gaps_per_row == 0)
            keeps_enough = all(rows[group].mean() >= MIN_KEPT_SHARE for group in groups)
            if self.gaps == "auto" and keeps_enough:
                break
            filled.append(k)
            gaps_per_row -= gaps[k]
        rows = has_target & (gaps_per_row == 0)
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
            numeric = self._number_fields[k]
            fill = float(np.median(numeric.numbers_in(column)[present])) if is_filled else None
            return numeric._replace(name=name, fill=fill)
        categories = column_roles.categories_of(column, present)
        if len(categories) > MAX_CATEGORIES:
            raise ValueError(
                f"“{name}” has {len(categories):,} different values, and the limit for "
                f"classes or categories is {MAX_CATEGORIES}."
            )
        return Field(name, (*categories, MISSING_CATEGORY) if is_filled else tuple(categories))

    def questions(self) -> list[OpenQuestion]:
        """The questions come from the table as it was read, so an answered one stays listed."""
        found: dict[str, OpenQuestion] = {}  # Questions with the same answer are asked once.
        for k in reversed(self.used):
            is_only_target = [k] == list(self.targets)
            for question in column_roles.questions_about(self.table.columns[k], is_only_target):
                found.setdefault(f"{question.option}{question.answers}", question)
        return list(found.values())

    def says_yes(self, question: OpenQuestion) -> bool:
        """Whether the present choices amount to answering yes."""
        (answer,) = question.answers
        if isinstance(answer, list):  # The option is "missing" or "not_missing", not "classes".
            return answer[0] in getattr(self, question.option)
        return self.roles[self.targets[0]].name == CATEGORIES

    def is_open(self, question: OpenQuestion) -> bool:
        """Whether the answer is probably yes, and the user has not given an answer."""
        is_settled = question.option == "classes" and self.targets[0] in self.chosen
        return question.is_likely and not is_settled and not self.says_yes(question)
