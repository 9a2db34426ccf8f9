"""What a column is good for, judged by its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..engine.columns import Column, essence
from ..engine.matrices import Flags, Matrix, is_binary

NUMBER, CATEGORIES, LEFT_OUT = ROLES = "number", "categories", "left out"
MOST_CATEGORIES, A_FEW, NEARLY_ALL = 50, 12, 0.9
COUNTS, CODES = "it counts the rows", "its long numbers nearly all differ, as codes do"
DATE = re.compile(r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)")
ID_NAME = re.compile(r"(?i:(.*[ _.])?(id|no\.?|nr)|index|#|row)|.*[a-z]I[dD]")


class Role(NamedTuple):
    name: str
    reason: str
    width: int = 1  # the units that it takes


def role_of_input(column: Column, lines: Sequence[int], is_first: bool = False) -> Role:
    """A column is left out if it would tell the rows apart, and no more."""
    n, words = np.count_nonzero(~column.missing), column.words
    if not len(words):
        return _role_of_numbers(column.name, column.numbers[~column.missing], is_first)
    if all(DATE.match(column.cells[k]) for k in words[:20]) and not column.is_mostly_numbers:
        return Role(LEFT_OUT, "it holds dates or times")
    different = len(categories_of(column, ~column.missing))
    if column.is_mostly_numbers:
        odd_cell = f"row {lines[words[0]]} has “{column.cells[words[0]][:40]}” among its numbers"
        if different > min(A_FEW, n / 2):
            return Role(LEFT_OUT, odd_cell)
        return Role(CATEGORIES, f"it has only {different} values, and {odd_cell}", different)
    if different == 1:
        return Role(LEFT_OUT, "it is the same in every row")
    if different >= NEARLY_ALL * n:
        return Role(LEFT_OUT, "it labels the rows")
    if different > MOST_CATEGORIES:
        return Role(LEFT_OUT, f"it has {different:,} different texts")
    return Role(CATEGORIES, f"it has {different} different texts", different)


def _role_of_numbers(name: str, numbers: Matrix, is_first: bool) -> Role:
    values, n = np.unique(numbers), len(numbers)
    if (values == values.round()).all() and len(values) >= NEARLY_ALL * n and n > 2:
        if ID_NAME.fullmatch(name) or (n >= 10 and np.mean(np.diff(values) == 1) >= 0.75):
            return Role(LEFT_OUT, COUNTS)
        # Populations are long too, but differ more in length; and prices are rounder.
        short, long = np.quantile(values, [0.1, 0.9])
        are_alike = is_first or long < 10 * short
        if n >= 10 and long >= 1e6 and are_alike and np.mean(values % 100 == 0) < 0.5:
            return Role(LEFT_OUT, CODES)
    return Role(NUMBER, "it holds numbers")


def role_of_target(column: Column, lines: Sequence[int], is_alone: bool) -> Role:
    if len(column.words):
        role = role_of_input(column, lines)
        if role.name == CATEGORIES or not column.is_mostly_numbers:
            return Role(CATEGORIES, "it holds text")
    numbers = column.numbers[~np.isnan(column.numbers)]
    if is_alone and len(np.unique(numbers)) == 2 < len(numbers) and not is_binary(numbers):
        return Role(CATEGORIES, "it has only two values")
    return Role(NUMBER, "it holds numbers")


def categories_of(column: Column, rows: Flags) -> list[str]:
    """Each as it is first spelt. Numbers are in order, and then words, whatever their case."""
    names, which = column.spellings
    present, first = np.unique(which[rows], return_index=True)
    numbers = np.nan_to_num(column.numbers[rows][first], nan=np.inf).tolist()
    found: dict[str, tuple[float, str, str]] = {}
    for k, number in zip(present.tolist(), numbers):
        found.setdefault(essence(names[k]), (number, names[k].casefold(), names[k]))
    return [name for _, _, name in sorted(found.values())]
