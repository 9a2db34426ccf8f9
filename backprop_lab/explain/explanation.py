"""The address of one number.

An explanation: a formula, and the same formula with the numbers put in.

How many digits a sum needs, if it is to come out right on a calculator.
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

WHOLE_COLUMN = -1  # in place of a row


class Cell(NamedTuple):
    kind: str  # of its Quantity
    layer: int  # that of the weights, from 0
    row: int
    column: int


MOST_TERMS = 6


class Number(NamedTuple):
    value: float
    cell: Cell | None = None  # where it came from


Part = str | Number


class Term(NamedTuple):
    label: str
    parts: Sequence[Part]  # as written out
    value: float
    work: Callable[..., float]  # what a calculator would make of the parts' numbers
    part_digits: int = 4
    value_digits: int = 4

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

    `function` computes the same formula. It is given each of the numbers by its variable's name.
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


def long_sum(values: Matrix, term: Callable[[int], Term], things: str) -> list[Term]:
    """The largest terms in full, and the rest as one term that says what it stands for."""
    if len(values) <= MOST_TERMS:
        return [term(i) for i in range(len(values))]
    largest = np.sort(np.argsort(-np.abs(values))[: MOST_TERMS - 2])
    rest = float(np.delete(values, largest).sum())
    label = f"{count(len(values) - len(largest), f'other {things}')}, added up"
    return [*(term(int(i)) for i in largest), product(label, Number(rest))]


class Derivation(NamedTuple):
    """What a quantity has to say about one of its numbers."""

    formula: str  # in index notation; w_ij stands for w with the subscript ij
    code: str  # numpy, for the whole matrix; empty for what is given
    terms: list[Term]
    note: str = ""
    sources: list[Cell] | None = None  # if there are more than the terms show
    nudged: float | None = None


@dataclass(frozen=True, repr=False)
class Explanation:
    """The values of `terms` add up to `value`."""

    cell: Cell
    title: str
    value: float
    formula: str
    code: str  # the line of numpy for the whole matrix
    terms: list[Term]
    note: str
    sources: list[Cell]  # the cells it came from
    nudged: float | None  # for a gradient or a change: the gradient by finite differences
    digits: int  # to which the value is shown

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


FEWEST, ALL = 4, 17  # significant digits


def digits_for(value: float, decimals: int | None) -> int:
    """Enough to show so many decimals, and never fewer than four."""
    if decimals is None or value == 0 or not math.isfinite(value):
        return FEWEST
    before_the_point = math.floor(math.log10(abs(value))) + 1
    return min(max(FEWEST, before_the_point + decimals), ALL - 2)


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def with_enough_digits(terms: Sequence[Term], total: float, digits: int) -> list[Term]:
    """Each term's numbers, as written, give its value as written; and those give the total."""

    def add_up(value_digits: int) -> bool:
        worked = sum(rounded(term.value, value_digits) for term in terms)
        return number(worked, digits) == number(total, digits)

    def comes_out(term: Term, part_digits: int) -> bool:
        worked = term.work(*(rounded(value, part_digits) for value in term.numbers))
        return number(worked, value_digits) == number(term.value, value_digits)

    value_digits = next(filter(add_up, range(digits, ALL)), digits)
    written = []
    for term in terms:
        enough = (n for n in range(value_digits, ALL) if comes_out(term, n))
        written.append(term._replace(part_digits=next(enough, ALL), value_digits=value_digits))
    return written
