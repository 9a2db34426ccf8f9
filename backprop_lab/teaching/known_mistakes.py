"""The mistakes that can be named in a rule. A new one needs only a record here, in MISTAKES.

A mistake can be made in several forms, and each form overrides stages of a right backpropagation.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..engine.backprop import sigmoid_slope
from ..engine.matrices import Matrix
from ..engine.parts import Unit
from ..engine.units import SIGMOID, TANH
from .stages import Arguments, Layer, Override, Stage


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str  # empty for a slip that gets only a hint
    hint: str
    forms: Mapping[str, Sequence[Override]]  # the commonest first


def negated(matrix: Matrix, layer: Layer) -> Matrix:
    return -matrix


SIGN = Mistake(
    "sign",
    hint=(
        "Something points the wrong way. Which way is the error? Is each term, momentum too, "
        "added or taken off?"
    ),
    forms={
        "gradient": [Override(Stage.STEP, negated)],
        "delta": [Override(Stage.DELTA, negated)],
        "whole change": [Override(Stage.CHANGE, negated)],
        "momentum": [Override(Stage.MOMENTUM, negated)],
    },
)


def the_blame(matrix: Matrix, layer: Layer) -> Matrix:
    return layer.blame


MISSING_SLOPE = Mistake(
    "missing-slope",
    hint=(
        "A unit's delta is more than the blame that reaches it. "
        "How much does its activity move when its net input does?"
    ),
    forms={"delta": [Override(Stage.THROUGH_SLOPE, the_blame)]},
)

SLOPE_OF_WRONG_ARGUMENT = Mistake(
    "slope-of-wrong-argument",
    hint=(
        "Your slope has the right form but is given the wrong quantity. "
        "Has that quantity been through the unit's curve already, or not?"
    ),
    forms={
        "sigmoid twice": [Override(Stage.SLOPE_ARGUMENT, lambda o, layer: layer.unit.activate(o))],
        "net input": [Override(Stage.SLOPE_ARGUMENT, lambda o, layer: layer.net)],
    },
)


UPDATED_WEIGHTS = Mistake(
    "updated-weights",
    hint=(
        "The blame travels down through weights that differ from "
        "those the signal came up through. When do yours change?"
    ),
    forms={
        "with momentum": [Override(Stage.WEIGHTS_DOWN, lambda w, layer: w + layer.change)],
        "without momentum": [Override(Stage.WEIGHTS_DOWN, lambda w, layer: w + layer.step)],
    },
)


def bias_row_zeroed(matrix: Matrix, layer: Layer) -> Matrix:
    result = matrix.copy()
    result[-1] = 0
    return result


BIAS_NOT_LEARNING = Mistake(
    "bias-not-learning",
    hint=(
        "Look at the last row of your changes. "
        "What does the bias unit send, and should its weights learn?"
    ),
    forms={
        "frozen": [
            Override(Stage.STEP, bias_row_zeroed),
            Override(Stage.MOMENTUM, bias_row_zeroed),
        ],
        "only momentum": [Override(Stage.STEP, bias_row_zeroed)],
    },
)


def ones_first(sending: Matrix, layer: Layer) -> Matrix:
    return np.concatenate((sending[:, -1:], sending[:, :-1]), axis=1)


ONES_FIRST_UP = Override(Stage.SENDING_UP, ones_first)
ONES_FIRST_FOR_STEP = Override(Stage.SENDING_FOR_STEP, ones_first)
FIRST_ROW_DROPPED = Override(Stage.ROWS_DOWN, lambda rows, layer: layer.w_down[1:])
LAST_UNIT_DROPPED = Override(Stage.ROWS_DOWN, lambda rows, layer: np.roll(layer.w_down, 1, 0)[:-1])

WRONG_BIAS_ROW = Mistake(
    "wrong-bias-row",
    hint=(
        "The bias is not where your code looks for it. "
        "Which row of a weight matrix belongs to the bias unit here?"
    ),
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
    hint=(
        "Look at what you send down to the layer below. "
        "Has it been through the upper units' slopes?"
    ),
    forms={"passed down": [Override(Stage.SENT_DOWN, the_blame)]},
)


def per_pattern(matrix: Matrix, layer: Layer) -> Matrix:
    return matrix / len(layer.arguments.patterns)


def per_target(matrix: Matrix, layer: Layer) -> Matrix:
    return matrix / layer.arguments.targets.size


def bias_row_per_pattern(step: Matrix, layer: Layer) -> Matrix:
    return np.concatenate((step[:-1], per_pattern(step[-1:], layer)))


def other_rows_per_pattern(step: Matrix, layer: Layer) -> Matrix:
    return np.concatenate((per_pattern(step[:-1], layer), step[-1:]))


MEAN_NOT_SUM = Mistake(
    "mean-not-sum",
    hint=(
        "Your steps shrink as the batch grows. How should the patterns' contributions be combined?"
    ),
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
    hint="Your steps are out by a constant factor. Which quantity exactly are we descending?",
    forms={
        "doubled": [Override(Stage.STEP, lambda step, layer: 2 * step)],
        "halved": [Override(Stage.STEP, lambda step, layer: step / 2)],
        "each delta": [Override(Stage.DELTA, lambda delta, layer: 2 * delta)],
    },
)

NO_MOMENTUM = Mistake(
    "no-momentum",
    hint="This would be right if α were 0. Which of the arguments have you not used?",
    forms={"dropped": [Override(Stage.MOMENTUM, lambda momentum, layer: np.zeros_like(momentum))]},
)

RETURNS_WEIGHTS = Mistake(
    "returns-weights",
    hint="Your numbers are about the size of the weights. What is the rule asked to return?",
    forms={
        "new weights": [Override(Stage.RETURNED, lambda change, layer: layer.w + change)],
        "old weights": [Override(Stage.RETURNED, lambda change, layer: layer.w)],
    },
)


def bias_row_totalled(step: Matrix, layer: Layer) -> Matrix:
    return np.concatenate((step[:-1], np.full_like(step[-1:], step[-1].sum())))


BIAS_SUMMED_WITHOUT_AXIS = Mistake(
    "bias-summed-without-axis",
    hint=(
        "All the biases of a layer get one and the same change. "
        "Which way should their deltas be added up: over the patterns, or over the units too?"
    ),
    forms={"sum": [Override(Stage.STEP, bias_row_totalled)]},
)


def spread_over(values: Matrix, like: Matrix) -> Matrix:
    """Unit for unit if the layers are equally wide. Otherwise each unit gets their total."""
    if values.shape == like.shape:
        return values
    return np.broadcast_to(values.sum(axis=1, keepdims=True), like.shape)


def the_output_delta(delta: Matrix, layer: Layer) -> Matrix:
    return spread_over(layer.top.delta, delta) if layer.above else delta


OUTPUT_DELTA_REUSED = Mistake(
    "output-delta-reused",
    hint="A lower layer is using the output layer's delta. Doesn't each layer need one of its own?",
    forms={
        "as its own": [Override(Stage.DELTA, the_output_delta)],
        "sent down again": [Override(Stage.SENT_DOWN, the_output_delta)],
    },
)


def no_weights(rows: Matrix, layer: Layer) -> Matrix:
    return np.eye(len(rows)) if len(rows) == rows.shape[1] else np.ones_like(rows)


NO_WEIGHTS_DOWN = Override(Stage.ROWS_DOWN, no_weights)

ERROR_NOT_THROUGH_WEIGHTS = Mistake(
    "error-not-through-weights",
    hint=(
        "A hidden unit's blame does not depend on the weights above it. "
        "Should a unit with a weight of 0 be blamed as much as any other?"
    ),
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


def swapped_arguments(delta: Matrix, layer: Layer) -> Matrix:
    return delta if layer.above else -layer.blame * sigmoid_slope(layer.arguments.targets)


def by_slope_of(unit: Unit, delta: Matrix, layer: Layer) -> Matrix:
    return layer.blame * unit.slope(layer.activity)


ETA_MISPLACED = Mistake(
    "",
    hint="The gradient's direction is right, but not its factor. Look at just what η multiplies.",
    forms={
        "left out": rescaled(Stage.STEP, lambda given: 1 / given.eta),
        "damped": rescaled(Stage.STEP, lambda given: 1 - given.alpha),
        "on the momentum too": rescaled(Stage.MOMENTUM, lambda given: given.eta),
        "swapped with α": [
            *rescaled(Stage.STEP, lambda given: given.alpha / given.eta),
            *rescaled(Stage.MOMENTUM, lambda given: given.eta / given.alpha),
        ],
    },
)
ALPHA_LEFT_OUT = Mistake(
    "",
    hint="The whole of the last change is carried over. What share of it should be: where is α?",
    forms={"left out": rescaled(Stage.MOMENTUM, lambda given: 1 / given.alpha)},
)
TARGETS_FOR_OUTPUTS = Mistake(
    "",
    hint=(
        "The outputs and the targets have changed places in the output deltas. "
        "In which order does output_deltas take them?"
    ),
    forms={"swapped": [Override(Stage.THROUGH_SLOPE, swapped_arguments)]},
)
WRONG_SLOPE = Mistake(
    "",
    hint="The slope is that of another kind of unit than the forward pass has. Which is it there?",
    forms={
        "the sigmoid's": [Override(Stage.THROUGH_SLOPE, partial(by_slope_of, SIGMOID))],
        "tanh's": [Override(Stage.THROUGH_SLOPE, partial(by_slope_of, TANH))],
    },
)
SLIPS = (ETA_MISPLACED, ALPHA_LEFT_OUT, TARGETS_FOR_OUTPUTS, WRONG_SLOPE)

# These two show in how a function behaves, and not in its numbers.
SHAPE = "shape"  # its hint depends on the shape
CHANGES_ITS_ARGUMENTS = Mistake(
    "changes-its-arguments",
    hint=(
        "The function alters what it is given, and its caller still needs that. "
        "Look for += or an assignment into an argument."
    ),
    forms={},
)
