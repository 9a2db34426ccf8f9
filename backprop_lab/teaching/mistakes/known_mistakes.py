"""What each known mistake does to the numbers of backpropagation.

COMMON_MISTAKES and RARE_MISTAKES list the forms of each mistake, and the stages of a correct
backpropagation (see backprop_stages.py) that each form overrides. Each function that takes
`(matrix, layer)` turns a stage's right result into a mistaken one. The last row of the weights is
the biases. `changes_under` computes an update with any choice of mistakes.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from ...engine.activations import SIGMOID, TANH, Activation, sigmoid_derivative
from ...engine.matrices import Matrix
from ...engine.step import Method
from .backprop_stages import LayerValues, Override, RuleArguments, Stage, changes_with

type Forms = dict[str, list[Override]]  # one mistake's forms by name, the commonest first


class LayerRange(Enum):
    """The layers in which a mistake is made, as a slice of the list of layers."""

    ALL = slice(None)
    OUTPUT = slice(-1, None)
    HIDDEN = slice(None, -1)
    FIRST = slice(None, 1)
    LAST_HIDDEN = slice(-2, -1)
    ALL_BUT_FIRST = slice(1, None)


class Variant(NamedTuple):
    """One form of a mistake, made in some of the layers."""

    mistake: str  # a key of MISTAKES
    form: str  # a key of that mistake's Forms
    layers: LayerRange = LayerRange.ALL


def changes_under(
    variants: Iterable[Variant], arguments: RuleArguments, method: Method | None = None
) -> list[Matrix]:
    """Return the changes of a rule that makes exactly these mistakes."""
    overrides = overrides_for(variants, len(arguments.weights))
    return changes_with(overrides, arguments, method or arguments.method())


def overrides_for(variants: Iterable[Variant], layer_count: int) -> list[list[Override]]:
    overrides: list[list[Override]] = [[] for _ in range(layer_count)]
    for mistake, form, layers in variants:
        for layer_overrides in overrides[layers.value]:
            layer_overrides.extend(MISTAKES[mistake][form])
    return overrides


def variants_of(mistakes: Iterable[str], ranges: Sequence[LayerRange]) -> list[Variant]:
    variants = []
    for mistake in mistakes:
        for form in MISTAKES[mistake]:
            variants += [Variant(mistake, form, layers) for layers in ranges]
    return variants


def scaled(stage: Stage, factor: Callable[[RuleArguments], float]) -> Override:
    return Override(stage, lambda matrix, layer: factor(layer.arguments) * matrix)


def with_derivative_of(function: Activation) -> Override:
    def delta(product: Matrix, layer: LayerValues) -> Matrix:
        return layer.upstream * function.derivative(layer.net, layer.activations)

    return Override(Stage.TIMES_DERIVATIVE, delta)


def negated(matrix: Matrix, layer: LayerValues) -> Matrix:
    return -matrix


def upstream_error(matrix: Matrix, layer: LayerValues) -> Matrix:
    return layer.upstream


def bias_row_zeroed(matrix: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((matrix[:-1], np.zeros_like(matrix[-1:])))


def bias_row_totalled(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((step[:-1], np.full_like(step[-1:], step[-1].sum())))


def bias_unit_first(inputs: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((inputs[:, -1:], inputs[:, :-1]), axis=1)


def averaged(matrix: Matrix, layer: LayerValues) -> Matrix:
    return matrix / len(layer.arguments.patterns)


def averaged_over_targets(matrix: Matrix, layer: LayerValues) -> Matrix:
    return matrix / layer.arguments.targets.size


def bias_row_averaged(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((step[:-1], averaged(step[-1:], layer)))


def other_rows_averaged(step: Matrix, layer: LayerValues) -> Matrix:
    return np.concatenate((averaged(step[:-1], layer), step[-1:]))


def output_delta(delta: Matrix, layer: LayerValues) -> Matrix:
    """Use the output layer's deltas in a hidden layer, or their total if the widths differ."""
    if layer.output_layer is None:
        return delta
    reused = layer.output_layer.delta
    if reused.shape == delta.shape:
        return reused
    return np.broadcast_to(reused.sum(axis=1, keepdims=True), delta.shape)


def no_weights(rows: Matrix, layer: LayerValues) -> Matrix:
    """Send the deltas back unweighted: unit to unit, or as their total if the widths differ."""
    return np.eye(len(rows)) if len(rows) == rows.shape[1] else np.ones_like(rows)


def targets_swapped(delta: Matrix, layer: LayerValues) -> Matrix:
    if layer.output_layer is None:
        return -layer.upstream * sigmoid_derivative(layer.arguments.targets)
    return delta


def derivative_without_o(delta: Matrix, layer: LayerValues) -> Matrix:
    return layer.upstream * (1 - layer.activations) if layer.function is SIGMOID else delta


def derivative_only_o(delta: Matrix, layer: LayerValues) -> Matrix:
    return layer.upstream * layer.activations if layer.function is SIGMOID else delta


BIAS_FIRST_FORWARD = Override(Stage.FORWARD_INPUT, bias_unit_first)
BIAS_FIRST_IN_STEP = Override(Stage.STEP_INPUT, bias_unit_first)
FIRST_ROW_DROPPED = Override(Stage.BACKWARD_ROWS, lambda rows, layer: layer.backward_w[1:])
# Code that keeps the bias row first, and yet drops the last row, loses a unit's weights.
LAST_UNIT_DROPPED = Override(
    Stage.BACKWARD_ROWS, lambda rows, layer: np.roll(layer.backward_w, 1, axis=0)[:-1]
)
NO_BACKWARD_WEIGHTS = Override(Stage.BACKWARD_ROWS, no_weights)
ERROR_SENT_BACK = Override(Stage.SENT_BACK, upstream_error)
NO_BIAS_STEP = Override(Stage.STEP, bias_row_zeroed)

