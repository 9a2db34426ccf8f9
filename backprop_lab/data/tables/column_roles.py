"""Proposes a role for each column from its values: a number, categories, or left out.

What the values cannot settle becomes an `OpenQuestion` for the user, or raises `AmbiguousTable` if
reading cannot go on. A "word" is a cell that is neither a number nor missing, and a "nominal"
column is one that the file declares to hold categories. All the thresholds are rules of thumb.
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
# Other files recognise a Role by these reasons.
IS_COUNTER, IS_IDENTIFIER = "it counts the rows", "it identifies the rows"
IS_DECLARED = "the file declares its categories"
LIKE_A_DATE = re.compile(r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)")
# This matches headings such as "id", "Order no." and "CustomerID".
ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|no\.?|nr|code)|.+[ _.-]number|index|#|row)|.*[a-z](I[dD]|No|Code|Number)"
)
LIKE_A_MISSING_CODE = re.compile(r"-\d+|99+\d?")

# Such a function writes an option as the user gives it: in Python, the terminal or the app.
OptionFormat = Callable[[str, object], str]


class Role(NamedTuple):
    """How a column is used, with the reason that is shown to the user."""

    name: str  # It is one of ROLES.
    reason: str
    width: int = 1  # The column needs this many input units.


def role_of_input(column: Column, lines: Sequence[int]) -> Role:
    """Leave out a column that only identifies the rows, since a network would memorise it."""
    n, word_rows = np.count_nonzero(~column.missing), column.word_rows
    if not len(word_rows) and not column.is_nominal:
        return _role_of_numbers(column)
    n_distinct = len(categories_of(column, ~column.missing))
    if column.is_mostly_numbers and not column.is_nominal:
        row = word_rows[0]
        odd_cell = f"row {lines[row]} has “{column.cells[row][:40]}” among its numbers"
        has_few_values = n_distinct <= min(FEW_CATEGORIES, n / 2)
        # In a column such as 0, 1, 2 and 3+, a repeated word is a value and not a typo.
        repeats_a_word = len({column.cells[k] for k in word_rows}) < len(word_rows)
        has_word_as_value = has_few_values and repeats_a_word
        if len(word_rows) <= max(2, TYPO_SHARE * n) and not has_word_as_value:
            return _role_of_numbers(column)
        if has_few_values:
            return Role(CATEGORIES, f"it has only {n_distinct} values, and {odd_cell}", n_distinct)
        return Role(LEFT_OUT, odd_cell)
    if not column.is_nominal and all(LIKE_A_DATE.match(column.cells[k]) for k in word_rows[:20]):
        return Role(LEFT_OUT, "it holds dates or times")
    if n_distinct <= 1:
        return Role(LEFT_OUT, "it is the same in every row")
    if n_distinct >= NEARLY_ALL * n:
        return Role(LEFT_OUT, "it labels the rows")
    if n_distinct > MAX_CATEGORIES:
        return Role(LEFT_OUT, f"it has {n_distinct:,} different texts")
    if column.is_nominal:
        return Role(CATEGORIES, IS_DECLARED, n_distinct)
    return Role(CATEGORIES, f"it has {n_distinct} different texts", n_distinct)


def _role_of_numbers(column: Column) -> Role:
    """Distinct whole numbers may be ages or incomes, so an identifier needs more evidence."""
    values, n = np.unique(column.valid_numbers), len(column.valid_numbers)
    are_distinct_integers = (values == values.round()).all() and len(values) >= NEARLY_ALL * n
    if are_distinct_integers and n > 2:
        if ID_NAME.fullmatch(column.name):
            return Role(LEFT_OUT, IS_IDENTIFIER)
        counts_up = values[0] in (0, 1) and np.mean(np.diff(values) == 1) >= 0.75
        if n >= 10 and counts_up:
            return Role(LEFT_OUT, IS_COUNTER)
        # A file without a header has no names to judge by, and often begins with a long code.
        is_leading_code = column.name == "column 0" and np.quantile(values, 0.9) >= 1e6
        if n >= 10 and is_leading_code:
            return Role(LEFT_OUT, IS_IDENTIFIER)
    return Role(NUMBER, "it holds numbers")


def role_of_target(column: Column, lines: Sequence[int], is_only_target: bool) -> Role:
    if column.is_nominal:
        return Role(CATEGORIES, IS_DECLARED)
    if len(column.word_rows):
        role = role_of_input(column, lines)
        if role.name == CATEGORIES or not column.is_mostly_numbers:
            return Role(CATEGORIES, "it holds text")
    numbers = column.valid_numbers
    has_two_values = len(np.unique(numbers)) == 2 and len(numbers) > 2
    if is_only_target and has_two_values and not is_binary(numbers):
        return Role(CATEGORIES, "it has only two values")
    return Role(NUMBER, "it holds numbers")


def categories_of(column: Column, rows: Flags) -> list[str]:
    """List the categories in these rows, as first spelt: numbers in order, and then words."""
    names, indices = column.as_categories
    present, first = np.unique(indices[rows], return_index=True)
    numbers = np.nan_to_num(column.numbers[rows][first], nan=np.inf).tolist()
    found: dict[str, tuple[float, str, str]] = {}  # Each value is two sort keys and a name.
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
        spellings = dict.fromkeys(format_option(self.option, answer) for answer in self.answers)
        return f"{self.text} Say so with {' or '.join(spellings)}."


def as_keyword(option: str, answer: object) -> str:
    return f"{option}={answer!r}"


class AmbiguousTable(ValueError):
    """The table cannot be read until the question is answered."""

    def __init__(self, question: OpenQuestion) -> None:
        super().__init__(question.with_instructions(as_keyword))
        self.question = question


def questions_about(column: Column, is_only_target: bool) -> Iterator[OpenQuestion]:
    """Ask if NA is a category, a target's numbers are classes, or an outlier means missing."""
    name = f"“{column.name}”"
    if column.is_nominal:
        return
    if not column.is_mostly_numbers:
        codes = {clean_text(column.cells[row]) for row in np.flatnonzero(column.missing).tolist()}
        # Among codes in capitals, such as EU, NA may well mean North America.
        among_capitals = column.cells[column.word_rows[0]].isupper()
        for word in sorted(filter(str.isalpha, codes)):
            text = f"“{word}” in {name} is taken as missing. Is it a category?"
            yield OpenQuestion(text, "not_missing", ([word],), is_only_target or among_capitals)
        return
    values, counts = np.unique(column.valid_numbers, return_counts=True)
    if is_only_target and 1 < len(values) <= MAX_CATEGORIES and not is_binary(values):
        are_few = len(values) <= min(FEW_CATEGORIES, counts.sum() / 2)
        is_likely = bool(are_few and (values % 1 == 0).all())
        text = f"{name} has {len(values)} different values, from {values[0]:g} to {values[-1]:g}."
        yield OpenQuestion(f"{text} Are they classes?", "classes", (True,), is_likely)
    if len(values) <= 5:  # There are too few values to call one an outlier.
        return
    # A code for “missing”, such as -200 or 999, would be the smallest or the largest value.
    for end, others in ((0, values[1:]), (-1, values[:-1])):
        code, times = float(values[end]), counts[end]
        is_far = np.abs(others - code).min() > np.ptp(others)
        if is_far and times >= 3 and LIKE_A_MISSING_CODE.fullmatch(f"{code:.15g}"):
            text = f"{name} has {code:.0f} in {times:,} rows, far from its other values."
            text += " Is that a code for “missing”?"
            yield OpenQuestion(text, "missing", ([f"{code:.0f}"],))
