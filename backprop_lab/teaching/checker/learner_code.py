"""Calling a learner's function, and explaining what went wrong if it fails.

These functions raise CheckStopped when the check cannot go on. After an error about shapes, they
try some usual repairs, and suggest a repair only if making it gives the right answer.
"""

import inspect
import linecache
import traceback
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from numbers import Real
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from ...engine import formatting
from ...engine.matrices import Layers, Matrix, with_bias
from ..mistakes.descriptions import SHAPE
from .sample_networks import agree
from .verdict import NOT_ATTEMPTED, CheckStopped, Outcome, cannot_tell

type Function = Callable[..., object]  # a learner's function may take and return anything
type Repair = Callable[[Matrix, Matrix], tuple[Matrix, Matrix]]  # alters an operation's operands

PACKAGE_FOLDER = str(Path(__file__).parents[2])
MAX_DESCRIBED = 6  # an error report describes at most this many items of a list
NUMPY_HINTS = {  # words in numpy's error message, and what they usually mean
    "matmul": "In a @ b, a needs as many columns as b has rows.",
    "not aligned": "In a product, the first needs as many columns as the second has rows.",
    "broadcast": "*, + and - need matching shapes.",
    "arrays can be converted": "Functions from math take one number. numpy's take a matrix.",
    "bitwise_xor": "In Python a power is written **, not ^.",
}
REPAIRS: dict[str, Repair] = {  # advice on two arrays that do not fit, and how to follow it
    "The left one needs to be transposed, with .T.": lambda left, right: (left.T, right),
    "The right one needs to be transposed, with .T.": lambda left, right: (left, right.T),
    "They are in the wrong order.": lambda left, right: (right, left),
    "The weight matrix has a row for the bias, so the left one needs with_bias.": (
        lambda left, right: (with_bias(left), right)
    ),
    "One of them has a column for the bias. A bias needs no delta, so which row of the weights "
    "should the backward pass leave out?": (
        lambda left, right: (left[:, : right.shape[1]], right[:, : left.shape[1]])
    ),
}


def call_learner(
    function: object, *arguments: object, right: Matrix | Layers | None = None
) -> object:
    """Return the function's answer. The `right` answer helps to explain an error about shapes."""
    if is_blank(function):
        raise CheckStopped(NOT_ATTEMPTED, outcome="unsure")
    if not callable(function):
        raise CheckStopped(
            "Give the function itself, without brackets after its name.", outcome="unsure"
        )
    originals = () if right is None else deepcopy(arguments)  # the function may alter them
    try:
        answer = run(function, *arguments)
    except CheckStopped as stop:
        # `__context__` is the learner's own error. numpy raises ValueError if shapes do not fit.
        if right is None or not isinstance(stop.__context__, ValueError):
            raise
        advice = _explain_shapes(function, originals, right)
        raise CheckStopped(f"{stop.verdict.message}\n{advice}".strip()) from None
    stop_if_blank(answer, "If you have written it, does it return its answer?")
    return answer


def run(function: Function, *arguments: object, on_error: Outcome = "wrong") -> object:
    """Return whatever the function returns, or report the learner's line on which it failed."""
    try:
        with np.errstate(all="ignore"):
            answer = function(*arguments)
            return list(answer) if isinstance(answer, Iterator) else answer
    except NotImplementedError:
        raise CheckStopped(NOT_ATTEMPTED, outcome="unsure") from None
    except Exception as error:
        raise CheckStopped(_error_report(error, arguments), outcome=on_error) from None


def is_blank(answer: object) -> bool:
    """Say whether an answer is still the `None` or `...` of an exercise's template."""
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return all(part is None or part is Ellipsis for part in parts)


def stop_if_blank(answer: object, question: str) -> None:
    if is_blank(answer):
        raise CheckStopped(f"{NOT_ATTEMPTED} ({question})", outcome="unsure")


def can_take(function: object, argument_count: int) -> bool:
    if not callable(function) or isinstance(function, type):
        return False
    try:
        inspect.signature(function).bind(*range(argument_count))  # any values will do
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature
        return True
    return True


def copy_of[Value](value: Value) -> Value:
    try:
        return deepcopy(value)
    except Exception as error:  # a learner's object may hold anything at all
        raise cannot_tell(
            f"The check works on a copy, and something cannot be copied ({type(error).__name__}: "
            f"{str(error)[:100]}). Leave that part out. It may be an open file, for example."
        ) from None


def is_unchanged(copy: object, original: object) -> bool:
    """Say whether the copy that a function was given still equals the original."""
    if isinstance(copy, list) and isinstance(original, list):
        return len(copy) == len(original) and all(map(is_unchanged, copy, original))
    return is_equal(copy, original)


