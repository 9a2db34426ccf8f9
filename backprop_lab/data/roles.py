"""What a column is good for, judged by its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..engine.columns import Column, essence
from ..engine.matrices import Flags, is_binary

NUMBER, CATEGORIES, LEFT_OUT = ROLES = "number", "categories", "left out"
MOST_CATEGORIES, A_FEW, NEARLY_ALL = 50, 12, 0.9
TYPO_SHARE = 0.1  # of a column of numbers, up to this much can be words that are taken as gaps
COUNTS, CODES = "it counts the rows", "it identifies the rows"
DECLARED = "the file declares its categories"
DATE = re.compile(r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)")
ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|no\.?|nr|code)|.+[ _.-]number|index|#|row)|.*[a-z](I[dD]|No|Code|Number)"
)


class Role(NamedTuple):
    name: str
    reason: str
    width: int = 1  # the units that it takes


def role_of_input(column: Column, lines: Sequence[int]) -> Role:
    """A column is left out if it would tell the rows apart, and no more."""
    n, words = np.count_nonzero(~column.missing), column.words
    if not len(words) and not column.is_nominal:
        return _role_of_numbers(column)
    different = len(categories_of(column, ~column.missing))
    if column.is_mostly_numbers and not column.is_nominal:
        odd_cell = f"row {lines[words[0]]} has “{column.cells[words[0]][:40]}” among its numbers"
        has_few_values = different <= min(A_FEW, n / 2)
        # In a column such as 0, 1, 2 and 3+, a word that comes again is a value, and not a typo.
        has_word_as_value = has_few_values and len({column.cells[k] for k in words}) < len(words)
        if len(words) <= max(2, TYPO_SHARE * n) and not has_word_as_value:
            return _role_of_numbers(column)
        if has_few_values:
            return Role(CATEGORIES, f"it has only {different} values, and {odd_cell}", different)
        return Role(LEFT_OUT, odd_cell)
    if not column.is_nominal and all(DATE.match(column.cells[k]) for k in words[:20]):
        return Role(LEFT_OUT, "it holds dates or times")
    if different <= 1:
        return Role(LEFT_OUT, "it is the same in every row")
    if different >= NEARLY_ALL * n:
        return Role(LEFT_OUT, "it labels the rows")
    if different > MOST_CATEGORIES:
        return Role(LEFT_OUT, f"it has {different:,} different texts")
    if column.is_nominal:
        return Role(CATEGORIES, DECLARED, different)
    return Role(CATEGORIES, f"it has {different} different texts", different)


def _role_of_numbers(column: Column) -> Role:
    """Whole numbers that nearly all differ may be ages or populations, so that is not enough."""
    numbers = column.numbers[~np.isnan(column.numbers)]
    values, n = np.unique(numbers), len(numbers)
    if (values == values.round()).all() and len(values) >= NEARLY_ALL * n and n > 2:
        if ID_NAME.fullmatch(column.name):
            return Role(LEFT_OUT, CODES)
        if n >= 10 and values[0] in (0, 1) and np.mean(np.diff(values) == 1) >= 0.75:
            return Role(LEFT_OUT, COUNTS)
        # With no header there is no name to go by, and such files often begin with a long code.
        if n >= 10 and column.name == "column 0" and np.quantile(values, 0.9) >= 1e6:
            return Role(LEFT_OUT, CODES)
    return Role(NUMBER, "it holds numbers")


def role_of_target(column: Column, lines: Sequence[int], is_alone: bool) -> Role:
    if column.is_nominal:
        return Role(CATEGORIES, DECLARED)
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
