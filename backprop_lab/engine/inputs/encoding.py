"""How a table's columns became a network's inputs and outputs, so that new rows can follow them.

Rows as a program holds them (a data frame, dicts or lists), turned into patterns.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import validation
from ..formatting import FRACTION, count, listed
from ..matrices import Matrix
from .columns import Column, Dates, conversion, decimal_mark, essence, tidy

GAP = "(missing)"  # the category that stands for a missing cell, where gaps are filled
NO_HEADER = re.compile(r"column \d+")  # the names that a table without a header is given

Values = Matrix | list[str]  # of one column: its numbers, or its categories or dates


class Field(NamedTuple):
    """One column. A number is one unit of the network; categories are a unit each, 0 or 1."""

    name: str
    categories: tuple[str, ...] = ()
    fill: float | None = None  # what stands in for a missing number, if anything
    unit: str = ""
    dates: Dates | None = None  # if its numbers are the days since a date

    def numbers_in(self, column: Column) -> Matrix:
        if self.dates:
            return self.dates.days(column)
        return column.numbers * conversion(column.unit, self.unit)

    def encoded(self, column: Column) -> Matrix:
        """Rows × units, with NaN for a cell that has no place here."""
        if not self.categories:
            fill = np.nan if self.fill is None else self.fill
            numbers = self.numbers_in(column)
            return np.where(np.isnan(numbers), fill, numbers)[:, None]
        names, which = column.spellings
        known = {essence(category): k for k, category in enumerate(self.categories)}
        places = np.array([known.get(essence(name), np.nan) for name in names], float)[which]
        places[np.isnan(places) & column.missing] = known.get(GAP, np.nan)
        one_hot = places[:, None] == np.arange(len(self.categories))
        with_gaps: Matrix = np.where(np.isnan(places)[:, None], np.nan, one_hot)
        return with_gaps

    def check(self, column: Column, encoded: Matrix, lines: Sequence[int] | None) -> None:
        """A cell may be missing, but it must not be something else than this column has had."""
        if self.categories:
            odd = np.flatnonzero(np.isnan(encoded[:, 0]) & ~column.missing)
            why = f"which the network has never seen. It knows {listed(self.categories)}"
        elif self.dates:
            odd = np.flatnonzero(np.isnan(self.numbers_in(column)) & ~column.missing)
            why = "which is not a date such as 2024-01-31"
        elif (
            column.unit not in ("", FRACTION, self.unit) and conversion(column.unit, self.unit) == 1
        ):
            odd = np.flatnonzero(~column.missing)
            why = f"but the network learnt it in {self.unit or 'plain numbers'}"
        else:
            odd, why = column.words, "which is not a number"
        if len(odd):
            row = int(odd[0])
            cell = column.cells[row][:40]
            raise ValueError(f"“{self.name}” has “{cell}”{in_row(row, lines)}, {why}.")


def unit_names_of(fields: Sequence[Field]) -> tuple[str, ...]:
    names: list[str] = []
    for field in fields:
        names += [f"{field.name}={category}" for category in field.categories] or [field.name]
    return tuple(names)


def in_row(row: int, lines: Sequence[int] | None) -> str:
    return "" if lines is None else f" in row {lines[row]}"


def decoded(fields: Sequence[Field], matrix: Matrix) -> list[Values]:
    """Back to a column for each field."""
    columns: list[Values] = []
    for field, block in zip(fields, blocks(fields, matrix)):
        if field.categories:
            columns.append([field.categories[k] for k in block.argmax(axis=1).tolist()])
        elif field.dates:
            columns.append([field.dates.text(days) for days in block[:, 0].tolist()])
        else:
            columns.append(block[:, 0])
    return columns


def converted(
    fields: Sequence[Field], matrix: Matrix, places: Sequence[int], wanted: Sequence[Field]
) -> list[Values]:
    """The decoded columns at these places, in the units of another table's fields."""
    columns, chosen = decoded(fields, matrix), []
    for k, field in zip(places, wanted):
        values = columns[k]
        if not isinstance(values, list):
            values = values * conversion(fields[k].unit, field.unit)
        chosen.append(values)
    return chosen


