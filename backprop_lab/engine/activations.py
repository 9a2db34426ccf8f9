"""The kinds of unit. A new one needs only a record here, in UNITS."""

import math

import numpy as np

from .backprop import sigmoid, sigmoid_slope
from .matrices import Matrix
from .parts import Activation, Spelling


def yes_or_no_cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix) -> float:
    """Worked out from the net inputs, so that no logarithm meets a 0."""
    return float((np.logaddexp(0.0, net) - targets * net).sum())


SIGMOID = Activation(
    "sigmoid",
    activate=sigmoid,
    slope=sigmoid_slope,
    formula=Spelling("1 / (1 + exp(−{0}))", "1 / (1 + np.exp(-{0}))", "1 ./ (1 + exp(-{0}))"),
    slope_formula=Spelling("{0} × (1 − {0})", "{0} * (1 - {0})", "{0} .* (1 - {0})"),
    sentence="squashes its net input to between 0 and 1 with the sigmoid",
    reach=(0, 1),
    cross_entropy=yes_or_no_cross_entropy,
)

TANH = Activation(
    "tanh",
    activate=np.tanh,
    slope=lambda activity: 1.0 - activity * activity,
    formula=Spelling("tanh({0})", "np.tanh({0})", "tanh({0})"),
    slope_formula=Spelling("1 − {0} × {0}", "1 - {0} * {0}", "1 - {0} .* {0}"),
    sentence="squashes its net input to between −1 and 1 with tanh",
    reach=(-1, 1),
)

BIPOLAR = Activation(
    "bipolar",
    activate=lambda net: 2.0 * sigmoid(net) - 1.0,
    slope=lambda activity: (1.0 + activity) * (1.0 - activity) / 2.0,
    formula=Spelling(
        "2 / (1 + exp(−{0})) − 1", "2 / (1 + np.exp(-{0})) - 1", "2 ./ (1 + exp(-{0})) - 1"
    ),
    slope_formula=Spelling(
        "(1 + {0}) × (1 − {0}) / 2", "(1 + {0}) * (1 - {0}) / 2", "(1 + {0}) .* (1 - {0}) / 2"
    ),
    sentence="squashes its net input to between −1 and 1 with the bipolar sigmoid",
    reach=(-1, 1),
)

RELU = Activation(
    "relu",
    activate=lambda net: np.maximum(net, 0.0),
    slope=np.sign,  # 1 where the unit is on, 0 where it is off
    formula=Spelling("max(0, {0})", "np.maximum({0}, 0)", "max({0}, 0)"),
    slope_formula=Spelling("sign({0})", "np.sign({0})", "sign({0})"),
    sentence="passes on its net input if that is positive, and otherwise 0",
    reach=(0, math.inf),
    can_die=True,
)

LEAKY_RELU = Activation(
    "leaky_relu",
    activate=lambda net: np.maximum(net, 0.01 * net),
    slope=lambda activity: np.maximum(np.sign(activity), 0.01),
    formula=Spelling("max({0}, 0.01 × {0})", "np.maximum({0}, 0.01 * {0})", "max({0}, 0.01 * {0})"),
    slope_formula=Spelling(
        "max(sign({0}), 0.01)", "np.maximum(np.sign({0}), 0.01)", "max(sign({0}), 0.01)"
    ),
    sentence="passes on its net input if that is positive, and otherwise a hundredth of it",
)

LINEAR = Activation(
    "linear",
    activate=lambda net: net,
    slope=np.ones_like,
    formula=Spelling("{0}", "{0}", "{0}"),
    slope_formula=Spelling("1", "np.ones_like({0})", "ones(size({0}))"),
    sentence="passes on its net input unchanged",
    is_linear=True,
)


def softmax(net: Matrix) -> Matrix:
    # Taking the same amount off a whole row changes nothing, and keeps exp from overflowing.
    powers = np.exp(net - net.max(axis=-1, keepdims=True))
    shares: Matrix = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def softmax_deltas(error: Matrix, outputs: Matrix) -> Matrix:
    """Raising one net input lowers all the other outputs, so their errors count too."""
    mean_error: Matrix = (error * outputs).sum(axis=-1, keepdims=True)
    return outputs * (error - mean_error)


def one_of_several_cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix) -> float:
    total = -float(np.vdot(targets, np.log(outputs)))
    if math.isfinite(total):
        return total
    # An output has rounded to 0. Its logarithm can still be had from the net inputs, more slowly.
    return float(np.vdot(targets, np.logaddexp.reduce(net, axis=1, keepdims=True) - net))


SOFTMAX = Activation(
    "softmax",
    activate=softmax,
    slope=sigmoid_slope,  # of an output against its own net input
    formula=Spelling(
        "exp({0} − m) / Σ_k exp({others} − m)",
        "np.exp({0} - np.logaddexp.reduce({0}, axis={units}, keepdims=True))",
        "exp({0} - max({0}, [], 2)) ./ sum(exp({0} - max({0}, [], 2)), 2)",
    ),
    slope_formula=SIGMOID.slope_formula,
    sentence="takes its share of 1, by softmax: the larger the net input, the larger the share",
    reach=(0, 1),
    cross_entropy=one_of_several_cross_entropy,
    shared_deltas=softmax_deltas,
)

ACTIVATIONS = {
    unit.name: unit for unit in (SIGMOID, TANH, BIPOLAR, RELU, LEAKY_RELU, LINEAR, SOFTMAX)
}
HIDDEN_ACTIVATIONS = {name: unit for name, unit in ACTIVATIONS.items() if not unit.is_shared}
