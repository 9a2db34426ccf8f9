"""What each mistake does to a backpropagation in code. descriptions.py has the words for it.

A mistake can be made in several forms, and each form overrides stages of a right backpropagation.

Mistakes as they are made: each in one of its forms, and in some of the layers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.activations import SIGMOID, TANH, Activation, sigmoid_derivative
from ...engine.matrices import Matrix
from .backprop_stages import Arguments, Kind, LayerValues, Override, Stage, changes_with
from .descriptions import DESCRIPTIONS


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    forms: Mapping[str, Sequence[Override]]  # the commonest first

    @property
    def hint(self) -> str:
        return DESCRIPTIONS[self.name]


def negated(matrix: Matrix, layer: LayerValues) -> Matrix:
    return -matrix


SIGN = Mistake(
    "sign",
    forms={
        "gradient": [Override(Stage.STEP, negated)],
        "delta": [Override(Stage.DELTA, negated)],
        "whole change": [Override(Stage.CHANGE, negated)],
        "momentum": [Override(Stage.MOMENTUM, negated)],
    },
)


def the_blame(matrix: Matrix, layer: LayerValues) -> Matrix:
    return layer.blame


MISSING_SLOPE = Mistake(
    "missing-slope",
    forms={"delta": [Override(Stage.THROUGH_SLOPE, the_blame)]},
)

SLOPE_OF_WRONG_ARGUMENT = Mistake(
    "slope-of-wrong-argument",
    forms={
        "sigmoid twice": [Override(Stage.SLOPE_ARGUMENT, lambda o, layer: layer.unit.activate(o))],
        "net input": [Override(Stage.SLOPE_ARGUMENT, lambda o, layer: layer.net)],
    },
)


UPDATED_WEIGHTS = Mistake(
    "updated-weights",
    forms={
        "with momentum": [Override(Stage.WEIGHTS_DOWN, lambda w, layer: w + layer.change)],
        "without momentum": [Override(Stage.WEIGHTS_DOWN, lambda w, layer: w + layer.step)],
    },
)


def bias_row_zeroed(matrix: Matrix, layer: LayerValues) -> Matrix:
    result = matrix.copy()
    result[-1] = 0
    return result


BIAS_NOT_LEARNING = Mistake(
    "bias-not-learning",
    forms={
        "frozen": [
            Override(Stage.STEP, bias_row_zeroed),
            Override(Stage.MOMENTUM, bias_row_zeroed),
        ],
        "only momentum": [Override(Stage.STEP, bias_row_zeroed)],
    },
)


def ones_first(sending: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((sending[:, -1:], sending[:, :-1]), axis=1)


ONES_FIRST_UP = Override(Stage.SENDING_UP, ones_first)
ONES_FIRST_FOR_STEP = Override(Stage.SENDING_FOR_STEP, ones_first)
FIRST_ROW_DROPPED = Override(Stage.ROWS_DOWN, lambda rows, layer: layer.w_down[1:])
LAST_UNIT_DROPPED = Override(Stage.ROWS_DOWN, lambda rows, layer: np.roll(layer.w_down, 1, 0)[:-1])

WRONG_BIAS_ROW = Mistake(
    "wrong-bias-row",
    forms={
        "backward": [FIRST_ROW_DROPPED],
        "backward, from a bias that is first": [LAST_UNIT_DROPPED],
        "throughout": [ONES_FIRST_UP, ONES_FIRST_FOR_STEP, FIRST_ROW_DROPPED],
        "gradient": [ONES_FIRST_FOR_STEP],
        "ones first": [ONES_FIRST_UP, ONES_FIRST_FOR_STEP],
        "forward": [ONES_FIRST_UP],
        "forward and backward": [ONES_FIRST_UP, FIRST_ROW_DROPPED],
    },
)

ERROR_NOT_DELTA = Mistake(
    "error-not-delta",
    forms={"passed down": [Override(Stage.SENT_DOWN, the_blame)]},
)


def per_pattern(matrix: Matrix, layer: LayerValues) -> Matrix:
    return matrix / len(layer.arguments.patterns)


def per_target(matrix: Matrix, layer: LayerValues) -> Matrix:
    return matrix / layer.arguments.targets.size


def bias_row_per_pattern(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((step[:-1], per_pattern(step[-1:], layer)))


def other_rows_per_pattern(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((per_pattern(step[:-1], layer), step[-1:]))


MEAN_NOT_SUM = Mistake(
    "mean-not-sum",
    forms={
        "patterns": [Override(Stage.STEP, per_pattern)],
        "patterns and outputs": [Override(Stage.STEP, per_target)],
        "bias only": [Override(Stage.STEP, bias_row_per_pattern)],
        "all but bias": [Override(Stage.STEP, other_rows_per_pattern)],
        "each delta": [Override(Stage.DELTA, per_pattern)],
        "whole change": [Override(Stage.CHANGE, per_pattern)],
    },
)

FACTOR_TWO = Mistake(
    "factor-two",
    forms={
        "doubled": [Override(Stage.STEP, lambda step, layer: 2 * step)],
        "halved": [Override(Stage.STEP, lambda step, layer: step / 2)],
        "each delta": [Override(Stage.DELTA, lambda delta, layer: 2 * delta)],
    },
)

NO_MOMENTUM = Mistake(
    "no-momentum",
    forms={"dropped": [Override(Stage.MOMENTUM, lambda momentum, layer: np.zeros_like(momentum))]},
)

RETURNS_WEIGHTS = Mistake(
    "returns-weights",
    forms={
        "new weights": [Override(Stage.RETURNED, lambda change, layer: layer.w + change)],
        "old weights": [Override(Stage.RETURNED, lambda change, layer: layer.w)],
    },
)


def bias_row_totalled(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((step[:-1], np.full_like(step[-1:], step[-1].sum())))


BIAS_SUMMED_WITHOUT_AXIS = Mistake(
    "bias-summed-without-axis",
    forms={"sum": [Override(Stage.STEP, bias_row_totalled)]},
)


def spread_over(values: Matrix, like: Matrix) -> Matrix:
    """Unit for unit if the layers are equally wide. Otherwise each unit gets their total."""
    if values.shape == like.shape:
        return values
    return np.broadcast_to(values.sum(axis=1, keepdims=True), like.shape)


def the_output_delta(delta: Matrix, layer: LayerValues) -> Matrix:
    return spread_over(layer.top.delta, delta) if layer.above else delta


OUTPUT_DELTA_REUSED = Mistake(
    "output-delta-reused",
    forms={
        "as its own": [Override(Stage.DELTA, the_output_delta)],
        "sent down again": [Override(Stage.SENT_DOWN, the_output_delta)],
    },
)


def no_weights(rows: Matrix, layer: LayerValues) -> Matrix:
    return np.eye(len(rows)) if len(rows) == rows.shape[1] else np.ones_like(rows)


NO_WEIGHTS_DOWN = Override(Stage.ROWS_DOWN, no_weights)

ERROR_NOT_THROUGH_WEIGHTS = Mistake(
    "error-not-through-weights",
    forms={
        "delta": [NO_WEIGHTS_DOWN],
        "error": [NO_WEIGHTS_DOWN, Override(Stage.SENT_DOWN, the_blame)],
    },
)

MISTAKES = (
    SIGN,
    MISSING_SLOPE,
    SLOPE_OF_WRONG_ARGUMENT,
    UPDATED_WEIGHTS,
    BIAS_NOT_LEARNING,
    WRONG_BIAS_ROW,
    ERROR_NOT_DELTA,
    MEAN_NOT_SUM,
    FACTOR_TWO,
    NO_MOMENTUM,
    RETURNS_WEIGHTS,
    BIAS_SUMMED_WITHOUT_AXIS,
    OUTPUT_DELTA_REUSED,
    ERROR_NOT_THROUGH_WEIGHTS,
)


def rescaled(stage: Stage, factor: Callable[[Arguments], float]) -> list[Override]:
    return [Override(stage, lambda matrix, layer: factor(layer.arguments) * matrix)]


def swapped_arguments(delta: Matrix, layer: LayerValues) -> Matrix:
    return delta if layer.above else -layer.blame * sigmoid_derivative(layer.arguments.targets)


def by_slope_of(unit: Activation, delta: Matrix, layer: LayerValues) -> Matrix:
    return layer.blame * unit.derivative(layer.net, layer.activity)


ETA_LEFT_OUT = Mistake(
    "missing-rate", forms={"left out": rescaled(Stage.STEP, lambda given: 1 / given.eta)}
)
ETA_MISPLACED = Mistake(
    "misplaced-rate",
    forms={
        "damped": rescaled(Stage.STEP, lambda given: 1 - given.alpha),
        "on the momentum too": rescaled(Stage.MOMENTUM, lambda given: given.eta),
        "swapped with α": [
            *rescaled(Stage.STEP, lambda given: given.alpha / given.eta),
            *rescaled(Stage.MOMENTUM, lambda given: given.eta / given.alpha),
        ],
    },
)
ALPHA_LEFT_OUT = Mistake(
    "missing-alpha",
    forms={"left out": rescaled(Stage.MOMENTUM, lambda given: 1 / given.alpha)},
)
TARGETS_FOR_OUTPUTS = Mistake(
    "swapped-targets",
    forms={"swapped": [Override(Stage.THROUGH_SLOPE, swapped_arguments)]},
)
WRONG_SLOPE = Mistake(
    "wrong-slope",
    forms={
        "the sigmoid's": [Override(Stage.THROUGH_SLOPE, partial(by_slope_of, SIGMOID))],
        "tanh's": [Override(Stage.THROUGH_SLOPE, partial(by_slope_of, TANH))],
    },
)


def without_first_factor(delta: Matrix, layer: LayerValues) -> Matrix:
    return layer.blame * (1 - layer.activity) if layer.unit is SIGMOID else delta


def without_second_factor(delta: Matrix, layer: LayerValues) -> Matrix:
    return layer.blame * layer.activity if layer.unit is SIGMOID else delta


INCOMPLETE_SLOPE = Mistake(
    "incomplete-slope",
    forms={
        "no o": [Override(Stage.THROUGH_SLOPE, without_first_factor)],
        "no 1 − o": [Override(Stage.THROUGH_SLOPE, without_second_factor)],
    },
)
UNSIGNED_ERROR = Mistake(
    "unsigned-error",
    forms={"absolute": [Override(Stage.THROUGH_SLOPE, lambda d, layer: d * np.sign(layer.blame))]},
)
# These are recognised too, but `bl.mistakes` has no rule that makes them.
RARER_MISTAKES = (
    *(ETA_LEFT_OUT, ETA_MISPLACED, ALPHA_LEFT_OUT, TARGETS_FOR_OUTPUTS),
    *(WRONG_SLOPE, INCOMPLETE_SLOPE, UNSIGNED_ERROR),
)

# These two show in how a function behaves, and not in its numbers.
SHAPE = "shape"  # its hint depends on the shape
CHANGES_ITS_ARGUMENTS = Mistake(
    "changes-its-arguments",
    forms={},
)


class LayerRange(Enum):
    """The layers in which a mistake is made, as the start and end of a slice of them."""

    ALL = (None, None)
    OUTPUT = (-1, None)
    HIDDEN = (None, -1)
    FIRST = (None, 1)
    LAST_HIDDEN = (-2, -1)
    ALL_BUT_FIRST = (1, None)


class Variant(NamedTuple):
    """One form of a mistake, made in one place."""

    mistake: Mistake
    form: str
    place: LayerRange = LayerRange.ALL


def variants_in(
    *places: LayerRange, of: Sequence[Mistake] = (*MISTAKES, *RARER_MISTAKES)
) -> list[Variant]:
    variants = []
    for mistake in of:
        for form in mistake.forms:
            variants += [Variant(mistake, form, place) for place in places]
    return variants


def changes_under(
    variants: Sequence[Variant], arguments: Arguments, kind: Kind | None = None
) -> list[Matrix]:
    """What a rule gives that makes all these mistakes, and no others."""
    overrides: list[list[Override]] = [[] for _ in arguments.weights]
    for mistake, form, place in variants:
        start, end = place.value
        for of_one_layer in overrides[start:end]:
            of_one_layer.extend(mistake.forms[form])
    return changes_with(overrides, arguments, kind)
