"""An explanation: a formula, and the same formula with the numbers put in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from re import sub
from typing import NamedTuple

import numpy as np

from ..engine.display import count, number
from .sheet import Cell

MOST_TERMS = 6


class Number(NamedTuple):
    value: float
    cell: Cell | None = None  # where it came from


Part = str | Number


class Term(NamedTuple):
    label: str
    parts: Sequence[Part]  # as written out
    value: float


def product(label: str, *factors: Number) -> Term:
    parts = [part for factor in factors for part in (" × ", factor)][1:]
    return Term(label, parts, math.prod(factor.value for factor in factors))


def long_sum(sizes: np.ndarray, term: Callable[[int], Term], things: str) -> list[Term]:
    """The largest terms in full, and the rest as one term that says what it stands for."""
    if len(sizes) <= MOST_TERMS:
        return [term(i) for i in range(len(sizes))]
    largest = np.sort(np.argsort(-np.abs(sizes))[: MOST_TERMS - 2])
    rest = float(np.delete(sizes, largest).sum())
    label = f"{count(len(sizes) - len(largest), f'other {things}')}, added up"
    return [*(term(int(i)) for i in largest), Term(label, [Number(rest)], rest)]


@dataclass(frozen=True, repr=False)
class Explanation:
    """The values of `terms` add up to `value`."""

    cell: Cell
    title: str
    value: float
    formula: str  # in index notation; w_ij stands for w with the subscript ij
    code: str  # the line of numpy for the whole matrix
    terms: list[Term]
    note: str = ""
    sources: list[Cell] = field(default_factory=list)  # the cells it came from
    nudged: float | None = None  # for a weight change: the downhill slope by finite differences

    @property
    def formula_html(self) -> str:
        return sub(r"_(\w+)", r"<sub>\1</sub>", escape(self.formula))

    def _written(self) -> list[str]:
        return ["".join(map(written, term.parts)) for term in self.terms]

    def __repr__(self) -> str:
        worked = f"{' + '.join(self._written())} = {number(self.value)}"
        return "\n".join(filter(None, [self.title, self.formula, self.code, worked, self.note]))

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{escape(term.label)}</td><td>{text}</td><td>{number(term.value)}</td></tr>"
            for term, text in zip(self.terms, self._written())
        )
        return (
            f"<b>{escape(self.title)}</b><div><i>{self.formula_html}</i></div>"
            f"<div><code>{escape(self.code)}</code></div>"
            f'<table style="margin:6px 0">{rows}'
            f"<tr><th>total</th><td></td><th>{number(self.value)}</th></tr></table>"
            f"<div>{escape(self.note)}</div>"
        )


def written(part: Part) -> str:
    if isinstance(part, str):
        return part
    return f"({number(part.value)})" if part.value < 0 else number(part.value)
