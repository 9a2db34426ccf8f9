"""What a column is good for, judged by its values.

What only the user can say about a table. Each interface tells how to answer in its own terms.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.inputs.columns import Column, essence, tidy
from ...engine.matrices import Flags, is_binary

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


LIKE_A_CODE = re.compile(r"-\d+|99+\d?")
Spelling = Callable[[str, object], str]  # from an option and its value to what the user does


class OpenQuestion(NamedTuple):
    text: str
    option: str  # of `read_table`
    answers: tuple[object, ...]  # values of that option; the first says yes
    is_likely: bool = True  # or it is only worth a box to tick

    def asked(self, spelt: Spelling) -> str:
        ways = dict.fromkeys(spelt(self.option, answer) for answer in self.answers)
        return f"{self.text} Say so with {' or '.join(ways)}."


def in_python(option: str, answer: object) -> str:
    return f"{option}={answer!r}"


class Doubt(ValueError):
    """The table cannot be read until the question is answered."""

    def __init__(self, question: OpenQuestion) -> None:
        super().__init__(question.asked(in_python))
        self.question = question


def questions_about(column: Column, is_the_target: bool) -> Iterator[OpenQuestion]:
    name = f"“{column.name}”"
    if column.is_nominal:
        return
    if not column.is_mostly_numbers:
        gaps = {tidy(column.cells[row]) for row in np.flatnonzero(column.missing).tolist()}
        among_codes = column.cells[column.words[0]].isupper()  # as NA is beside EU
        for word in sorted(filter(str.isalpha, gaps)):
            text = f"“{word}” in {name} is taken as missing. Is it a category?"
            yield OpenQuestion(text, "not_missing", ([word],), is_the_target or among_codes)
        return
    values, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    if is_the_target and 1 < len(values) <= MOST_CATEGORIES and not is_binary(values):
        are_few = len(values) <= min(A_FEW, counts.sum() / 2) and (values % 1 == 0).all()
        text = f"{name} has {len(values)} different values, from {values[0]:g} to {values[-1]:g}."
        yield OpenQuestion(f"{text} Are they classes?", "classes", (True,), bool(are_few))
    for end, others in ((0, values[1:]), (-1, values[:-1])) if len(values) > 5 else ():
        code, times = float(values[end]), counts[end]
        is_far = np.abs(others - code).min() > np.ptp(others)
        if is_far and times >= 3 and LIKE_A_CODE.fullmatch(f"{code:.15g}"):
            text = f"{name} has {code:.0f} in {times:,} rows, far from its other values."
            yield OpenQuestion(
                f"{text} Is that a code for “missing”?", "missing", ([f"{code:.0f}"],)
            )
