"""Records how a table's columns became a network's units, and encodes new rows in the same way.

Start with `Field` and `Encoding`. `encode_rows` accepts data frames (`Frame`), dicts (`Record`),
lists and arrays. A "unit" is a neuron, except in `.unit`, which is a unit of measurement.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import validation
from ..formatting import FRACTION, LONGEST_NAME, count, listed
from ..matrices import Matrix
from .columns import SAMPLE_CELLS, Column, Dates, category_key, clean_text, decimal_mark

MISSING_CATEGORY = "(missing)"  # When gaps are filled, a missing cell gets this category.
DEFAULT_COLUMN_NAME = re.compile(r"column \d+")  # A table without a header gets such names.
NUMERIC_KINDS = "biuf"  # These are numpy's codes for bool, int, unsigned int and float.
UNIT_FACTORS = {(FRACTION, "%"): 100.0, ("%", FRACTION): 0.01}  # Each is for units (from, to).

ColumnValues = Matrix | list[str]  # Categories and dates are strings.
AnyArray = NDArray[np.generic]
Rows = ArrayLike | Mapping[str, object] | Sequence[Mapping[str, object]] | Sequence[object]


class Field(NamedTuple):
    """The encoding of one column: one unit for a number, or one-hot units for categories."""

    name: str
    categories: tuple[str, ...] = ()  # A column of numbers or dates has none.
    fill: float | None = None  # This replaces a missing number. With None, a gap stays NaN.
    unit: str = ""  # This is a unit of measurement, such as kg or %.
    dates: Dates | None = None  # A date is encoded as the days since the column's first date.

    def numbers_in(self, column: Column) -> Matrix:
        if self.dates:
            return self.dates.days(column)
        return column.numbers * UNIT_FACTORS.get((column.unit, self.unit), 1.0)

    def encode(self, column: Column) -> Matrix:
        """Return a matrix of rows × units, with NaN for a cell that cannot be encoded."""
        if not self.categories:
            fill = np.nan if self.fill is None else self.fill
            numbers = self.numbers_in(column)
            return np.where(np.isnan(numbers), fill, numbers)[:, None]
        names, indices = column.as_categories
        index_of = {category_key(category): k for k, category in enumerate(self.categories)}
        unit_of_name = [index_of.get(category_key(name), np.nan) for name in names]
        hot = np.array(unit_of_name, float)[indices]  # Each row's unit that is 1, or else NaN.
        hot[np.isnan(hot) & column.missing] = index_of.get(MISSING_CATEGORY, np.nan)
        one_hot = hot[:, None] == np.arange(len(self.categories))
        with_gaps: Matrix = np.where(np.isnan(hot)[:, None], np.nan, one_hot)
        return with_gaps

    def check(self, column: Column, encoded: Matrix, lines: Sequence[int] | None) -> None:
        """Refuse a cell that is neither missing nor the kind of value that this field encodes."""
        is_same_unit = column.unit in ("", FRACTION, self.unit)
        if self.categories:
            bad_rows = np.flatnonzero(np.isnan(encoded[:, 0]) & ~column.missing)
            why = f"which the network has never seen. It knows {listed(self.categories)}"
        elif self.dates:
            bad_rows = np.flatnonzero(np.isnan(self.numbers_in(column)) & ~column.missing)
            why = "which is not a date such as 2024-01-31"
        elif not is_same_unit and (column.unit, self.unit) not in UNIT_FACTORS:
            bad_rows = np.flatnonzero(~column.missing)
            why = f"but the network learnt it in {self.unit or 'plain numbers'}"
        else:
            bad_rows, why = column.word_rows, "which is not a number"
        if len(bad_rows):
            row = int(bad_rows[0])
            cell = column.cells[row][:LONGEST_NAME]
            raise ValueError(f"“{self.name}” has “{cell}”{_in_row(row, lines)}, {why}.")


class Encoding(NamedTuple):
    """The encoding of a whole table, which a dataset and a trained network both remember."""

    inputs: tuple[Field, ...]
    targets: tuple[Field, ...]
    columns: tuple[str, ...]  # These are all of the table's columns in order, even unused ones.
    named: bool = True  # This is False if the columns were only numbered.
    decimal: str = "."  # This is the decimal mark.
    missing: tuple[str, ...] = ()  # These are the table's own codes for a missing cell.

    @property
    def classes(self) -> list[str] | None:
        """The target's categories, or None unless the target is one column of categories."""
        if len(self.targets) > 1:
            return None
        return list(self.targets[0].categories) or None

    @property
    def outputs(self) -> list[Field]:
        """One field for each output unit."""
        names = unit_names_of(self.targets)
        if len(names) == len(self.targets):
            return list(self.targets)
        return [Field(name) for name in names]

    @property
    def class_names(self) -> list[str]:
        """The names of the classes, which are "0" and "1" for a single binary target."""
        names = self.classes or list(unit_names_of(self.targets))
        return names if len(names) > 1 else ["0", "1"]

    def places(self, column_names: Sequence[str]) -> list[int]:
        """Find each input among the columns of new rows: by name if possible, or else by order."""
        inputs, names = [field.name for field in self.inputs], unique_names(column_names)
        positions = [position_of_name(name, names) for name in inputs]
        has_header = not all(map(DEFAULT_COLUMN_NAME.fullmatch, names))
        if has_header and -1 not in positions:
            return positions
        has_real_names = has_header and not all(map(str.isdigit, names))
        if has_real_names and self.named:
            lacking = [name for name, position in zip(inputs, positions) if position == -1]
            raise ValueError(
                f"The network needs {'a column' if len(lacking) == 1 else 'the columns'} "
                f"{listed(lacking)}. The rows that it was given have {listed(names)}."
            )
        # Unnamed rows may hold the inputs alone, or the table's columns with or without targets.
        targets = [field.name for field in self.targets]
        without_targets = [name for name in self.columns if name in inputs or name not in targets]
        for layout in (inputs, without_targets, self.columns):
            if len(layout) == len(names):
                return [layout.index(name) for name in inputs]
        which = f" ({listed(inputs)})" if self.named else ""
        raise ValueError(
            f"The shapes do not match: the network takes {count(len(inputs), 'input')}{which}, "
            f"but the patterns have {len(names)}."
        )