# Here o is a unit's activation, and "slope" is its derivative, which is o (1 − o) for a sigmoid.
COMMON_MISTAKES: dict[str, Forms] = {
    "sign": {
        "gradient": [Override(Stage.STEP, negated)],
        "delta": [Override(Stage.DELTA, negated)],
        "whole change": [Override(Stage.CHANGE, negated)],
        "momentum": [Override(Stage.MOMENTUM, negated)],
    },
    "missing-slope": {"delta": [Override(Stage.TIMES_DERIVATIVE, upstream_error)]},
    "slope-of-wrong-argument": {
        "sigmoid twice": [
            Override(Stage.DERIVATIVE_ARGUMENT, lambda o, layer: layer.function.activate(o))
        ],
        "net input": [Override(Stage.DERIVATIVE_ARGUMENT, lambda o, layer: layer.net)],
    },
    "updated-weights": {
        "with momentum": [Override(Stage.BACKWARD_WEIGHTS, lambda w, layer: w + layer.change)],
        "without momentum": [Override(Stage.BACKWARD_WEIGHTS, lambda w, layer: w + layer.step)],
    },
    "bias-not-learning": {
        "frozen": [NO_BIAS_STEP, Override(Stage.MOMENTUM, bias_row_zeroed)],
        "only momentum": [NO_BIAS_STEP],
    },
    "wrong-bias-row": {
        "backward": [FIRST_ROW_DROPPED],
        "backward, from a bias that is first": [LAST_UNIT_DROPPED],
        "throughout": [BIAS_FIRST_FORWARD, BIAS_FIRST_IN_STEP, FIRST_ROW_DROPPED],
        "gradient": [BIAS_FIRST_IN_STEP],
        "ones first": [BIAS_FIRST_FORWARD, BIAS_FIRST_IN_STEP],
        "forward": [BIAS_FIRST_FORWARD],
        "forward and backward": [BIAS_FIRST_FORWARD, FIRST_ROW_DROPPED],
    },
    "error-not-delta": {"sent back": [ERROR_SENT_BACK]},
    "mean-not-sum": {
        "examples": [Override(Stage.STEP, averaged)],
        "examples and outputs": [Override(Stage.STEP, averaged_over_targets)],
        "bias only": [Override(Stage.STEP, bias_row_averaged)],
        "all but bias": [Override(Stage.STEP, other_rows_averaged)],
        "each delta": [Override(Stage.DELTA, averaged)],
        "whole change": [Override(Stage.CHANGE, averaged)],
    },
    "factor-two": {
        "doubled": [Override(Stage.STEP, lambda step, layer: 2 * step)],
        "halved": [Override(Stage.STEP, lambda step, layer: step / 2)],
        "each delta": [Override(Stage.DELTA, lambda delta, layer: 2 * delta)],
    },
    "no-momentum": {
        "dropped": [Override(Stage.MOMENTUM, lambda momentum, layer: np.zeros_like(momentum))]
    },
    "returns-weights": {
        "new weights": [Override(Stage.RETURNED, lambda change, layer: layer.w + change)],
        "old weights": [Override(Stage.RETURNED, lambda change, layer: layer.w)],
    },
    "bias-summed-without-axis": {"sum": [Override(Stage.STEP, bias_row_totalled)]},
    "output-delta-reused": {
        "as its own": [Override(Stage.DELTA, output_delta)],
        "sent back again": [Override(Stage.SENT_BACK, output_delta)],
    },
    "error-not-through-weights": {
        "delta": [NO_BACKWARD_WEIGHTS],
        "error": [NO_BACKWARD_WEIGHTS, ERROR_SENT_BACK],
    },
}

# The checker recognises these too, but `bl.mistakes` has no rule that makes them.
RARE_MISTAKES: dict[str, Forms] = {
    "missing-rate": {"left out": [scaled(Stage.STEP, lambda given: 1 / given.eta)]},
    "misplaced-rate": {
        "damped": [scaled(Stage.STEP, lambda given: 1 - given.alpha)],
        "on the momentum too": [scaled(Stage.MOMENTUM, lambda given: given.eta)],
        "swapped with α": [
            scaled(Stage.STEP, lambda given: given.alpha / given.eta),
            scaled(Stage.MOMENTUM, lambda given: given.eta / given.alpha),
        ],
    },
    "missing-alpha": {"left out": [scaled(Stage.MOMENTUM, lambda given: 1 / given.alpha)]},
    "swapped-targets": {"swapped": [Override(Stage.TIMES_DERIVATIVE, targets_swapped)]},
    "wrong-slope": {"sigmoid": [with_derivative_of(SIGMOID)], "tanh": [with_derivative_of(TANH)]},
    "incomplete-slope": {
        "no o": [Override(Stage.TIMES_DERIVATIVE, derivative_without_o)],
        "no 1 − o": [Override(Stage.TIMES_DERIVATIVE, derivative_only_o)],
    },
    "unsigned-error": {
        "absolute": [
            Override(Stage.TIMES_DERIVATIVE, lambda delta, layer: delta * np.sign(layer.upstream))
        ]
    },
}

MISTAKES = COMMON_MISTAKES | RARE_MISTAKES
