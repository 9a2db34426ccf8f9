"""The explanation of one number: its formula, and the same formula with the numbers put in.

A Derivation lists the Terms of a sum, and an Explanation adds a title and the value.
The numbers are shown with enough digits for the arithmetic to come out right on a calculator.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from ..engine.formatting import count, number
from ..engine.formulas import Formula
from ..engine.matrices import Matrix

WHOLE_COLUMN = -1  # as a Cell's row, it stands for every row
MOST_TERMS = 6  # a longer sum is shortened
KEPT_TERMS = 4  # a shortened sum still writes out this many
FEWEST_DIGITS = 4
ALL_DIGITS = 17  # this many significant digits give any float exactly
RELIABLE_DIGITS = 15  # beyond this many, a float's digits may be rounding error


class Cell(NamedTuple):
    """The address of one number in one update."""

    kind: str  # the kind of matrix, such as "delta"
    layer: int  # counted from 0, which is the first layer of weights
    row: int
    column: int


class Number(NamedTuple):
    value: float
    cell: Cell | None = None  # where the number came from, if it is in a matrix


Part = str | Number


class Term(NamedTuple):
    """One term of a sum, such as 0.5 × 0.2, with its label and its value."""

    label: str
    parts: Sequence[Part]  # the text and the numbers, in the order in which they are written
    value: float
    work: Callable[..., float]  # computes the value from the parts' numbers, as a calculator would
    part_digits: int = FEWEST_DIGITS  # the significant digits of each number among the parts
    value_digits: int = FEWEST_DIGITS

    @classmethod
    def of(cls, label: str, parts: Sequence[Part], work: Callable[..., float]) -> Term:
        term = cls(label, parts, math.nan, work)
        return term._replace(value=float(work(*term.numbers)))

    @property
    def numbers(self) -> list[float]:
        return [part.value for part in self.parts if isinstance(part, Number)]

    def written(self, part: Part) -> str:
        if isinstance(part, str):
            return part
        text = number(part.value, self.part_digits)
        return f"({text})" if part.value < 0 else text

    @property
    def text(self) -> str:
        return "".join(map(self.written, self.parts))

    @property
    def value_text(self) -> str:
        return number(self.value, self.value_digits)


def product(label: str, *factors: Number, divisor: int = 1) -> Term:
    parts: list[Part] = [factors[0]]
    for factor in factors[1:]:
        parts += [" × ", factor]
    if divisor != 1:
        parts.append(f" / {divisor}")
    return Term.of(label, parts, lambda *numbers: math.prod(numbers) / divisor)


def filled_in(
    label: str, formula: Formula, values: Mapping[str, Part], function: Callable[..., Matrix]
) -> Term:
    """Write a formula with `values` in place of its variables.

    `function` computes the same formula, and takes each number by its variable's name.
    """
    parts: list[Part] = []
    written: list[str] = []  # the variable of each Number among the parts
    for literal, variable in formula.pieces():
        parts.append(literal)
        if variable:
            parts.append(values[variable])
            if isinstance(values[variable], Number):
                written.append(variable)
    exact = {name: part.value for name, part in values.items() if isinstance(part, Number)}

    def work(*numbers: float) -> float:
        given = exact | dict(zip(written, numbers))
        return float(function(**{name: np.array(value) for name, value in given.items()}))

    return Term.of(label, parts, work)


def in_symbols(text: str, symbols: Mapping[str, str]) -> str:
    """Write a formula's text as algebra, in which a product needs no × sign."""
    return text.format(**symbols).replace(" × ", " ").replace("^t", "ᵗ")


def long_sum(values: Matrix, term: Callable[[int], Term], noun: str) -> list[Term]:
    """Write out the largest of `values`, each as `term(index)`, and one term for all the others."""
    if len(values) <= MOST_TERMS:
        return [term(i) for i in range(len(values))]
    largest_first = np.argsort(-np.abs(values))
    largest = np.sort(largest_first[:KEPT_TERMS])
    rest = float(np.delete(values, largest).sum())
    label = count(len(values) - len(largest), f"other {noun}") + ", added up"
    return [*(term(int(i)) for i in largest), product(label, Number(rest))]


class Derivation(NamedTuple):
    """The explanation of one number, before a title and digits are added."""

    formula: str  # in index notation; w_ij stands for w with the subscript ij
    code: str  # numpy for the whole matrix; empty if the matrix is given and not computed
    terms: list[Term]
    note: str = ""
    sources: list[Cell] | None = None  # the cells it came from; None for those in the terms
    nudged: float | None = None  # the gradient by finite differences, where there is one


@dataclass(frozen=True, repr=False)
class Explanation:
    """How one number was computed. The values of `terms` add up to `value`."""

    cell: Cell
    title: str
    value: float
    formula: str
    code: str  # the line of numpy for the whole matrix
    terms: list[Term]
    note: str
    sources: list[Cell]  # the cells it came from
    nudged: float | None  # for a gradient or a change: the gradient by finite differences
    digits: int  # the significant digits with which the value is shown

    @property
    def value_text(self) -> str:
        return number(self.value, self.digits)

    def __repr__(self) -> str:
        worked = f"{' + '.join(term.text for term in self.terms)} = {self.value_text}"
        lines = [self.title, self.formula, self.code, worked, self.note]
        return "\n".join(line for line in lines if line)

    def _repr_html_(self) -> str:
        formula = re.sub(r"_(\w+)", r"<sub>\1</sub>", escape(self.formula))
        rows = "".join(
            f"<tr><td>{escape(term.label)}</td><td>{term.text}</td><td>{term.value_text}</td></tr>"
            for term in self.terms
        )
        return (
            f"<b>{escape(self.title)}</b><div><i>{formula}</i></div>"
            f"<div><code>{escape(self.code)}</code></div>"
            f'<table style="margin:6px 0">{rows}'
            f"<tr><th>total</th><td></td><th>{self.value_text}</th></tr></table>"
            f"<div>{escape(self.note)}</div>"
        )


def digits_for(value: float, decimals: int | None) -> int:
    """Choose enough significant digits to show so many decimals, and never fewer than four."""
    if decimals is None or value == 0 or not math.isfinite(value):
        return FEWEST_DIGITS
    before_the_point = math.floor(math.log10(abs(value))) + 1
    return min(max(FEWEST_DIGITS, before_the_point + decimals), RELIABLE_DIGITS)


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def with_enough_digits(terms: Sequence[Term], total: float, digits: int) -> list[Term]:
    """Give the terms just enough digits for the written arithmetic to come out right."""

    def sum_is_right(value_digits: int) -> bool:
        worked = sum(rounded(term.value, value_digits) for term in terms)
        return number(worked, digits) == number(total, digits)

    def term_is_right(term: Term, part_digits: int) -> bool:
        worked = term.work(*(rounded(value, part_digits) for value in term.numbers))
        return number(worked, value_digits) == number(term.value, value_digits)

    # Each search takes the fewest digits that work. The last argument is for when none do.
    value_digits = next(filter(sum_is_right, range(digits, ALL_DIGITS)), digits)
    written = []
    for term in terms:
        enough = (n for n in range(value_digits, ALL_DIGITS) if term_is_right(term, n))
        written.append(
            term._replace(part_digits=next(enough, ALL_DIGITS), value_digits=value_digits)
        )
    return written
