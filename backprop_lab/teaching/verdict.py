"""What a check says, and how a learner's function is called."""

import linecache
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import display
from ..engine.matrices import Matrix

PACKAGE = str(Path(__file__).parent.parent)
NOT_ATTEMPTED = "This is not attempted yet."
NUMPY_SLIPS = {  # a sign in numpy's message, and what it usually means
    "matmul": "In a @ b, a needs as many columns as b has rows. Is a .T or a bias column missing?",
    "not aligned": "In a product, the first needs as many columns as the second has rows.",
    "broadcast": "*, + and - need matching shapes. Should this be @, or does an @ need brackets?",
    "arrays can be converted": "Functions from math take one number. numpy's take a matrix.",
    "bitwise_xor": "In Python a power is written **, not ^.",
}


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """True if the answer is right, so it works in `assert verdict, verdict.message`."""

    right: bool
    message: str
    mistakes: tuple[str, ...] = ()  # their names, if the behaviour shows them for certain
    compared: tuple[str, Matrix, Matrix] | None = None  # a name, theirs, and the right one

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0] if self.mistakes else None

    @property
    def attempted(self) -> bool:
        return not self.message.startswith(NOT_ATTEMPTED)

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        text = f"{'✓' if self.right else '✗' if self.attempted else '○'} {self.message}"
        if self.compared:
            name, theirs, right = self.compared
            with np.printoptions(precision=5, suppress=True):
                text += f"\nYour {name}:\n{theirs}\nThe right {name}:\n{right}"
        return text

    def _repr_html_(self) -> str:
        colour = "#009E73" if self.right else display.VERMILION if self.attempted else "#999999"
        tables = ""
        if self.compared:
            name, theirs, right = self.compared
            tables = display.table(f"Your {name}", theirs) + display.table(
                f"The right {name}", right
            )
        title = "✓ " if self.right else "✗ " if self.attempted else "○ "
        return (
            f'<div style="border-left:4px solid {colour};padding:6px 12px;background:{colour}18">'
            f'<div style="white-space:pre-wrap">{title}{escape(self.message)}</div>{tables}</div>'
        )


class Rejected(Exception):
    """Carries a verdict out of the middle of a check."""

    def __init__(self, message: str, *mistakes: str) -> None:
        self.verdict = Verdict(False, message, mistakes)


def is_blank(answer: Any) -> bool:
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return all(part is None or part is Ellipsis for part in parts)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's answer, or a rejection that points at the learner's own line."""
    if is_blank(function):
        raise Rejected(NOT_ATTEMPTED)
    if not callable(function):
        raise Rejected("Give the function itself, without brackets after its name.")
    try:
        with np.errstate(all="ignore"):
            answer = function(*arguments)
            answer = list(answer) if hasattr(answer, "__next__") else answer
    except NotImplementedError:
        raise Rejected(NOT_ATTEMPTED) from None
    except Exception as error:
        raise Rejected(_located(error, function, arguments)) from None
    if is_blank(answer):
        raise Rejected(f"{NOT_ATTEMPTED} (If you have written it, does it return its answer?)")
    return answer


def _located(error: Exception, function: Any, arguments: Sequence[Any]) -> str:
    what = f"{type(error).__name__}: {str(error).split(', with gufunc')[0]}"
    what += "".join([f"\n{hint}" for sign, hint in NUMPY_SLIPS.items() if sign in str(error)][:1])
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(PACKAGE)
    ]
    own = [(code, line) for code, line in frames if "-packages" not in code.co_filename] or frames[
        :1
    ]
    if not own:
        return (
            "The function could not be called with "
            f"{display.count(len(arguments), 'argument')}. {what}"
        )
    code, line = own[-1]
    source = linecache.getline(code.co_filename, line).strip()
    shapes = ", ".join(_shape(argument) for argument in arguments)
    return (
        f"{code.co_name} stopped at line {line}:\n    "
        f"{source}\n{what}\nIt had been given: {shapes}."
    )


def _shape(argument: Any) -> str:
    if isinstance(argument, list):
        return f"[{', '.join(map(_shape, argument))}]"
    if isinstance(argument, np.ndarray):
        return f"an array of {'×'.join(map(str, argument.shape))}"
    return str(argument)


def as_matrix(answer: Any, name: str, shape: tuple[int, ...]) -> Matrix:
    try:
        matrix = np.array(answer, dtype=float)
    except (TypeError, ValueError):
        raise Rejected(f"{name} should be an array of numbers of shape {shape}.", "shape") from None
    if matrix.shape != shape:
        hint = ""
        if matrix.shape == shape[::-1]:
            hint = " It is the wrong way round: what do its rows stand for, and its columns?"
        elif matrix.ndim == len(shape) and np.abs(np.subtract(matrix.shape, shape)).sum() == 1:
            hint = " It is out by one: think about the bias unit."
        raise Rejected(f"{name} has shape {matrix.shape}, but should have {shape}.{hint}", "shape")
    return matrix


def agree(theirs: Matrix, right: Matrix) -> bool:
    """Loose enough for single precision, or for slopes found by nudging."""
    return bool(np.abs(theirs - right).max() <= 2e-5 * np.abs(right).max())