def blocks(fields: Sequence[Field], matrix: Matrix) -> list[Matrix]:
    ends = np.cumsum([len(field.categories) or 1 for field in fields])
    return np.split(matrix, ends[:-1], axis=1)


class Encoding(NamedTuple):
    inputs: tuple[Field, ...]
    targets: tuple[Field, ...]
    columns: tuple[str, ...]  # every one that the table had, in its order
    named: bool = True  # or its columns were only numbered
    decimal: str = "."
    missing: tuple[str, ...] = ()  # the table's own codes for a missing cell

    @property
    def classes(self) -> list[str] | None:
        if len(self.targets) > 1:
            return None
        return list(self.targets[0].categories) or None

    @property
    def outputs(self) -> list[Field]:
        """One for each output unit."""
        names = unit_names_of(self.targets)
        return list(self.targets if len(names) == len(self.targets) else map(Field, names))

    @property
    def class_names(self) -> list[str]:
        """For any targets that are classes, even a lone column of 0s and 1s."""
        names = self.classes or list(unit_names_of(self.targets))
        return names if len(names) > 1 else ["0", "1"]

    @property
    def layouts(self) -> dict[int, list[int]]:
        """Where the inputs stand in rows with no names, for each width that such rows can have.

        They may be the table's own rows, with or without its targets; or the inputs alone.
        """
        inputs, targets = ([field.name for field in each] for each in (self.inputs, self.targets))
        without_targets = [name for name in self.columns if name in inputs or name not in targets]
        return {
            len(names): [names.index(name) for name in inputs]
            for names in (self.columns, without_targets, inputs)
        }

    def places(self, given: Sequence[str]) -> list[int]:
        """Where each input stands among columns with these names."""
        ours, names = [field.name for field in self.inputs], told_apart(given)
        found = [place_of(name, names) for name in ours]
        has_header = not all(map(NO_HEADER.fullmatch, names))
        if has_header and -1 not in found:
            return found
        if has_header and self.named and not all(map(str.isdigit, names)):
            lacking = [name for name, place in zip(ours, found) if place == -1]
            raise ValueError(
                f"The network needs {'a column' if len(lacking) == 1 else 'the columns'} "
                f"{listed(lacking)}. The rows that it was given have {listed(names)}."
            )
        if len(names) not in self.layouts:
            which = f" ({listed(ours)})" if self.named else ""
            raise ValueError(
                f"The shapes do not match: the network takes {count(len(ours), 'input')}{which}, "
                f"but the patterns have {len(names)}."
            )
        return self.layouts[len(names)]


def encode_columns(
    fields: Sequence[Field], columns: Sequence[Column], lines: Sequence[int] | None
) -> Matrix:
    """New rows, checked. A gap that nothing stands in for is NaN."""
    parts = [field.encoded(column) for field, column in zip(fields, columns)]
    for field, column, part in zip(fields, columns, parts):
        field.check(column, part, lines)
    return np.hstack(parts)


@lru_cache(maxsize=32)
def plain_encoding(inputs: tuple[str, ...], targets: tuple[str, ...], classes: bool) -> Encoding:
    """For data that came as numbers."""
    names = tuple(told_apart(inputs))
    outputs = (Field("class", targets),) if classes else tuple(map(Field, targets))
    numbered = all(name in (f"x{k + 1}", str(k), f"column {k}") for k, name in enumerate(names))
    return Encoding(tuple(map(Field, names)), outputs, names, named=not numbered)