@runtime_checkable
class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def columns(self) -> Sequence[object]: ...

    def __getitem__(self, name: object) -> ArrayLike: ...


@runtime_checkable
class Record(Protocol):
    """A dict, or one row of a data frame."""

    def items(self) -> Sequence[tuple[object, object]]: ...


def encode_rows(rows: object, encoding: Encoding) -> Matrix:
    """Encode new rows as examples. Unnamed numbers of the right width count as already encoded."""
    unit_names = list(unit_names_of(encoding.inputs))
    named = _named_columns(rows)
    if named is None:
        table = _unnamed_table(rows, is_one_column=len(unit_names) == 1)
        if table.shape[1] == len(unit_names) and table.dtype.kind in NUMERIC_KINDS:
            return validation.matrix(table, "patterns")
        named = [(f"column {k}", cells) for k, cells in enumerate(table.T)]
    names = [name for name, _ in named]
    if names == unit_names and len(names) > len(encoding.inputs):  # The rows are already one-hot.
        return validation.matrix(rows, "patterns")
    columns = [cells for _, cells in named]
    return encode_values([columns[k] for k in encoding.places(names)], encoding.inputs, encoding)


def encode_values(
    values: Sequence[ArrayLike], fields: Sequence[Field], encoding: Encoding
) -> Matrix:
    """Encode one column of values for each field, and refuse any gap that the field cannot fill."""
    columns = [_to_column(cells, field, encoding) for cells, field in zip(values, fields)]
    lengths = sorted({len(column.numbers) for column in columns})
    if len(lengths) > 1:
        raise ValueError(f"The columns differ in length: from {lengths[0]} to {lengths[-1]}.")
    lines = range(lengths[0]) if lengths[0] > 1 else None  # A single row needs no number.
    matrix = encode_columns(fields, columns, lines)
    for field, block in zip(fields, split_by_field(fields, matrix)):
        gaps = np.flatnonzero(np.isnan(block[:, 0]))
        if len(gaps):
            raise ValueError(f"“{field.name}” has no value{_in_row(int(gaps[0]), lines)}.")
    return validation.matrix(matrix, "patterns")


def encode_columns(
    fields: Sequence[Field], columns: Sequence[Column], lines: Sequence[int] | None
) -> Matrix:
    """Check and encode parsed columns. An unfilled gap is NaN. `lines` numbers the rows."""
    parts = [field.encode(column) for field, column in zip(fields, columns)]
    for field, column, part in zip(fields, columns, parts):
        field.check(column, part, lines)
    return np.hstack(parts)


def decode_columns(fields: Sequence[Field], matrix: Matrix) -> list[ColumnValues]:
    """Undo the encoding, and return one column of values for each field."""
    columns: list[ColumnValues] = []
    for field, block in zip(fields, split_by_field(fields, matrix)):
        if field.categories:
            columns.append([field.categories[k] for k in block.argmax(axis=1).tolist()])
        elif field.dates:
            columns.append([field.dates.text(days) for days in block[:, 0].tolist()])
        else:
            columns.append(block[:, 0])
    return columns


