"""Rows as a program holds them (a data frame, dicts or lists), turned into patterns."""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import checks
from .columns import Column, decimal_mark
from .encoding import Encoding, Field, blocks, encoded, in_row, unit_names_of
from .matrices import Matrix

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
            return checks.matrix(table, "patterns")
        named = [(f"column {k}", cells) for k, cells in enumerate(table.T)]
    names = [name for name, _ in named]
    if names == unit_names and len(names) > len(encoding.inputs):  # with its categories as 0 and 1
        return checks.matrix(rows, "patterns")
    return matrix_from([named[k][1] for k in encoding.places(names)], encoding.inputs, encoding)


def matrix_from(cells: Sequence[ArrayLike], fields: Sequence[Field], encoding: Encoding) -> Matrix:
    """From a column of values for each field."""
    columns = [column_of(np.asarray(each), field, encoding) for each, field in zip(cells, fields)]
    lengths = sorted({len(column.numbers) for column in columns})
    if len(lengths) > 1:
        raise ValueError(f"The columns differ in length: from {lengths[0]} to {lengths[-1]}.")
    lines = range(lengths[0]) if lengths[0] > 1 else None
    matrix = encoded(fields, columns, lines)
    for field, block in zip(fields, blocks(fields, matrix)):
        gaps = np.flatnonzero(np.isnan(block[:, 0]))
        if len(gaps):
            raise ValueError(f"“{field.name}” has no value{in_row(int(gaps[0]), lines)}.")
    return checks.matrix(matrix, "patterns")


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
        table = checks.matrix(rows, "patterns")
    except ValueError:
        table = np.array(rows, dtype=object)
        if table.ndim not in (1, 2) or not any(isinstance(cell, str) for cell in table.flat):
            raise
    if np.asarray(rows).ndim == 1:
        return table.reshape((-1, 1) if is_one_column else (1, -1))
    return table