def place_of(name: str, names: Sequence[str]) -> int:
    """Or −1. Letter case and spacing count only between names that differ in nothing else."""
    if name in names:
        return names.index(name)
    alike = [k for k, other in enumerate(names) if tidy(other).casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else -1


def told_apart(names: Sequence[str]) -> list[str]:
    """A second column called a becomes a.1, as in pandas."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        distinct.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return distinct


Cells = NDArray[np.generic]  # one column, of numbers or of anything
NUMERIC = "biuf"  # numpy's kinds: bool, int, unsigned and float
Rows = ArrayLike | Mapping[str, object] | Sequence[Mapping[str, object]] | Sequence[object]


@runtime_checkable
class Frame(Protocol):
    """pandas's and polars's are both of this kind."""

    @property
    def columns(self) -> Sequence[object]: ...

    def __getitem__(self, name: object) -> ArrayLike: ...


@runtime_checkable
class Record(Protocol):
    """A dict, or one row of a frame."""

    def items(self) -> Sequence[tuple[object, object]]: ...


def patterns_from(rows: object, encoding: Encoding) -> Matrix:
    """Columns with names are matched by name. Bare numbers that fit are patterns already."""
    unit_names = list(unit_names_of(encoding.inputs))
    named = named_columns(rows)
    if named is None:
        table = bare_table(rows, is_one_column=len(unit_names) == 1)
        if table.shape[1] == len(unit_names) and table.dtype.kind in NUMERIC:
            return validation.matrix(table, "patterns")
        named = [(f"column {k}", cells) for k, cells in enumerate(table.T)]
    names = [name for name, _ in named]
    if names == unit_names and len(names) > len(encoding.inputs):  # with its categories as 0 and 1
        return validation.matrix(rows, "patterns")
    return matrix_from([named[k][1] for k in encoding.places(names)], encoding.inputs, encoding)


def matrix_from(cells: Sequence[ArrayLike], fields: Sequence[Field], encoding: Encoding) -> Matrix:
    """From a column of values for each field."""
    columns = [column_of(np.asarray(each), field, encoding) for each, field in zip(cells, fields)]
    lengths = sorted({len(column.numbers) for column in columns})
    if len(lengths) > 1:
        raise ValueError(f"The columns differ in length: from {lengths[0]} to {lengths[-1]}.")
    lines = range(lengths[0]) if lengths[0] > 1 else None
    matrix = encode_columns(fields, columns, lines)
    for field, block in zip(fields, blocks(fields, matrix)):
        gaps = np.flatnonzero(np.isnan(block[:, 0]))
        if len(gaps):
            raise ValueError(f"“{field.name}” has no value{in_row(int(gaps[0]), lines)}.")
    return validation.matrix(matrix, "patterns")


def column_of(cells: Cells, field: Field, encoding: Encoding) -> Column:
    if cells.ndim != 1 or not len(cells):
        raise ValueError(f"“{field.name}” must be one column, with one value or more.")
    if cells.dtype.kind == "M":  # dates, which would otherwise be listed in nanoseconds
        cells = cells.astype("datetime64[s]")
    if cells.dtype.kind in NUMERIC and not (field.categories or field.dates):
        numbers = cells.astype(float)
        column = Column(field.name, [""] * len(cells), numbers, np.isnan(numbers))
    else:
        values = cells.tolist()
        texts = ["" if value is None else str(value) for value in values]
        mark, _ = decimal_mark(texts[:5000])
        are_all_text = all(isinstance(value, str) for value in values)
        column = Column.of(field.name, texts, mark or (encoding.decimal if are_all_text else "."))
    return column.with_missing(encoding.missing)


def named_columns(rows: object) -> list[tuple[str, Cells]] | None:
    """None if they have no names."""
    if isinstance(rows, np.ndarray):
        return None
    if isinstance(rows, Frame):
        return [(str(name), np.asarray(rows[name])) for name in rows.columns]
    if has_names(rows) and isinstance(rows, Record):
        return [(str(name), np.atleast_1d(np.asarray(value))) for name, value in rows.items()]
    if isinstance(rows, list | tuple) and rows and all(map(has_names, rows)):
        names = dict.fromkeys(name for row in rows for name, _ in row.items())
        return [(name, np.array([row.get(name) for row in rows], object)) for name in names]
    return None


def has_names(row: object) -> bool:
    """A frame's column has items too, but they are numbered."""
    return isinstance(row, Record) and all(isinstance(name, str) for name, _ in row.items())


def bare_table(rows: object, *, is_one_column: bool) -> Cells:
    """Numbers if it can be; and if it is flat, one pattern on its own."""
    table: Cells
    try:
        table = validation.matrix(rows, "patterns")
    except ValueError:
        table = np.array(rows, dtype=object)
        if table.ndim not in (1, 2) or not any(isinstance(cell, str) for cell in table.flat):
            raise
    if np.asarray(rows).ndim == 1:
        return table.reshape((-1, 1) if is_one_column else (1, -1))
    return table
