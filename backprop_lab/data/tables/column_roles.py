"""Proposes a role for each column from its values: a number, categories, or left out.

What the values cannot settle becomes an `OpenQuestion` for the user.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.inputs.columns import Column, category_key, clean_text
from ...engine.matrices import Flags, is_binary

NUMBER, CATEGORIES, LEFT_OUT = ROLES = "number", "categories", "left out"
MAX_CATEGORIES, FEW_CATEGORIES = 50, 12
NEARLY_ALL = 0.9  # A column identifies the rows if this share of its cells are distinct.
TYPO_SHARE = 0.1  # Among numbers, words count as typos if they are at most this share.
IS_COUNTER, IS_IDENTIFIER = "it counts the rows", "it identifies the rows"
IS_DECLARED = "the file declares its categories"
LIKE_A_DATE = re.compile(r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)")
ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|no\.?|nr|code)|.+[ _.-]number|index|#|row)|.*[a-z](I[dD]|No|Code|Number)"
)
LIKE_A_MISSING_CODE = re.compile(r"-\d+|99+\d?")

# Such a function writes an option as the user gives it: in Python, the terminal or the app.
OptionFormat = Callable[[str, object], str]


class Role(NamedTuple):
    """How a column is used, with the reason that is shown to the user."""

    name: str
    reason: str
    width: int = 1  # The column needs this many input units.


def role_of_input(column: Column, lines: Sequence[int]) -> Role:
    """Leave out a column that only identifies the rows, since a network would memorise it."""
    n, words = np.count_nonzero(~column.missing), column.word_rows
    if not len(words) and not column.is_nominal:
        return _role_of_numbers(column)
    distinct = len(categories_of(column, ~column.missing))
    if column.is_mostly_numbers and not column.is_nominal:
        odd_cell = f"row {lines[words[0]]} has “{column.cells[words[0]][:40]}” among its numbers"
        has_few_values = distinct <= min(FEW_CATEGORIES, n / 2)
        # In a column such as 0, 1, 2 and 3+, a repeated word is a value and not a typo.
        has_word_as_value = has_few_values and len({column.cells[k] for k in words}) < len(words)
        if len(words) <= max(2, TYPO_SHARE * n) and not has_word_as_value:
            return _role_of_numbers(column)
        if has_few_values:
            return Role(CATEGORIES, f"it has only {distinct} values, and {odd_cell}", distinct)
        return Role(LEFT_OUT, odd_cell)
    if not column.is_nominal and all(LIKE_A_DATE.match(column.cells[k]) for k in words[:20]):
        return Role(LEFT_OUT, "it holds dates or times")
    if distinct <= 1:
        return Role(LEFT_OUT, "it is the same in every row")
    if distinct >= NEARLY_ALL * n:
        return Role(LEFT_OUT, "it labels the rows")
    if distinct > MAX_CATEGORIES:
        return Role(LEFT_OUT, f"it has {distinct:,} different texts")
    if column.is_nominal:
        return Role(CATEGORIES, IS_DECLARED, distinct)
    return Role(CATEGORIES, f"it has {distinct} different texts", distinct)


def _role_of_numbers(column: Column) -> Role:
    """Distinct whole numbers may be ages or incomes, so an identifier needs more evidence."""
    values, n = np.unique(column.valid_numbers), len(column.valid_numbers)
    if (values == values.round()).all() and len(values) >= NEARLY_ALL * n and n > 2:
        if ID_NAME.fullmatch(column.name):
            return Role(LEFT_OUT, IS_IDENTIFIER)
        mostly_consecutive = np.mean(np.diff(values) == 1) >= 0.75
        if n >= 10 and values[0] in (0, 1) and mostly_consecutive:
            return Role(LEFT_OUT, IS_COUNTER)
        # A file without a header has no names to judge by, and often begins with a long code.
        if n >= 10 and column.name == "column 0" and np.quantile(values, 0.9) >= 1e6:
            return Role(LEFT_OUT, IS_IDENTIFIER)
    return Role(NUMBER, "it holds numbers")


def role_of_target(column: Column, lines: Sequence[int], is_alone: bool) -> Role:
    if column.is_nominal:
        return Role(CATEGORIES, IS_DECLARED)
    if len(column.word_rows):
        role = role_of_input(column, lines)
        if role.name == CATEGORIES or not column.is_mostly_numbers:
            return Role(CATEGORIES, "it holds text")
    numbers = column.valid_numbers
    has_two_values = len(np.unique(numbers)) == 2 and len(numbers) > 2
    if is_alone and has_two_values and not is_binary(numbers):
        return Role(CATEGORIES, "it has only two values")
    return Role(NUMBER, "it holds numbers")


def categories_of(column: Column, rows: Flags) -> list[str]:
    """List the categories in these rows, as first spelt: numbers in order, and then words."""
    names, indices = column.as_categories
    present, first = np.unique(indices[rows], return_index=True)
    numbers = np.nan_to_num(column.numbers[rows][first], nan=np.inf).tolist()
    found: dict[str, tuple[float, str, str]] = {}
    for k, number in zip(present.tolist(), numbers):
        found.setdefault(category_key(names[k]), (number, names[k].casefold(), names[k]))
    return [name for _, _, name in sorted(found.values())]


class OpenQuestion(NamedTuple):
    """A question about a table that the user answers with an option of `read_table`."""

    text: str
    option: str
    answers: tuple[object, ...]  # These are values of the option, and the first one means yes.
    is_likely: bool = True  # An unlikely question is only a checkbox in the app, and not a note.

    def with_instructions(self, format_option: OptionFormat) -> str:
        ways = dict.fromkeys(format_option(self.option, answer) for answer in self.answers)
        return f"{self.text} Say so with {' or '.join(ways)}."


def as_keyword(option: str, answer: object) -> str:
    return f"{option}={answer!r}"


class AmbiguousTable(ValueError):
    """The table cannot be read until the question is answered."""

    def __init__(self, question: OpenQuestion) -> None:
        super().__init__(question.with_instructions(as_keyword))
        self.question = question


def questions_about(column: Column, is_the_target: bool) -> Iterator[OpenQuestion]:
    """Ask whether NA is a category, a target's numbers are classes, or an outlier is a gap."""
    name = f"“{column.name}”"
    if column.is_nominal:
        return
    if not column.is_mostly_numbers:
        gaps = {clean_text(column.cells[row]) for row in np.flatnonzero(column.missing).tolist()}
        among_codes = column.cells[column.word_rows[0]].isupper()  # NA may be a region, like EU.
        for word in sorted(filter(str.isalpha, gaps)):
            text = f"“{word}” in {name} is taken as missing. Is it a category?"
            yield OpenQuestion(text, "not_missing", ([word],), is_the_target or among_codes)
        return
    values, counts = np.unique(column.valid_numbers, return_counts=True)
    if is_the_target and 1 < len(values) <= MAX_CATEGORIES and not is_binary(values):
        are_few = len(values) <= min(FEW_CATEGORIES, counts.sum() / 2) and (values % 1 == 0).all()
        text = f"{name} has {len(values)} different values, from {values[0]:g} to {values[-1]:g}."
        yield OpenQuestion(f"{text} Are they classes?", "classes", (True,), bool(are_few))
    if len(values) <= 5:
        return
    # A code for a gap, such as -200 or 999, would be the smallest or the largest value.
    for end, others in ((0, values[1:]), (-1, values[:-1])):
        code, times = float(values[end]), counts[end]
        is_far = np.abs(others - code).min() > np.ptp(others)
        if is_far and times >= 3 and LIKE_A_MISSING_CODE.fullmatch(f"{code:.15g}"):
            text = f"{name} has {code:.0f} in {times:,} rows, far from its other values."
            text += " Is that a code for “missing”?"
            yield OpenQuestion(text, "missing", ([f"{code:.0f}"],))
