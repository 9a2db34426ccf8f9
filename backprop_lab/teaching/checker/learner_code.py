"""Calling a learner's function, and reading its answer. Either may end in a rejection.

Explaining an error about shapes in a learner's function.

numpy does not always say which two shapes did not fit, so the function is run again with arrays
that notice. A repair is suggested only if making it gives the right answer.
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
from ...engine.matrices import Matrix, with_bias
from ..mistakes.known_mistakes import SHAPE
from .sample_networks import agree
from .verdict import NOT_ATTEMPTED, Rejected, cannot_tell

Function = Callable[..., object]
PACKAGE = str(Path(__file__).parents[2])
NUMPY_HINTS = {  # words in numpy's message, and what they usually mean
    "matmul": "In a @ b, a needs as many columns as b has rows.",
    "not aligned": "In a product, the first needs as many columns as the second has rows.",
    "broadcast": "*, + and - need matching shapes.",
    "arrays can be converted": "Functions from math take one number. numpy's take a matrix.",
    "bitwise_xor": "In Python a power is written **, not ^.",
}


def is_blank(answer: object) -> bool:
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return all(part is None or part is Ellipsis for part in parts)


def can_take(function: object, arguments: int) -> bool:
    if not callable(function) or isinstance(function, type):
        return False
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # it is built in, and does not say
        return True
    return True


def copy_of[Copied](value: Copied) -> Copied:
    try:
        return deepcopy(value)
    except Exception as error:  # an object may hold anything at all
        raise cannot_tell(
            f"The check works on a copy, and something cannot be copied ({type(error).__name__}: "
            f"{str(error)[:100]}). Leave that part out. It may be an open file, for example."
        ) from None


def call(
    function: object, *arguments: object, right: Matrix | Sequence[Matrix] | None = None
) -> object:
    """The function's answer, or a rejection that points at the learner's own line.

    Given the `right` answer, it can also explain an error about shapes.
    """
    if is_blank(function):
        raise Rejected(NOT_ATTEMPTED, outcome="unsure")
    if not callable(function):
        raise Rejected(
            "Give the function itself, without brackets after its name.", outcome="unsure"
        )
    originals = deepcopy(arguments)
    try:
        answer = run(function, *arguments)
    except Rejected as rejection:
        if right is None or not isinstance(rejection.__context__, ValueError):
            raise
        shapes = " ".join(about_the_shapes(function, originals, right))
        raise Rejected(f"{rejection.verdict.message}\n{shapes}".strip()) from None
    if is_blank(answer):
        advice = "(If you have written it, does it return its answer?)"
        raise Rejected(f"{NOT_ATTEMPTED} {advice}", outcome="unsure")
    return answer


def run(function: Function, *arguments: object) -> object:
    """As `call`, for a function that need return nothing."""
    try:
        with np.errstate(all="ignore"):
            answer = function(*arguments)
            return list(answer) if isinstance(answer, Iterator) else answer
    except NotImplementedError:
        raise Rejected(NOT_ATTEMPTED, outcome="unsure") from None
    except Exception as error:
        raise Rejected(_report(error, arguments)) from None


def run_or_be_unsure(function: Function, *arguments: object) -> object:
    """As `run`, where an error may be the fault of the inputs and not of the function."""
    try:
        return run(function, *arguments)
    except Rejected as rejection:
        raise Rejected(rejection.verdict.message, outcome="unsure") from None


def _report(error: Exception, arguments: Sequence[object]) -> str:
    place = _learners_line(error)
    if place is None:
        given = formatting.count(len(arguments), "argument")
        return f"The function could not be called with {given}. {_explained(error)}"
    code, line = place
    source = linecache.getline(code.co_filename, line).strip()
    given = ", ".join(map(_described, arguments))
    return (
        f"{code.co_name} stopped at line {line}:\n    {source}\n"
        f"{_explained(error)}\nIt had been given: {given}."
    )


def _learners_line(error: Exception) -> tuple[CodeType, int] | None:
    """The last line outside any library, or failing that the first outside this one."""
    not_ours = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(PACKAGE)
    ]
    for code, line in reversed(not_ours):
        if "-packages" not in code.co_filename:
            return code, line
    return not_ours[0] if not_ours else None


def _explained(error: Exception) -> str:
    message, _, _ = str(error).partition(", with gufunc")
    text = f"{type(error).__name__}: {message}"
    for words, hint in NUMPY_HINTS.items():
        if words in str(error):
            return f"{text}\n{hint}"
    return text


def _described(argument: object) -> str:
    if isinstance(argument, list):
        more = ", …" if len(argument) > 6 else ""
        return f"[{', '.join(map(_described, argument[:6]))}{more}]"
    if isinstance(argument, np.ndarray):
        return f"an array of {'×'.join(map(str, argument.shape))}"
    return str(argument) if isinstance(argument, Real) else f"a {type(argument).__name__}"


def is_unchanged(given: object, original: object) -> bool:
    """Is the copy that a function was given still like the original?"""
    if isinstance(given, list) and isinstance(original, list):
        return len(given) == len(original) and all(map(is_unchanged, given, original))
    return is_equal(given, original)


def is_equal(theirs: object, ours: object) -> bool:
    try:
        return np.array_equal(np.asarray(theirs), np.asarray(ours))
    except Exception:  # theirs may be anything at all
        return False


def as_matrix(answer: object, name: str, shape: tuple[int, ...]) -> Matrix:
    try:
        matrix = np.array(answer, dtype=float)
    except TypeError, ValueError:
        raise Rejected(f"{name} should be an array of numbers of shape {shape}.", SHAPE) from None
    if matrix.shape == shape:
        return matrix
    message = f"{name} has shape {matrix.shape}, but should have {shape}."
    if matrix.shape == shape[::-1]:
        message += " It is the wrong way round: what do its rows stand for, and its columns?"
    raise Rejected(message, SHAPE)


type Repair = Callable[[Matrix, Matrix], tuple[Matrix, Matrix]]


def without_bias_column(left: Matrix, right: Matrix) -> tuple[Matrix, Matrix]:
    narrower = min(left.shape[1], right.shape[1])
    return left[:, :narrower], right[:, :narrower]


REPAIRS: dict[str, Repair] = {
    "The left one needs to be transposed, with .T.": lambda left, right: (left.T, right),
    "The right one needs to be transposed, with .T.": lambda left, right: (left, right.T),
    "They are in the wrong order.": lambda left, right: (right, left),
    "The weight matrix has a row for the bias, so the left one needs with_bias.": (
        lambda left, right: (with_bias(left), right)
    ),
    "One of them has a column for the bias. A bias needs no delta, so which row of the weights "
    "should the backward pass leave out?": without_bias_column,
}


def about_the_shapes(
    function: Callable[..., object], arguments: Sequence[object], right: Matrix | Sequence[Matrix]
) -> list[str]:
    """Sentences on the first two arrays that did not fit together, if there were any."""
    sentences = []
    for advice, repair in REPAIRS.items():
        answer, clashes = run_with(repair, function, arguments)
        if clashes:
            sentences = ["The two arrays have shapes {} and {}.".format(*clashes[0])]
            if is_right(answer, right):
                return [*sentences, advice]
    return sentences


def is_right(answer: object, right: Matrix | Sequence[Matrix]) -> bool:
    if isinstance(right, np.ndarray):
        return (
            isinstance(answer, np.ndarray) and answer.shape == right.shape and agree(answer, right)
        )
    is_list = isinstance(answer, list | tuple) and len(answer) == len(right)
    return is_list and isinstance(answer, Sequence) and all(map(is_right, answer, right))


def run_with(
    repair: Repair, function: Callable[..., object], arguments: Sequence[object]
) -> tuple[object, list[list[tuple[int, ...]]]]:
    """The answer when the repair is made wherever two arrays clash, and the shapes that clashed."""
    clashes = []

    def plain(value: Any) -> Any:
        return np.asarray(value) if isinstance(value, Watched) else value

    class Watched(np.ndarray):
        def __array_ufunc__(
            self, ufunc: np.ufunc, method: str, /, *given: Any, **options: Any
        ) -> Any:
            operation, operands = getattr(ufunc, method), [plain(each) for each in given]
            if "out" in options:
                options["out"] = tuple(map(plain, options["out"]))
            try:
                result = operation(*operands, **options)
            except ValueError:
                if len(operands) != 2:
                    raise
                clashes.append([np.shape(each) for each in operands])
                result = operation(*repair(*operands), **options)
            return result.view(Watched) if isinstance(result, np.ndarray) else result

    def watched(value: object) -> object:
        if isinstance(value, list):
            return [watched(part) for part in value]
        return value.copy().view(Watched) if isinstance(value, np.ndarray) else value

    try:
        with np.errstate(all="ignore"):
            return function(*map(watched, arguments)), clashes
    except Exception:  # the repair did not help
        return None, clashes