def is_equal(answer: object, expected: object) -> bool:
    try:
        return np.array_equal(np.asarray(answer), np.asarray(expected))
    except Exception:  # a learner's answer may be anything at all
        return False


def as_matrix(answer: object, name: str, shape: tuple[int, ...]) -> Matrix:
    """Convert an answer to an array, which must have the given shape."""
    try:
        matrix = np.array(answer, dtype=float)
    except TypeError, ValueError:
        raise CheckStopped(
            f"{name} should be an array of numbers of shape {shape}.", SHAPE
        ) from None
    if matrix.shape == shape:
        return matrix
    message = f"{name} has shape {matrix.shape}, but should have {shape}."
    if matrix.shape == shape[::-1]:
        message += " It is the wrong way round: what do its rows stand for, and its columns?"
    raise CheckStopped(message, SHAPE)


def _error_report(error: Exception, arguments: Sequence[object]) -> str:
    location = _learners_line(error)
    if location is None:
        given = formatting.count(len(arguments), "argument")
        return f"The function could not be called with {given}. {_describe_error(error)}"
    code, line = location
    source = linecache.getline(code.co_filename, line).strip()
    given = ", ".join(map(_describe_argument, arguments))
    return (
        f"{code.co_name} stopped at line {line}:\n    {source}\n"
        f"{_describe_error(error)}\nIt had been given: {given}."
    )


def _learners_line(error: Exception) -> tuple[CodeType, int] | None:
    """Find the last line of a traceback outside any library, or the first outside backprop_lab."""
    outside_lines = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(PACKAGE_FOLDER)
    ]
    for code, line in reversed(outside_lines):
        if "-packages" not in code.co_filename:  # site-packages or dist-packages
            return code, line
    return outside_lines[0] if outside_lines else None


def _describe_error(error: Exception) -> str:
    message, _, _ = str(error).partition(", with gufunc")  # numpy's details confuse beginners
    text = f"{type(error).__name__}: {message}"
    for words, hint in NUMPY_HINTS.items():
        if words in str(error):
            return f"{text}\n{hint}"
    return text


def _describe_argument(argument: object) -> str:
    if isinstance(argument, list):
        more = ", …" if len(argument) > MAX_DESCRIBED else ""
        return f"[{', '.join(map(_describe_argument, argument[:MAX_DESCRIBED]))}{more}]"
    if isinstance(argument, np.ndarray):
        return f"an array of {'×'.join(map(str, argument.shape))}"
    return str(argument) if isinstance(argument, Real) else f"a {type(argument).__name__}"


def _explain_shapes(function: Function, arguments: Sequence[object], right: Matrix | Layers) -> str:
    """Describe the first two arrays that did not fit together, and any repair that works."""
    description = ""
    for advice, repair in REPAIRS.items():
        answer, mismatches = _run_with_repair(repair, function, arguments)
        if mismatches:
            description = "The two arrays have shapes {} and {}.".format(*mismatches[0])
            if _is_right(answer, right):
                return f"{description} {advice}"
    return description


def _is_right(answer: object, right: Matrix | Layers) -> bool:
    if isinstance(right, np.ndarray):
        return (
            isinstance(answer, np.ndarray) and answer.shape == right.shape and agree(answer, right)
        )
    if not isinstance(answer, list | tuple):
        return False
    return len(answer) == len(right) and all(map(_is_right, answer, right))


def _run_with_repair(
    repair: Repair, function: Function, arguments: Sequence[object]
) -> tuple[object, list[list[tuple[int, ...]]]]:
    """Repair every operation whose shapes do not fit, and return the answer and those shapes."""
    mismatches = []

    def unwatched(value: Any) -> Any:
        return np.asarray(value) if isinstance(value, WatchedArray) else value

    class WatchedArray(np.ndarray):
        """numpy passes every arithmetic operation on such an array to `__array_ufunc__`."""

        def __array_ufunc__(
            self, ufunc: np.ufunc, method: str, /, *given: Any, **options: Any
        ) -> Any:
            operation, operands = getattr(ufunc, method), list(map(unwatched, given))
            if "out" in options:
                options["out"] = tuple(map(unwatched, options["out"]))
            try:
                result = operation(*operands, **options)
            except ValueError:
                if len(operands) != 2:
                    raise
                mismatches.append(list(map(np.shape, operands)))
                result = operation(*repair(*operands), **options)
            return result.view(WatchedArray) if isinstance(result, np.ndarray) else result

    def watched(value: object) -> object:
        if isinstance(value, list):
            return [watched(part) for part in value]
        return value.copy().view(WatchedArray) if isinstance(value, np.ndarray) else value

    try:
        with np.errstate(all="ignore"):
            return function(*map(watched, arguments)), mismatches
    except Exception:  # the repair did not help
        return None, mismatches
