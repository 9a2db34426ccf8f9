"""Validating what users pass in, with messages that name the cause.

Most functions return the value in its proper type, or raise a ValueError that calls it `name`.
Input is checked once, here, so that the training loop need not check it.
"""

import math
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import cast

import numpy as np

from .formatting import LONGEST_NAME, excerpt
from .matrices import Layers, Matrix, read_only
from .step import Rule

LARGEST = 1e100  # with larger numbers, squares and their sums could overflow
LARGEST_WEIGHT = 1e200  # a run that is about to diverge may end with weights above LARGEST
SIMILAR_ENOUGH = 0.7  # a rule of thumb for suggesting a name, where 1 is identical

# What other libraries and books call our settings.
OTHER_NAMES = {
    "eta": ("lr", "learning_rate", "learning_rate_init", "rate", "step_size", "mu", "η"),
    "alpha": ("momentum", "α"),
    "max_epochs": ("epochs", "n_epochs", "num_epochs", "max_iter", "iterations"),
    "hidden": ("hidden_units", "hidden_size", "hidden_layer_sizes", "n_hidden", "layers"),
    "seed": ("random_state", "random_seed"),
    "weight_decay": ("decay", "l2", "regularization"),
    "goal": ("tol", "tolerance", "target_error"),
    "loss": ("criterion", "cost"),
    "optimizer": ("solver",),
    "biases": ("bias", "use_bias"),
}


def matrix(values: object, name: str, largest: float = LARGEST) -> Matrix:
    """Return a read-only copy with two axes. A flat list becomes one column."""
    try:
        given = np.asarray(values)
        if given.dtype.kind in "cmM" or np.ma.is_masked(values):
            raise ValueError("some are complex, dates or masked")
        result = np.array(given, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        reason = "the rows differ in length" if "inhomogeneous" in str(error) else error
        raise ValueError(f"The {name} must be a table of numbers, but {reason}.") from None
    if result.size == 0:
        raise ValueError(f"The {name} are empty.")
    if result.ndim not in (1, 2):
        raise ValueError(f"The {name} must be rows and columns, not of shape {result.shape}.")
    result = result.reshape(len(result), -1)
    in_range = np.abs(result) <= largest  # False for NaN too
    if not in_range.all():
        row, column = np.argwhere(~in_range)[0]
        what = f"an infinite or huge value, {result[row, column]},"
        if np.isnan(result[row, column]):
            what = "NaN (a missing value)"
        raise ValueError(f"The {name} hold {what} in row {row}, column {column}, counting from 0.")
    return read_only(result)


def layers(weights: object, largest: float = LARGEST_WEIGHT) -> Layers:
    """Return read-only weight matrices, if each one's shape fits the next."""
    given = list(weights) if isinstance(weights, Iterable) else []
    if not given:
        raise ValueError("The weights are empty: give a list with one matrix for each layer.")
    result = tuple(matrix(w, f"weights w{k}", largest) for k, w in enumerate(given, 1))
    for k, w in enumerate(given, 1):
        if np.ndim(w) != 2 or len(w) < 2:
            raise ValueError(
                f"The weights are a list of matrices, each with a row for every sending unit and "
                f"a last row for the bias, but w{k} has shape {np.shape(w)}."
            )
    for k, (w, next_w) in enumerate(zip(result, result[1:]), 1):
        if len(next_w) != w.shape[1] + 1:
            raise ValueError(
                f"The shapes of the weights do not match: w{k} feeds {w.shape[1]} units, so "
                f"w{k + 1} needs {w.shape[1] + 1} rows (one for the bias), not {len(next_w)}."
            )
    return result


def number(value: object, name: str, low: float = 0, below: float = LARGEST) -> float:
    """Return a number that is at least `low` and less than `below`. NaN fails the first `<`."""
    is_bool = isinstance(value, bool)  # Python counts True and False as numbers
    if isinstance(value, Real) and not is_bool and value < below and not value < low:
        return float(value)
    if below != LARGEST:
        wanted = f"from {low:g} up to, but not including, {below:g}"
    elif low == 0:
        wanted = "that is finite, and not negative"
    else:
        wanted = "that is finite"
    raise ValueError(f"The {name} must be a number {wanted}; got {_shown(value)}.")


def whole_number(value: object, name: str, low: int = 0, high: float = math.inf) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        wanted = f"of {low} or more" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"The {name} must be a whole number {wanted}; got {_shown(value)}.")
    return int(value)


def choice(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"Unknown {name} {_shown(value)}. Choose from: {', '.join(choices)}.")
    return value


def unknown_name_message(kind: str, name: str, known: Collection[str]) -> str:
    """Write the message for an unknown name, with the name that was probably meant."""
    spellings = {ours: ours for ours in known}
    for ours in known:
        spellings.update(dict.fromkeys(OTHER_NAMES.get(ours, ()), ours))
    name = name[:LONGEST_NAME]
    message = f"There is no {kind} called {name!r}."
    nearest = get_close_matches(name.lower(), spellings, n=1, cutoff=SIMILAR_ENOUGH)
    if nearest:
        return f"{message} Did you mean {spellings[nearest[0]]}?"
    return f"{message} Choose from: {', '.join(known)}."


def names(given: Iterable[str], kind: str, known: Collection[str]) -> None:
    """Refuse any name that is not known. `kind` says what is named, such as "option of train"."""
    for name in given:
        if name not in known:
            raise ValueError(unknown_name_message(kind, name, known))


def _shown(value: object) -> str:
    return excerpt(repr(value) if isinstance(value, str) else value)


def eta(value: object) -> float:
    return number(value, "learning rate η (eta)")


def alpha(value: object) -> float:
    return number(value, "momentum α (alpha)", below=1)


def switch(value: object, name: str) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (True, False):
        raise ValueError(f"The setting {name} must be true or false; got {_shown(value)}.")
    return bool(value)


def rule(value: object) -> Rule:
    if not callable(value):
        raise ValueError(f"The rule must be a function; got {type(value).__name__}.")
    return cast(Rule, value)