def decode_for_fields(
    fields: Sequence[Field], matrix: Matrix, positions: Sequence[int], wanted: Sequence[Field]
) -> list[ColumnValues]:
    """Decode the columns at these positions, in the units of measurement of the wanted fields."""
    columns, chosen = decode_columns(fields, matrix), []
    for k, field in zip(positions, wanted):
        values = columns[k]
        if not isinstance(values, list):  # Only numbers have a unit of measurement.
            values = values * UNIT_FACTORS.get((fields[k].unit, field.unit), 1.0)
        chosen.append(values)
    return chosen


def split_by_field(fields: Sequence[Field], matrix: Matrix) -> list[Matrix]:
    ends = np.cumsum([len(field.categories) or 1 for field in fields])
    return np.split(matrix, ends[:-1], axis=1)


@lru_cache(maxsize=32)
def numeric_encoding(inputs: tuple[str, ...], targets: tuple[str, ...], classes: bool) -> Encoding:
    """Make the encoding for data that were given as numbers, and not read from a table."""
    names = tuple(unique_names(inputs))
    outputs = (Field("class", targets),) if classes else tuple(map(Field, targets))
    numbered = all(name in (f"x{k + 1}", str(k), f"column {k}") for k, name in enumerate(names))
    return Encoding(tuple(map(Field, names)), outputs, names, named=not numbered)


def unit_names_of(fields: Sequence[Field]) -> tuple[str, ...]:
    """Name the network's units: "age" for a number, or "colour=red" for each category."""
    names: list[str] = []
    for field in fields:
        names += [f"{field.name}={category}" for category in field.categories] or [field.name]
    return tuple(names)


def position_of_name(name: str, names: Sequence[str]) -> int:
    """Return a name's position, or -1. Without an exact match, case and spacing are ignored."""
    if name in names:
        return names.index(name)
    alike = [k for k, other in enumerate(names) if clean_text(other).casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else -1


def unique_names(names: Sequence[str]) -> list[str]:
    """Rename a second column called "a" to "a.1", as pandas does."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        unique.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return unique


def _in_row(row: int, lines: Sequence[int] | None) -> str:
    return "" if lines is None else f" in row {lines[row]}"


def _to_column(given: ArrayLike, field: Field, encoding: Encoding) -> Column:
    cells = np.asarray(given)
    if cells.ndim != 1 or not len(cells):
        raise ValueError(f"“{field.name}” must be one column, with one value or more.")
    if cells.dtype.kind == "M":  # `tolist` would give numpy's dates as counts of nanoseconds.
        cells = cells.astype("datetime64[s]")
    if cells.dtype.kind in NUMERIC_KINDS and not (field.categories or field.dates):
        numbers = cells.astype(float)
        column = Column(field.name, [""] * len(cells), numbers, np.isnan(numbers))
    else:
        values = cells.tolist()
        texts = ["" if value is None else str(value) for value in values]
        mark, _ = decimal_mark(texts[:SAMPLE_CELLS])
        are_all_text = all(isinstance(value, str) for value in values)
        usual_mark = encoding.decimal if are_all_text else "."  # `str` writes floats with a point.
        column = Column.of(field.name, texts, mark or usual_mark)
    return column.with_missing(encoding.missing)


def _named_columns(rows: object) -> list[tuple[str, AnyArray]] | None:
    """Return each column's name and values, or None if the rows do not name their columns."""
    if isinstance(rows, np.ndarray):
        return None
    if isinstance(rows, Frame):
        return [(str(name), np.asarray(rows[name])) for name in rows.columns]
    if _has_names(rows) and isinstance(rows, Record):
        return [(str(name), np.atleast_1d(np.asarray(value))) for name, value in rows.items()]
    if isinstance(rows, list | tuple) and rows and all(map(_has_names, rows)):
        names = dict.fromkeys(name for row in rows for name, _ in row.items())
        return [(name, np.array([row.get(name) for row in rows], object)) for name in names]
    return None


def _has_names(row: object) -> bool:
    """Whether this is a row with named values. A frame's column has `items` too, but numbered."""
    return isinstance(row, Record) and all(isinstance(name, str) for name, _ in row.items())


def _unnamed_table(rows: object, *, is_one_column: bool) -> AnyArray:
    """Make a 2-D array, of numbers if possible. A flat list is one column or else one example."""
    table: AnyArray
    try:
        table = validation.matrix(rows, "patterns")
    except ValueError:
        table = np.array(rows, dtype=object)
        if table.ndim not in (1, 2) or not any(isinstance(cell, str) for cell in table.flat):
            raise
    if np.asarray(rows).ndim == 1:
        return table.reshape((-1, 1) if is_one_column else (1, -1))
    return table
