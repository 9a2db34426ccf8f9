"""Explaining an error about shapes in a learner's function.

numpy does not always say which two shapes did not fit, so the function is run again with arrays
that notice. A repair is suggested only if making it gives the right answer.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine.matrices import Matrix, with_bias
from .trials import agree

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
